"""Growing a tree: split the root, then its children, until nothing can be split (chapter 8).

Nodes wait their turn in a queue. Recursion would grow the same tree, but Python's stack ends near
1,000 levels and a tree need not.
"""

from collections import deque
from itertools import count
from typing import TypeAlias

from twinlearn.core import tree_record
from twinlearn.core.specs.tree import Growth
from twinlearn.core.tree_record import NO_CHILD, NO_FEATURE
from twinlearn.core.types import Matrix, Vector
from twinlearn.impurity import impurity
from twinlearn.randomness import draw, permutation
from twinlearn.split_search import Split, best_split, class_counts

Tree: TypeAlias = tree_record.Tree[list[int], Vector, list[list[int]]]


def grow(X: Matrix, y: list[int], n_classes: int, growth: Growth, key: int) -> Tree:
    """Alg. 8.2, grow a tree. `key` is the root's source of random draws.

    >>> grow([[1], [2], [4]], [0, 0, 1], 2, Growth(), key=0).counts
    [[2, 1], [2, 0], [0, 1]]
    """
    feature, threshold, counts = [], [], []
    queue = deque([(X, y, 0, key)])
    while queue:
        X, y, depth, key = queue.popleft()
        stop = len(set(y)) == 1 or len(y) < growth.min_samples_split or depth == growth.max_depth
        split = None if stop else choose_split(X, y, growth, key)
        feature.append(split.feature if split else NO_FEATURE)
        threshold.append(split.threshold if split else float(NO_FEATURE))
        counts.append(class_counts(y, n_classes))
        if split:
            left = [i for i, x in enumerate(X) if x[split.feature] <= split.threshold]
            right = [i for i, x in enumerate(X) if x[split.feature] > split.threshold]
            for side, rows in enumerate([left, right]):
                child_key = draw(key, len(X[0]) + side)  # Positions below d shuffle the features.
                queue.append(([X[i] for i in rows], [y[i] for i in rows], depth + 1, child_key))
    return as_tree(feature, threshold, counts, growth.criterion)


def choose_split(X: Matrix, y: list[int], growth: Growth, key: int) -> Split | None:
    """Alg. 9.2, the best split on m features drawn at random, or failing those on the next m."""
    d, m = len(X[0]), growth.max_features
    if m is None:
        return best_split(X, y, growth.criterion, growth.min_samples_leaf)
    order = permutation(d, key)
    for start in range(0, d, m):
        drawn = order[start : start + m]
        if split := best_split(X, y, growth.criterion, growth.min_samples_leaf, drawn):
            return split
    return None


def as_tree(feature: list[int], threshold: Vector, counts: list[list[int]], criterion: str) -> Tree:
    """Alg. 8.2, the record of nodes in the queue's order, where children come in pairs."""
    pairs = count(1, step=2)
    left = [NO_CHILD if j == NO_FEATURE else next(pairs) for j in feature]
    return tree_record.Tree(
        children_left=left,
        children_right=[NO_CHILD if t == NO_CHILD else t + 1 for t in left],
        feature=feature,
        threshold=threshold,
        impurity=[impurity(node, criterion) for node in counts],
        n_node_samples=[sum(node) for node in counts],
        counts=counts,
    )
