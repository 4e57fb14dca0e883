"""What in a table would make a score look better, or mean less, than it should."""

from collections import Counter, defaultdict
from statistics import fmean
from typing import Any

from twinlearn.tables.cells import counted, listed, quoted
from twinlearn.tables.kinds import Column
from twinlearn.tables.table import Table

GIVEAWAY = 0.98  # One column that gets this share of the labels right is suspect.
EVIDENCE = 10  # Fewer rows than this prove nothing.
MOST_ROWS = 4_000  # A column's values are judged on about this many.


def cautions(table: Table, folds: int) -> list[str]:
    """A sentence for each giveaway column, for duplicate rows and for rare classes."""
    found = giveaways(table)
    if repeats := duplicates(table):
        found.append(
            f"{counted(repeats, 'duplicate row')}, equal to an earlier one in every column used. "
            "If they are copies, remove them: a copy in training flatters knn, trees and forests."
        )
    if rare := [name for name, n in table.counts.items() if n < folds]:
        found.append(
            f"Rare classes, with fewer rows than the {folds} folds: {listed(rare)}. Some folds "
            "cannot test them. Check that they are not misspellings."
        )
    return found


def duplicates(table: Table) -> int:
    """How many rows repeat an earlier one, label and all."""
    return len(table.labels) - len(set(zip(table.labels, *(c.values for c in table.features))))


def giveaways(table: Table) -> list[str]:
    """A warning for each column that alone reveals the label."""
    return [text for column in table.features if (text := _giveaway(column, table))]


def _giveaway(column: Column, table: Table) -> str | None:
    if _gaps_reveal(column, table):
        how = "through which of its cells are missing"
    elif len(table.labels) >= EVIDENCE and _values_reveal(column.values, table.labels):
        how = "by itself"
    else:
        return None
    return (
        f"{quoted(column.name)} gives away the label {how}. If it is recorded after the outcome "
        "is known, that is a leak: leave it out with --drop."
    )


def _gaps_reveal(column: Column, table: Table) -> bool:
    """Whether the gaps, or the filled cells, are all but confined to classes that they cover."""
    if min(column.missing, len(table.labels) - column.missing) < EVIDENCE:
        return False
    sizes = Counter(table.labels)
    gaps = Counter(k for k, value in zip(table.labels, column.values) if value in (None, ""))
    for marked in (gaps, sizes - gaps):
        covered = [k for k in sizes if marked[k] >= sizes[k] / 2]
        others = sizes.total() - sum(sizes[k] for k in covered)
        strays = marked.total() - sum(marked[k] for k in covered)
        if others >= EVIDENCE and strays <= (1 - GIVEAWAY) * min(marked.total(), others):
            return True
    return False


def _values_reveal(values: list[Any], labels: list[int]) -> bool:
    """Guess each row's label from the others with its value, or else with the nearest value."""
    step = 1 + len(labels) // MOST_ROWS
    groups: defaultdict[Any, Counter[int]] = defaultdict(Counter)
    seen: Counter[int] = Counter()
    for value, k in zip(values, labels):
        seen[k] += 1
        if value is not None and (seen[k] <= 200 or seen[k] % step == 0):  # Keep rare classes.
            groups[value][k] += 1
    order = sorted(groups)
    right: Counter[int] = Counter()
    total: Counter[int] = Counter()
    for i, value in enumerate(order):
        voters = groups[value]
        total.update(voters)
        if voters.total() == 1:
            beside = order[max(i - 1, 0) : i] + order[i + 1 : i + 2]
            if isinstance(value, str) or not beside:
                continue
            voters = groups[min((abs(other - value), other) for other in beside)[1]]
        guess = voters.most_common(1)[0][0]
        right[guess] += groups[value][guess]
    recalls = [right[k] / n for k, n in total.items() if n > 1]
    return len(recalls) > 1 and total.total() >= EVIDENCE and fmean(recalls) >= GIVEAWAY
