"""Print an equation, any correction, and its source in both twins."""

from argparse import ArgumentParser, Namespace

from twinlearn.course.show import show


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "query",
        nargs="*",
        metavar="WHAT",
        help="a number (8.3, alg 8.1), a name (entropy), a line of the notes (A67) or a chapter "
        "(8); with none, every equation is listed",
    )
    parser.add_argument("--all", action="store_true", help="print the helpers' source too")


def run(args: Namespace) -> int:
    print(show(" ".join(args.query), everything=args.all))
    return 0
