"""The `twinlearn` command: argument parsing and printing.

Each command is a module here with `configure(parser)` and `run(args) -> int`. Only the chosen
one is imported, so that `twinlearn --help` starts at once.
"""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from twinlearn import __version__

COMMANDS = {
    "compare": "rank the classifiers on a CSV file or a bundled data set",
    "diagnose": "fit a logistic model and check its four assumptions",
    "fit": "train one classifier and save it with its preprocessing",
    "predict": "apply a saved classifier to a CSV file",
    "show": "print an equation beside its code in both twins",
    "claims": "test the lecture notes' claims by experiment",
    "explain": "work through a model's arithmetic step by step",
    "homework": "write a chapter's exercises to a file",
    "check": "mark the answers in a homework file",
}

MISTAKE, INTERRUPTED, PIPE_CLOSED = 2, 130, 141  # The last two are 128 + the signal's number.


class Parser(argparse.ArgumentParser):
    """Reports bad arguments as it would any other mistake."""

    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see `{self.prog} --help`)")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # For terminals that lack a character.
    try:
        status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except KeyboardInterrupt:
        print("\ntwinlearn: interrupted", file=sys.stderr)
        return INTERRUPTED
    except (ValueError, OSError, ImportError, MemoryError) as error:
        print(f"twinlearn: {_one_line(error)}", file=sys.stderr)
        return MISTAKE
    return status


def _dispatch(argv: list[str]) -> int:
    parser = Parser(
        prog="twinlearn",
        description="Classical classifiers, written twice: in plain Python and in numpy.",
        epilog="Try: twinlearn compare wine --twin both",
    )
    parser.add_argument("--version", action="version", version=f"twinlearn {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    parser.set_defaults(run=None)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        if argv[:1] == [name]:
            module = import_module(f"twinlearn.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    try:
        args = parser.parse_args(argv)
    except SystemExit:  # After --help or --version.
        return 0
    if args.run is None:
        parser.print_help()
        return 0
    return int(args.run(args))


def _one_line(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "There is not enough memory. Use fewer rows or columns."
    text = str(error)
    if isinstance(error, OSError) and error.filename:
        text = f"{error.filename}: {error.strerror}."
    return "".join(c if c.isprintable() else "?" for c in " ".join(text.split()))
