"""Cost-complexity pruning: charge α for each leaf, and cut what does not pay (chapter 8)."""

from twinlearn.core.tree_record import NO_FEATURE
from twinlearn.core.types import TIE, Vector
from twinlearn.growing import Tree, as_tree

__all__ = ["cost_complexity", "prune", "risks"]


def risks(tree: Tree) -> Vector:
    """Eq. 8.8, each node's impurity, weighted by its share of the rows: R(t) = (Nₜ / N) I(t).

    >>> from twinlearn import DecisionTreeClassifier
    >>> tree = DecisionTreeClassifier().fit([[1], [2], [3], [4]], [0, 0, 0, 1]).tree_
    >>> risks(tree)  # The root, and its two pure children.
    [0.375, 0.0, 0.0]
    """
    n = tree.n_node_samples[0]
    return [size / n * impurity for size, impurity in zip(tree.n_node_samples, tree.impurity)]


def cost_complexity(tree: Tree, alpha: float) -> float:
    """Eq. 8.8, the cost of a tree: R_α(T) = Σ R(t) + α |T|, over its |T| leaves.

    >>> from twinlearn import DecisionTreeClassifier
    >>> tree = DecisionTreeClassifier().fit([[1], [2], [3], [4]], [0, 0, 0, 1]).tree_
    >>> cost_complexity(tree, alpha=0.25)  # Two pure leaves.
    0.5
    """
    return sum(risk + alpha for risk, j in zip(risks(tree), tree.feature) if j == NO_FEATURE)


def prune(tree: Tree, alpha: float, criterion: str = "gini") -> Tree:
    """Alg. 8.3, the smallest subtree of least cost. `criterion` is the one it was grown by.

    >>> from twinlearn import DecisionTreeClassifier
    >>> tree = DecisionTreeClassifier().fit([[1], [2], [3], [4]], [0, 0, 0, 1]).tree_
    >>> [prune(tree, alpha).node_count for alpha in (0.3, 0.4)]  # The split removes 0.375.
    [3, 1]
    """
    pays = splits_that_pay(tree, alpha)
    kept = [0]
    for t in kept:  # The list grows as it is read, like the queue that grew the tree.
        if pays[t]:
            kept += [tree.children_left[t], tree.children_right[t]]
    return as_tree(
        [tree.feature[t] if pays[t] else NO_FEATURE for t in kept],
        [tree.threshold[t] if pays[t] else float(NO_FEATURE) for t in kept],
        [tree.counts[t] for t in kept],
        criterion,
    )


def splits_that_pay(tree: Tree, alpha: float) -> list[bool]:
    """Alg. 8.3, for each node, whether its best branch costs less than a leaf in its place."""
    cost = [risk + alpha for risk in risks(tree)]
    pays = [False] * len(cost)
    for t in reversed(range(len(cost))):  # Children come after their parent.
        if tree.feature[t] != NO_FEATURE:
            branch = cost[tree.children_left[t]] + cost[tree.children_right[t]]
            if branch < cost[t] - TIE:
                cost[t], pays[t] = branch, True
    return pays
