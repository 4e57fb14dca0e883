"""`twinlearn compare`: rank the classifiers, in one twin or in both."""

import argparse
import json
from collections.abc import Callable
from types import ModuleType
from typing import Any

from twinlearn.cli import data_options
from twinlearn.cli.printing import grid, paragraph, print_table, progress
from twinlearn.core.twins import default_twin, load_plot, load_twin
from twinlearn.tables import Comparison, Table, compare, disagreements, write_report
from twinlearn.tables.agreement import largest_gap
from twinlearn.tables.comparison import BASELINE, METRICS
from twinlearn.tables.models import RECIPES
from twinlearn.tables.wording import as_json, conclusion, model_warnings, standing


def configure(parser: argparse.ArgumentParser) -> None:
    """Add this command's arguments."""
    data_options.add_table(parser)
    parser.add_argument(
        "--models",
        metavar="A,B",
        type=data_options.comma_list,
        action="extend",
        help=f"any of {', '.join(RECIPES)} (default: all)",
    )
    parser.add_argument("--metric", choices=METRICS, default="accuracy", help="what to rank by")
    parser.add_argument("--folds", type=int, default=5, metavar="K", help="default: 5")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="shuffles the folds")
    data_options.add_twin(parser, "both")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--report", metavar="OUT.html", help="also write a page with plots")
    data_options.add_format(parser)


def run(args: argparse.Namespace) -> int:
    """Print the comparison. The status is 1 if the twins disagree."""
    if args.report is not None:
        data_options.check_output(args.report, args.data)
        load_plot()
    names = ["reference", "fast"] if args.twin == "both" else [args.twin or default_twin()]
    twins = {name: load_twin(name) for name in names}
    table = data_options.table(args)
    with progress() as report:
        runs = {name: _compare(args, table, name, twin, report) for name, twin in twins.items()}
    first = runs[names[0]]
    differences = disagreements(*runs.values()) if len(runs) == 2 else {}
    if args.report:
        write_report(first, args.report)
    if args.json:
        print(json.dumps(_document(runs, differences), indent=2, allow_nan=False))
    else:
        print_table(table)
        _print_ranking(runs, differences)
        if args.report:
            print(f"Wrote {args.report}.")
    return 1 if differences else 0


def _compare(
    args: argparse.Namespace,
    table: Table,
    name: str,
    twin: ModuleType,
    report: Callable[[str], None],
) -> Comparison:
    return compare(
        table,
        twin,
        models=args.models,
        metric=args.metric,
        folds=args.folds,
        seed=args.seed,
        strict=args.twin == "both",
        progress=lambda step: report(f"{name} twin, {step}"),
    )


def _document(runs: dict[str, Comparison], differences: dict[str, str]) -> dict[str, Any]:
    name, first = next(iter(runs.items()))
    document: dict[str, Any] = {**as_json(first), "twin": name}
    if len(runs) == 2:
        document |= {"twin": "both", "agree": not differences, "disagreements": differences}
        for model in document["models"]:
            model["fast_seconds"] = round(runs["fast"][model["name"]].seconds, 4)
    return document


def _print_ranking(runs: dict[str, Comparison], differences: dict[str, str]) -> None:
    first, both = next(iter(runs.values())), len(runs) == 2
    extra = first.metric != "accuracy"
    head = ["model", first.metric, "spread", *["accuracy"] * extra, "against the best", *runs]
    rows = [head + ["twins"] * both]
    for result in first.results:
        if result.error:
            rows.append([result.name, f"no score. {result.error}"])
            continue
        figures = [result.score, result.spread, *[result.accuracy] * extra]
        row = [result.name, *(f"{x:.3f}" for x in figures), standing(first, result)]
        if result.name == BASELINE:
            rows.append(row + [""] * (len(runs) + both))
            continue
        row += [f"{1000 * run[result.name].seconds:,.0f} ms" for run in runs.values()]
        if result.name in differences:
            row.append("DIFFER")
        elif both:
            gap = largest_gap(result, runs["fast"][result.name])
            row.append(f"agree to {gap:.0e}" if gap else "identical")
        rows.append(row)
    print(f"\nMeans over {first.folds} shuffled, stratified folds, each preprocessed on its own:\n")
    print(*grid(rows, "<>>" + ">" * extra + "<" + ">" * len(runs) + "<" * both), sep="\n")
    print("\n" + paragraph(conclusion(first)))
    for warning in first.cautions + model_warnings(first):
        print(paragraph(warning, "Warning: "))
    for name, reason in differences.items():
        print(paragraph(f"The twins disagree on {name}: {reason}."))
    if both and not differences:
        slow, fast = (sum(r.seconds for r in run.results) for run in runs.values())
        print(
            f"The twins agree on every model. The reference took {slow:.2f} s and the fast twin "
            f"{fast:.2f} s."
        )
