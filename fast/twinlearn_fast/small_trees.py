"""Growing one tree on a small table, where the number of numpy calls is the whole cost.

Every question that the table allows is put to every row, once, and the answers kept as 0 and 1.
A node is a mask of its rows for each class. One product of the two then counts both children of
every split of a level. The counts are exact, and the tie rule is the reference's.
"""

import numpy as np

from twinlearn.core.specs.tree import Growth
from twinlearn.core.tree_record import NO_FEATURE
from twinlearn.core.types import TIE
from twinlearn_fast.arrays import Floats, Ints
from twinlearn_fast.growing import Nodes
from twinlearn_fast.impurity import x_log_x
from twinlearn_fast.split_search import midpoint

SMALL_ROWS = 2**8
SMALL_WORK = 2**18  # Rows times questions times classes.


def grow_small(X: Floats, y: Ints, n_classes: int, growth: Growth) -> Nodes | None:
    """Alg. 8.2, grow a tree that draws no features, or return None if the table is not small."""
    n = len(X)
    if growth.max_features or n > SMALL_ROWS or X.size * n_classes > SMALL_WORK // 16:
        return None
    ordered = np.sort(X.T)  # (d, n)
    new = np.ones(ordered.shape, dtype=bool)
    np.not_equal(ordered[:, 1:], ordered[:, :-1], out=new[:, 1:])
    asks, values = new.nonzero()[0], ordered[new]  # Question q is x[asks[q]] <= values[q].
    n_questions = len(asks)
    if n * n_questions * n_classes > SMALL_WORK:
        return None
    goes_left = X.T[asks] <= values[:, None]
    sides = np.concatenate([goes_left, ~goes_left], dtype=np.float64)  # (2Q, n)

    masks = (y == np.arange(n_classes)[:, None]).astype(np.float64)[None]  # (N, K, n)
    counts = [np.bincount(y).tolist()]
    splits: list[tuple[int, int, int]] = []  # A node, its question, and the next value it holds.
    nodes, depth = [0] if n >= growth.min_samples_split else [], 0
    while nodes and depth != growth.max_depth:
        children = masks @ sides.T  # (N, K, 2Q)
        sizes = np.add.reduce(children, axis=1)
        parents, taken, waiting = [], [], []
        for i, q in _best_questions(children, sizes, growth):
            splits.append((nodes[i], q, q + int((sizes[i, q:] > sizes[i, q]).argmax())))
            for side in (q, q + n_questions):
                child = children[i, :, side].tolist()
                if max(child) < sum(child) >= growth.min_samples_split:
                    parents.append(i)
                    taken.append(side)
                    waiting.append(len(counts))
                counts.append(child)
        if waiting:
            masks = masks.take(parents, axis=0) * sides.take(taken, axis=0)[:, None]
        nodes, depth = waiting, depth + 1

    feature = np.full(len(counts), NO_FEATURE)
    threshold = feature.astype(np.float64)
    if splits:
        node, low, high = np.array(splits).T
        feature[node], threshold[node] = asks[low], midpoint(values[low], values[high])
    return Nodes(np.array([len(counts)]), feature, threshold, np.array(counts).astype(np.intp))


def _best_questions(children: Floats, sizes: Floats, growth: Growth) -> list[tuple[int, int]]:
    """Alg. 8.1, each node that can split, with its best question."""
    q = sizes.shape[1] // 2
    if growth.criterion == "entropy":
        purity = np.add.reduce(x_log_x(children), axis=1) - x_log_x(sizes)
    else:
        purity = np.add.reduce(children * children, axis=1) / np.maximum(sizes, 1.0)
    np.putmask(purity, sizes < min(growth.min_samples_leaf, SMALL_ROWS), -np.inf)
    scores = purity[:, :q] + purity[:, q:]  # N × gain, plus a constant of the node.
    if growth.criterion == "error":
        largest = children.max(axis=1)
        correct = (largest[:, :q] + largest[:, q:]) * (scores > -np.inf)
        np.putmask(scores, correct < correct.max(axis=1, keepdims=True), -np.inf)
    # The last question sends every row left, so its left child has the node's size.
    least = np.maximum.reduce(scores, axis=1) - TIE * sizes[:, q - 1]
    first = (scores >= least[:, None]).argmax(axis=1).tolist()
    return [(i, first[i]) for i, score in enumerate(least.tolist()) if score > -np.inf]
