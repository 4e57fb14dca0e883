"""`twinlearn predict`: apply a saved model to a file."""

import argparse
import io
import sys
from contextlib import nullcontext

from twinlearn.cli import data_options
from twinlearn.cli.printing import paragraph, progress
from twinlearn.core.files import atomic_write
from twinlearn.tables import load_predictor, predict_file
from twinlearn.tables.cells import counted


def configure(parser: argparse.ArgumentParser) -> None:
    """Add this command's arguments."""
    parser.add_argument("model", metavar="MODEL.json", help="a file from `twinlearn fit`")
    parser.add_argument("data", metavar="NEW.csv", help="rows with the same column names")
    parser.add_argument("-o", "--output", metavar="OUT.csv", help="default: standard output")
    data_options.add_twin(parser)
    data_options.add_format(parser)


def run(args: argparse.Namespace) -> int:
    """Write the predictions. Everything else goes to stderr, so that they can be piped."""
    if args.output is not None:
        data_options.check_output(args.output, args.model, args.data)
    predictor, form = load_predictor(args.model, args.twin), data_options.form(args)
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # The same bytes as with -o.
    output = atomic_write(args.output) if args.output else nullcontext(sys.stdout)
    with output as file, progress() as report:
        outcome = predict_file(predictor, args.data, file, form=form, progress=report)
    sys.stdout.flush()
    for note in outcome.notes:
        print(paragraph(note, "Note: "), file=sys.stderr)
    counts = ", ".join(f"{label} ({outcome.counts[label]:,})" for label in predictor.classes)
    rows = counted(outcome.counts.total(), "row")
    print(paragraph(f"Predicted {rows}: {counts}."), file=sys.stderr)
    return 0
