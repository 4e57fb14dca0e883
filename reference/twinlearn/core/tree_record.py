"""A fitted tree as a flat record, and the two ways to read it: as rules, and along one row's path.

Nodes are numbered level by level, from left to right. So the root is node 0, and the k-th node
that splits, counting from 0, has the children 2k + 1 and 2k + 2. Nothing here recurses, which is
why a tree can be deeper than Python's stack.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from twinlearn.core.checks import plain
from twinlearn.core.types import Label

Whole = TypeVar("Whole")  # A twin's whole numbers, one for each node.
Real = TypeVar("Real")  # A twin's floats, one for each node.
Table = TypeVar("Table")  # A twin's whole numbers, a row for each node.

NO_CHILD = -1  # A leaf's children, as in scikit-learn.
NO_FEATURE = -2  # A leaf's feature and threshold, likewise.


@dataclass(frozen=True, eq=False)
class Tree(Generic[Whole, Real, Table]):
    """One entry for each node. A row goes left when row[feature] <= threshold."""

    children_left: Whole
    children_right: Whole
    feature: Whole
    threshold: Real
    impurity: Real
    n_node_samples: Whole  # A row that the bootstrap drew twice counts twice.
    counts: Table  # counts[t][k] training rows of class k reach node t.

    @property
    def node_count(self) -> int:
        return len(plain(self.feature))

    @property
    def n_leaves(self) -> int:
        return (self.node_count + 1) // 2

    @property
    def max_depth(self) -> int:
        return self.depths()[-1]

    def depths(self) -> list[int]:
        """How many questions lie between the root and each node."""
        depths = [0]
        for t, feature in enumerate(plain(self.feature)):
            if feature != NO_FEATURE:
                depths += [depths[t] + 1] * 2
        return depths


@dataclass(frozen=True)
class Step:
    """One question on a row's way down, and the row's answer."""

    node: int
    feature: int
    name: str
    value: float
    threshold: float

    def __str__(self) -> str:
        sign = "<=" if self.value <= self.threshold else ">"
        value, threshold = _short(self.value), _short(self.threshold)
        if value == threshold:  # Rounding would hide which is the larger.
            value, threshold = repr(self.value), repr(self.threshold)
        return f"{_one_line(self.name)} = {value} {sign} {threshold}"


@dataclass(frozen=True)
class RowPath:
    """Why a tree gives one row its label. It prints as a line for each question."""

    steps: list[Step]
    leaf: int
    counts: list[int]
    label: Label

    def __str__(self) -> str:
        return "\n".join([*map(str, self.steps), _verdict(self.label, self.counts)])


def row_path(
    tree: Tree[Any, Any, Any], row: Sequence[float], names: list[str], classes: list[Label]
) -> RowPath:
    """The questions that a row meets, and the leaf where it ends."""
    steps, t = [], 0
    while (j := int(tree.feature[t])) != NO_FEATURE:
        step = Step(t, j, names[j], row[j], float(tree.threshold[t]))
        steps.append(step)
        t = int((tree.children_left if step.value <= step.threshold else tree.children_right)[t])
    counts = list(plain(tree.counts[t]))
    return RowPath(steps, t, counts, classes[counts.index(max(counts))])


def rules(
    tree: Tree[Any, Any, Any],
    names: list[str],
    classes: Sequence[Label],
    max_depth: int | None,
    decimals: int | None,
) -> str:
    """The tree as indented rules, with the left branch of each question first."""
    lines = []
    pending = [(0, 0, "")]  # A node, its depth, and the line that leads to it.
    while pending:
        t, depth, heading = pending.pop()
        indent = "|   " * depth + "|--- "
        lines.append(heading)
        if tree.feature[t] == NO_FEATURE or depth == max_depth:
            counts = plain(tree.counts[t])
            verdict = _verdict(classes[counts.index(max(counts))], counts)
            more = "" if tree.feature[t] == NO_FEATURE else ", splits further"
            lines.append(f"{indent}{verdict}{more}\n")
        else:
            name, threshold = _one_line(names[tree.feature[t]]), float(tree.threshold[t])
            number = _short(threshold) if decimals is None else f"{threshold:.{decimals}f}"
            pending.append((tree.children_right[t], depth + 1, f"{indent}{name} >  {number}\n"))
            pending.append((tree.children_left[t], depth + 1, f"{indent}{name} <= {number}\n"))
    return "".join(lines)


def check_nodes(feature: list[int], counts: list[list[int]], d: int) -> None:
    """Require nodes that make one tree, in which every walk ends at a leaf."""
    if not all(j == NO_FEATURE or 0 <= j < d for j in feature):
        raise ValueError("a node asks about a feature that does not exist")
    if not all(min(row) >= 0 and 0 < sum(row) < 2**53 for row in counts):
        raise ValueError("a node's counts are not numbers of rows")
    splits = [t for t, j in enumerate(feature) if j != NO_FEATURE]
    if len(feature) != 2 * len(splits) + 1:
        raise ValueError("a node's children are out of range, or a node has no parent")
    for k, t in enumerate(splits):
        if 2 * k + 1 <= t:
            raise ValueError("a node's children do not come after it, which makes a cycle")
        if counts[t] != [a + b for a, b in zip(counts[2 * k + 1], counts[2 * k + 2])]:
            raise ValueError("a node's counts are not the sum of its children's")


def _verdict(label: Label, counts: list[int]) -> str:
    return f"class: {_one_line(str(label))} ({max(counts)} of {sum(counts)})"


def _short(number: float) -> str:
    """Fifteen digits keep a timestamp whole, and drop the noise in 0.15000000000000002."""
    return f"{number:.15g}"


def _one_line(text: str) -> str:
    """A name with a line break or a terminal code in it must not pass for part of the tree."""
    return text if text.isprintable() else repr(text)
