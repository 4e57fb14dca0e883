"""Write a chapter's exercises to a file."""

import shlex
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter

from twinlearn.course.homework import HOMEWORKS, write

LISTING = "\n".join(
    f"  {topic:<15} chapter {homework.chapter}, {homework.title}"
    for topic, homework in HOMEWORKS.items()
)


def configure(parser: ArgumentParser) -> None:
    parser.formatter_class = RawDescriptionHelpFormatter
    parser.epilog = f"topics:\n{LISTING}"
    parser.add_argument(
        "topic", nargs="?", choices=HOMEWORKS, metavar="TOPIC", help="one of the topics below"
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help="the file to write, which must not exist (default: TOPIC_homework.py)",
    )


def run(args: Namespace) -> int:
    if args.topic is None:
        print(f"Try `twinlearn homework TOPIC -o FILE`, with one of:\n{LISTING}")
        return 0
    path = f"{args.topic}_homework.py" if args.output is None else args.output
    write(args.topic, path)
    size = len(HOMEWORKS[args.topic].exercises)
    print(f"Wrote {size} exercises. Mark them with: twinlearn check {shlex.quote(path)}")
    return 0
