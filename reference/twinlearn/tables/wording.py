"""A comparison as rows and sentences, shared by the terminal, the JSON and the report."""

from typing import Any

from twinlearn.tables.cells import counted
from twinlearn.tables.comparison import BASELINE, LEVEL, Comparison, Result
from twinlearn.tables.table import Table


def overview(table: Table) -> str:
    """The table in one line."""
    return (
        f"{table.source} ({table.layout}): {counted(len(table.labels), 'row')}, "
        f"{counted(len(table.features), 'column')} used, {len(table.classes)} classes"
    )


def column_groups(table: Table) -> dict[str, list[str]]:
    """The columns by kind, each with whatever else there is to say of it."""
    groups: dict[str, list[str]] = {
        "Classes": [f"{name} ({n:,})" for name, n in table.counts.items()],
        "Numbers": [],
        "Categories": [],
        "Set aside": [],
    }
    for column in table.columns:
        facts = [] if column.usable else [column.kind]
        if column.kind == "category":
            facts.append(counted(len(set(column.values) - {""}), "value"))
        if column.usable and column.missing:
            facts.append(f"{column.missing:,} missing")
        group = {"number": "Numbers", "category": "Categories"}.get(column.kind, "Set aside")
        groups[group].append(column.name + f" ({', '.join(facts)})" * bool(facts))
    return {"Target": [table.target]} | {name: found for name, found in groups.items() if found}


def standing(comparison: Comparison, result: Result) -> str:
    """How a scored model stands against the best."""
    if result is comparison.results[0]:
        return "best"
    return "too close to call" if result.ties_best else "worse"


def conclusion(comparison: Comparison) -> str:
    """The ranking in a few sentences."""
    best, baseline = comparison.results[0], comparison[BASELINE]
    if all(result.error for result in comparison.results if result is not baseline):
        return "No model could be scored."
    if baseline.ties_best:
        return "No model clearly beats the baseline, which always answers with the commonest class."
    rivals = [result.name for result in comparison.results[1:] if result.ties_best]
    test = f"corrected t-test, {LEVEL:.0%} level"
    if not rivals:
        return f"{best.name} scores best, and clearly so ({test})."
    names = " and ".join(filter(None, [", ".join(rivals[:-1]), rivals[-1]]))
    return f"{best.name} scores best, but {names} cannot be told from it ({test})."


def model_warnings(comparison: Comparison) -> list[str]:
    """The first warning from each model that gave any."""
    return [f"{r.name}: {next(iter(r.warnings))}" for r in comparison.results if r.warnings]


def as_json(comparison: Comparison) -> dict[str, Any]:
    """The whole comparison as plain values. A model that has an error has null scores."""
    table = comparison.table
    return {
        "rows": len(table.labels),
        "target": table.target,
        "classes": table.counts,
        "columns": [
            {"name": c.name, "kind": c.kind, "missing": c.missing if c.usable else None}
            for c in table.columns
        ],
        "notes": table.notes,
        "warnings": comparison.cautions,
        "metric": comparison.metric,
        "folds": comparison.folds,
        "models": [
            {
                "name": r.name,
                "accuracy": None if r.error else r.accuracy,
                "score": None if r.error else r.score,
                "spread": None if r.error else r.spread,
                "fold_scores": r.scores,
                "p": r.p,
                "ties_best": r.ties_best,
                "seconds": round(r.seconds, 4),
                "warnings": list(r.warnings),
                "error": r.error,
            }
            for r in comparison.results
        ],
    }
