"""Times the fast twin, scikit-learn and the reference side by side."""

import argparse
import json
import os
import platform
import sys
import warnings
from dataclasses import asdict
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from pkgutil import iter_modules

from threadpoolctl import threadpool_info

from tests.bench import cells, growth, measure, report
from tests.bench.cell import ModelCell


def parse():
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("--model", help="only these groups or classes, such as svm,GaussianNB")
    parser.add_argument("--input", default="", help="only inputs whose name has this in it")
    parser.add_argument("--full", action="store_true", help="add the slow cells")
    parser.add_argument("--growth", action="store_true", help="time ten times the rows instead")
    parser.add_argument("--json", type=Path, help="write the rows and means here")
    parser.add_argument("--markdown", type=Path, help="write the table here")
    parser.add_argument("--chart", type=Path, help="draw the ratios here")
    return parser.parse_args()


def machine():
    blas = next((pool for pool in threadpool_info() if pool["user_api"] == "blas"), {})
    return (
        f"{os.cpu_count()} cores, Python {platform.python_version()}, numpy {version('numpy')} "
        f"({blas.get('internal_api')}, {blas.get('architecture')}), "
        f"scikit-learn {version('scikit-learn')}"
    )


def main():
    args = parse()
    warnings.simplefilter("ignore")  # Fixed numbers of epochs end in warnings on both sides.

    def wanted(*names):
        return not args.model or bool(
            set(args.model.lower().split(",")) & set(map(str.lower, names))
        )

    print(machine())
    if args.growth:
        return growth.print_growth(wanted)
    chosen = [
        cell
        for part in iter_modules(cells.__path__)
        for cell in import_module(f"{cells.__name__}.{part.name}").CELLS
        if wanted(cell.group, getattr(cell, "name", cell.label))
        and args.input in cell.data
        and (args.full or not cell.full)
    ]
    if not chosen:
        return "No cell matches --model and --input."
    print(" " * 8 + report.line(report.HEADS))
    rows, disagreements = [], 0
    for i, cell in enumerate(chosen, 1):
        progress, title = f"{i}/{len(chosen)}".ljust(8), f"{cell.group} {cell.label} on {cell.data}"
        try:
            for row in (measure.model_rows if isinstance(cell, ModelCell) else measure.task_rows)(
                cell, args.full
            ):
                rows.append(row)
                print(progress + report.line(report.cells(row)), flush=True)
        except FileNotFoundError:
            print(f"{progress}{title}: skipped. Set TWINLEARN_DATA to a folder that has its file.")
        except measure.DisagreementError as error:
            disagreements += 1
            print(f"{progress}{title}: NOT TIMED, because {error}.")
    print("\n" + report.summary(rows))
    if args.json:
        results = [asdict(row) | {"ratio": row.ratio} for row in rows]
        content = {"machine": machine(), "means": report.means(rows), "rows": results}
        args.json.write_text(json.dumps(content, indent=1))
    if args.markdown:
        args.markdown.write_text(report.markdown(rows), encoding="utf-8")
    if args.chart:
        report.chart(rows, args.chart)
    return 1 if disagreements else 0


if __name__ == "__main__":
    sys.exit(main())
