"""The arguments that compare, diagnose, fit and predict share."""

import argparse
import os
from pathlib import Path

from twinlearn.datasets import NAMES
from twinlearn.tables import Format, Table, read_table

MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}


def comma_list(text: str) -> list[str]:
    """The items of A,B,C."""
    return [item.strip() for item in text.split(",") if item.strip()]


def add_table(parser: argparse.ArgumentParser) -> None:
    """The arguments that name a labelled table."""
    parser.add_argument("data", metavar="DATA", help=f"a CSV file, or one of {', '.join(NAMES)}")
    parser.add_argument("--target", metavar="COLUMN", help="the labels: a name, or a number from 1")
    for flag, purpose in (
        ("--drop", "columns to leave out"),
        ("--keep", "columns to use though they look like ids, dates or text"),
    ):
        parser.add_argument(flag, metavar="A,B", action="append", default=[], help=purpose)


def add_format(parser: argparse.ArgumentParser) -> None:
    """The arguments that say how a file is written."""
    group = parser.add_argument_group("reading the file")
    group.add_argument("--encoding", default="utf-8-sig", help="such as cp1252 (default: UTF-8)")
    group.add_argument(
        "--decimal",
        choices=MARKS,
        metavar="{point,comma}",
        help="the decimal mark, where the file leaves it in doubt",
    )
    group.add_argument(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row names the columns (default: judge by its cells)",
    )


def add_twin(parser: argparse.ArgumentParser, *more: str) -> None:
    """The choice of twin."""
    parser.add_argument(
        "--twin", choices=("reference", "fast", *more), help="default: fast, if numpy is installed"
    )


def form(args: argparse.Namespace) -> Format:
    """The format that the arguments describe."""
    return Format(args.encoding, MARKS.get(args.decimal), args.header)


def table(args: argparse.Namespace) -> Table:
    """The table that the arguments name."""
    return read_table(args.data, args.target, drop=args.drop, keep=args.keep, form=form(args))


def check_output(output: str, *inputs: str) -> None:
    """Refuse, before any work is done, an output that is an input or has nowhere to go."""
    path = Path(output)
    if not output:
        raise ValueError("The output's name is empty.")
    if path.is_dir():
        raise ValueError(f"Cannot write {output}: it is a folder.")
    if not Path(os.path.realpath(path)).parent.is_dir():
        raise ValueError(f"Cannot write {output}: its folder does not exist.")
    if path.exists() and any(os.path.exists(given) and path.samefile(given) for given in inputs):
        raise ValueError(f"Cannot write {output}: it is an input. Choose another name.")
