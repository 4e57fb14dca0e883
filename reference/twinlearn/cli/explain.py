"""Work a small example, one line a step."""

import re
from argparse import REMAINDER, ArgumentParser, Namespace, RawDescriptionHelpFormatter

from twinlearn.cli import Parser
from twinlearn.course.explain import FORMATS, TOPICS, explain

NEGATIVE = re.compile(r"-[\d.]")
LISTING = "\n".join(f"  {name:<15} {topic.title}" for name, topic in TOPICS.items())


def configure(parser: ArgumentParser) -> None:
    parser.formatter_class = RawDescriptionHelpFormatter
    parser.epilog = f"topics:\n{LISTING}"
    parser.add_argument(
        "topic", nargs="?", choices=TOPICS, metavar="TOPIC", help="one of the topics below"
    )
    parser.add_argument(
        "options",
        nargs=REMAINDER,
        metavar="OPTION",
        help="your numbers, and --format: see `twinlearn explain TOPIC --help`; "
        "with none, an example is worked",
    )


def run(args: Namespace) -> int:
    if args.topic is None:
        print(f"Try `twinlearn explain TOPIC`, with one of:\n{LISTING}")
        return 0
    try:
        options = vars(topic_parser(args.topic).parse_args(attach_negatives(args.options)))
    except SystemExit:  # After --help.
        return 0
    render = FORMATS[options.pop("format")]
    given = {name: text for name, text in options.items() if text is not None}
    print(render(explain(args.topic, **given)))
    return 0


def topic_parser(name: str) -> ArgumentParser:
    """The parser of one topic's options."""
    parser = Parser(
        prog=f"twinlearn explain {name}",
        description=f"{TOPICS[name].title}. Numbers may be negative, and fractions such as 1/3.",
        allow_abbrev=False,
    )
    for option in TOPICS[name].options:
        default = f" (default: {option.default})" if option.default else ""
        parser.add_argument(f"--{option.name}", help=option.help + default)
    parser.add_argument("--format", choices=FORMATS, default="text", help="(default: text)")
    return parser


def attach_negatives(words: list[str]) -> list[str]:
    """`--x -1,2` as `--x=-1,2`, because argparse would take -1,2 for an option."""
    joined: list[str] = []
    for word in words:
        if NEGATIVE.match(word) and joined and re.fullmatch(r"--\w+", joined[-1]):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
