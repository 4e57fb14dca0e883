"""The table that ends a test run: how many cases the twins were compared on, and how closely.

A test adds to it with `record_property`, which pytest-xdist carries back from its workers:
"agreement" is (name, cases, largest difference).
"""

from collections import Counter, defaultdict

from twinlearn.core.catalogue import MODELS

MODULES = {"metrics": "Metrics", "model_selection": "Model selection", "inference": "Inference"}
OTHERS = "Other equations"


def heading(name):
    """The line for "tree.DecisionTreeClassifier" or "metrics.f1"."""
    module, _, last = name.rpartition(".")
    return last if last in MODELS else MODULES.get(module, OTHERS)


def table(properties):
    """The lines of the table, or none if nothing was compared."""
    cases, gaps = Counter(), defaultdict(float)
    for name, count, gap in (value for key, value in properties if key == "agreement"):
        for line in (heading(name), "Total"):
            cases[line] += count
            gaps[line] = max(gaps[line], gap)
    if not cases:
        return []
    names = filter(cases.get, [*MODELS, *MODULES.values(), OTHERS, "Total"])
    rows = [f"{line:30}{cases[line]:8,}  {gaps[line]:18.1e}" for line in names]
    return [f"{'':30}{'Cases':>8}  Largest difference", *rows]
