"""`twinlearn diagnose`: a logistic model's table, and its assumptions in plain words."""

import argparse
from itertools import groupby

from twinlearn.cli import data_options
from twinlearn.cli.printing import grid, paragraph, print_table
from twinlearn.tables import Diagnosis, diagnose


def configure(parser: argparse.ArgumentParser) -> None:
    """Add this command's arguments."""
    data_options.add_table(parser)
    data_options.add_twin(parser)
    data_options.add_format(parser)


def run(args: argparse.Namespace) -> int:
    """Print the diagnosis."""
    found = diagnose(data_options.table(args), args.twin)
    print_table(found.table)
    if found.summary is not None:
        _print_terms(found)
    if found.notes:
        print("", *map(paragraph, found.notes), sep="\n")
    print("\nAssumptions")
    for number, (assumption, verdict, reason) in enumerate(found.findings, 1):
        print(f"\n  {number}. {assumption}: {verdict}\n{paragraph(reason, ' ' * 5)}")
    return 0


def _print_terms(found: Diagnosis) -> None:
    for label, terms in groupby(found.terms, key=lambda term: term.label):
        rows = [["", "weight", "std. error", "p", "odds ratio", "95% interval"]]
        for t in terms:
            p = "<0.001" if t.p < 0.001 else f"{t.p:.3f}"
            interval = f"{t.low:.4g} to {t.high:.4g}"
            rows.append(
                [t.name, f"{t.coef:.4g}", f"{t.se:.4g}", p, f"{t.odds_ratio:.4g}", interval]
            )
        print(f"\nOdds of {label!r} against {found.reference!r}\n")
        print(*grid(rows, "<>>>><"), sep="\n")
    fit = found.summary
    print(
        f"\nDeviance {fit.deviance:.1f} (null {fit.null_deviance:.1f}), AIC {fit.aic:.1f}, "
        f"BIC {fit.bic:.1f}, pseudo R-squared {fit.pseudo_r2:.3f}.\n"
        "One more unit of a column multiplies the odds by its odds ratio, the rest held fixed."
    )
