"""Mark the answers in homework files."""

import sys
from argparse import ArgumentParser, Namespace

from twinlearn.course.homework import HOMEWORKS, TIME_LIMIT, Unmarkable, check
from twinlearn.course.homework.report import printable


def configure(parser: ArgumentParser) -> None:
    parser.description = (
        "Mark the answers in a homework file. This runs the file's code with your permissions, "
        "and is not a sandbox."
    )
    parser.epilog = (
        "Exit status: 0 if every function passes, 1 if any does not, "
        "2 if a file could not be marked."
    )
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file from `twinlearn homework`")
    parser.add_argument(
        "--topic",
        choices=HOMEWORKS,
        metavar="TOPIC",
        help="the homework to mark it as (default: the one that the file names)",
    )
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each file")
    parser.add_argument(
        "--time-limit",
        type=float,
        default=TIME_LIMIT,
        metavar="SECONDS",
        help="processor time for each function (default: %(default)g)",
    )
    parser.add_argument("--seed", type=int, default=0, help="draw other inputs (default: 0)")
    parser.add_argument(
        "--allow-twinlearn", action="store_true", help="let the file call twinlearn's functions"
    )


def run(args: Namespace) -> int:
    return max(mark(path, args) for path in args.files)


def mark(path: str, args: Namespace) -> int:
    """Print one file's report, and return its status. A bad file does not stop a class's marks."""
    try:
        report = check(
            path,
            args.topic,
            time_limit=args.time_limit,
            seed=args.seed,
            allow_twinlearn=args.allow_twinlearn,
        )
    except Unmarkable as error:
        print(f"twinlearn: {printable(str(error))}", file=sys.stderr)
        return 2
    gap = "\n" * (len(args.files) > 1)
    print(report.as_json() if args.json else report.as_text() + gap, flush=True)
    return int(report.passed < report.total)
