"""`twinlearn fit`: train one model on every row, and save it."""

import argparse
from contextlib import suppress
from typing import Any

from twinlearn.cli import data_options
from twinlearn.cli.printing import paragraph, print_table, progress
from twinlearn.tables import fit
from twinlearn.tables.models import RECIPES

_WORDS = {"none": None, "true": True, "false": False}


def configure(parser: argparse.ArgumentParser) -> None:
    """Add this command's arguments."""
    data_options.add_table(parser)
    parser.add_argument("--model", required=True, metavar="NAME", help=", ".join(RECIPES))
    for flag, example, purpose in (
        ("--set", "C=10", "the model's parameters, separated by commas"),
        ("--cost", "fn=5,fp=1", "the costs of a miss and a false alarm, which set the threshold"),
    ):
        parser.add_argument(
            flag, metavar=example, type=data_options.comma_list, action="extend", help=purpose
        )
    parser.add_argument("--positive", metavar="LABEL", help="the class that --cost is about")
    parser.add_argument("-o", "--output", required=True, metavar="MODEL.json", help="where to save")
    data_options.add_twin(parser)
    data_options.add_format(parser)


def run(args: argparse.Namespace) -> int:
    """Train, save and report."""
    data_options.check_output(args.output, args.data)
    params = _settings("--set", args.set or [])
    cost = None if args.cost is None else _settings("--cost", args.cost)
    table = data_options.table(args)
    with progress() as report:
        predictor = fit(
            table,
            args.model,
            args.twin,
            params=params,
            cost=cost,
            positive=args.positive,
            progress=report,
        )
    predictor.save(args.output)
    print_table(table)
    print("", *map(paragraph, predictor.notes), sep="\n")
    print(f"Saved {predictor.pipeline[-1]!r} and its preprocessing to {args.output}.")
    return 0


def _settings(flag: str, items: list[str]) -> dict[str, Any]:
    settings = {}
    for item in items:
        name, equals, text = map(str.strip, item.partition("="))
        if not (name and equals and text):
            raise ValueError(f"{flag} takes NAME=VALUE, separated by commas; got {item!r}.")
        settings[name] = _value(text)
    return settings


def _value(text: str) -> Any:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return _WORDS.get(text.lower(), text)
