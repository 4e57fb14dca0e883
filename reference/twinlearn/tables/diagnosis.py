"""A logistic model's table, and its four assumptions checked as far as data can check them."""

from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any, NamedTuple

from twinlearn.core.checks import plain
from twinlearn.core.specs.logistic import MOST_SUMMARISED
from twinlearn.tables.cautions import duplicates, giveaways
from twinlearn.tables.cells import counted, listed, quoted
from twinlearn.tables.coding import check_size, encode, feature_names, learn
from twinlearn.tables.models import chosen_twin, heard
from twinlearn.tables.table import Table

HIGH_VIF = 10
ENOUGH_EVENTS = 10
LEVEL = 0.05

FINE, DOUBTFUL, UNCHECKED = "looks fine", "doubtful", "cannot be checked"


class Term(NamedTuple):
    """One row of the table: a feature's effect on the odds of a class against the reference."""

    label: str
    name: str
    coef: float
    se: float
    p: float
    odds_ratio: float
    low: float  # The 95% interval of the odds ratio.
    high: float


class Finding(NamedTuple):
    """One assumption, a verdict on it, and the reason in plain words."""

    assumption: str
    verdict: str
    reason: str


@dataclass
class Diagnosis:
    """The table, which is empty if no valid one exists, and the findings."""

    table: Table
    reference: str  # The class that the others are measured against.
    terms: list[Term]
    summary: Any  # The twin's own summary, or None.
    findings: list[Finding]
    notes: list[str]


def diagnose(table: Table, twin: ModuleType | str | None = None) -> Diagnosis:
    """Fit an unpenalised logistic model to every row, and check its assumptions."""
    package = chosen_twin(twin)
    X, names, notes = _design(table)
    model = package.LogisticRegression(form="pivot", pivot=0)
    with heard():  # Separation and collinearity are read from the model, and told by name.
        dropped = plain(model.fit(X, table.labels).dropped_)
        collinearity = _collinearity(package, X, names)
        if len(dropped) == len(names):
            raise ValueError(f"Nothing varies once the gaps are filled in {listed(names)}.")
        if dropped:
            lost = listed([names[j] for j in dropped])
            notes.append(f"Left out, because earlier columns determine them exactly: {lost}.")
            kept = [j for j in range(len(names)) if j not in dropped]
            X, names = [tuple(x[j] for j in kept) for x in X], [names[j] for j in kept]
            model.fit(X, table.labels)
        summary = None if model.separated_ else model.summary(names)
        linearity = _linearity(package, table, X, names, model.separated_)
    if summary is None:
        notes.append(
            "Separation: some mix of the columns splits off a class, or some of its rows, without "
            "error. No finite weights fit best, so there are no odds ratios or p-values. Use "
            "fewer columns (--drop) or merge rare categories. For prediction this does no harm: "
            "compare and fit use a penalty."
        )
    notes += giveaways(table)
    findings = [_independence(table), collinearity, linearity, _size(package, table, len(names))]
    terms = [] if summary is None else _terms(package, table, summary)
    return Diagnosis(table, table.classes[0], terms, summary, findings, notes)


def _design(table: Table) -> tuple[list[tuple[float, ...]], list[str], list[str]]:
    """Rows in their own units, in which each category is measured against the commonest."""
    check_size(table.features)
    full = [learn(column, column.values) for column in table.features]
    codings = [replace(coding, levels=coding.levels[1:]) for coding in full]
    names = feature_names(codings)
    if (weights := (len(table.classes) - 1) * (len(names) + 1)) > MOST_SUMMARISED:
        raise ValueError(
            f"The model would have {weights:,} weights, and the limit is {MOST_SUMMARISED:,}. "
            "Leave out some columns with --drop."
        )
    notes = []
    if bases := [coding.names[0] for coding in full if coding.kind == "category"]:
        notes.append(f"Categories are measured against the commonest: {listed(bases, 50)}.")
    if gaps := [c.name for c in table.features if c.kind == "number" and c.missing]:
        notes.append(f"Medians fill the gaps in {listed(gaps)}, so intervals are a little narrow.")
    return encode(codings, [column.values for column in table.features]), names, notes


def _terms(twin: ModuleType, table: Table, summary: Any) -> list[Term]:
    columns = [plain(c) for c in (summary.coef, summary.se, summary.p, summary.ci)]
    by_class = [columns] if len(summary.classes) == 1 else zip(*columns)
    ratio = twin.inference.odds_ratio
    return [
        Term(table.classes[k], name, w, se, p, *(float(ratio(v)) for v in (w, *interval)))
        for k, figures in zip(summary.classes, by_class)
        for name, w, se, p, interval in zip(summary.terms, *figures)
    ]


def _independence(table: Table) -> Finding:
    reason = (
        "The data cannot show this: it depends on how the rows were collected. Several rows from "
        "one person, place or period make the intervals too narrow."
    )
    for column in table.columns:
        if column.kind == "id":
            ids = list(filter(None, column.values))
            if repeats := len(ids) - len(set(ids)):
                reason += f" The id {quoted(column.name)} repeats in {counted(repeats, 'row')}."
    if repeats := duplicates(table):
        reason += f" The table has {counted(repeats, 'duplicate row')}."
    return Finding("Independent rows", UNCHECKED, reason)


def _collinearity(twin: ModuleType, X: Any, names: list[str]) -> Finding:
    factors = plain(twin.inference.variance_inflation_factors(X))
    ranked = sorted(zip(factors, names), key=lambda pair: -float(f"{pair[0]:.6g}"))
    if high := [f"{quoted(name)} ({vif:,.1f})" for vif, name in ranked if vif >= HIGH_VIF]:
        more = f" and {len(high) - 6} more" * (len(high) > 6)
        reason = (
            f"The other columns nearly determine these, whose variance inflation factor (VIF) is "
            f"{HIGH_VIF} or more: {', '.join(high[:6])}{more}. Their separate effects are "
            "uncertain, though predictions do not suffer. Drop or combine some."
        )
    else:
        reason = (
            "No column is close to a mix of the others. The largest variance inflation factor "
            f"(VIF) is {ranked[0][0]:.1f}, for {quoted(ranked[0][1])}; trouble starts near "
            f"{HIGH_VIF}."
        )
    return Finding("Little multicollinearity", DOUBTFUL if high else FINE, reason)


def _linearity(
    twin: ModuleType, table: Table, X: Any, names: list[str], separated: bool
) -> Finding:
    title = "Linear log-odds"
    if separated:
        return Finding(title, UNCHECKED, "The test needs a best fit, and separation leaves none.")
    tests = dict(zip(names, twin.inference.box_tidwell(X, table.labels)))
    p = {name: test.p for name, test in tests.items() if test is not None}
    measured = [c.name for c in table.features if len(set(c.values) - {None}) > 2]
    rest = ""
    if untested := [name for name in measured if name in tests and name not in p]:
        rest = f" Not tested, for negative values or for want of a best fit: {listed(untested)}."
    if not p:
        reason = rest.strip() or "Categories and two-valued columns have no curve to test."
        return Finding(title, UNCHECKED if untested else FINE, reason)
    # Bonferroni's correction: among many columns, one would look curved by chance.
    method = f"The Box-Tidwell test, allowing for {counted(len(p), 'column')},"
    if curved := [f"{quoted(name)} (p = {p[name]:.2g})" for name in p if p[name] < LEVEL / len(p)]:
        reason = f"{method} finds a curve in {', '.join(curved)}. Try a logarithm or a square."
        return Finding(title, DOUBTFUL, reason + rest)
    return Finding(title, FINE, f"{method} finds no curve. It does not test interactions.{rest}")


def _size(twin: ModuleType, table: Table, d: int) -> Finding:
    counts = table.counts
    events = twin.inference.events_per_variable(list(counts.values()), d)
    rarest = min(counts, key=counts.__getitem__)
    reason = (
        f"The rarest class, {quoted(rarest)}, has {counted(counts[rarest], 'row')}: {events:.1f} "
        f"events for each slope fitted. The rule of thumb asks for {ENOUGH_EVENTS}."
    )
    if events < ENOUGH_EVENTS:
        reason += " With fewer, odds ratios are exaggerated. Add rows or drop columns."
    return Finding("A large sample", FINE if events >= ENOUGH_EVENTS else DOUBTFUL, reason)
