"""The homeworks of chapters 8 to 10: trees, forests and nearest neighbours."""

from collections.abc import Callable, Sequence
from math import inf, log
from typing import Any

from twinlearn import forest, impurity, neighbors, split_search
from twinlearn.core.specs.tree import CRITERIA
from twinlearn.core.types import Matrix, Vector
from twinlearn.course.homework.exercise import Arguments, Exercise, Homework, Mistake
from twinlearn.course.homework.mistakes import NOT_LOG_2
from twinlearn.course.homework.samples import Sample
from twinlearn.split_search import class_counts
from twinlearn.ties import settle

ANY_TIE = "Where several answers tie, the checker accepts any of them."


def split_node(s: Sample) -> Arguments:
    """A parent's counts, its children's, and a criterion."""
    left, right = s.counts(), s.counts()
    return [a + b for a, b in zip(left, right)], left, right, s.pick(*CRITERIA)


def unweighted(weight: float) -> Mistake:
    """The gain with a fixed weight for each child, whatever its size."""

    def imitate(f: object, parent: Vector, left: Vector, right: Vector, criterion: str) -> float:
        before, *after = (impurity.impurity(node, criterion) for node in (parent, left, right))
        return before - weight * sum(after)

    return Mistake("unweighted children", "Weight each child by its share of the rows.", imitate)


def is_best_split(answer: list[Any], X: Matrix, y: list[int], criterion: str) -> bool:
    """Whether a split has the counts that it claims, and gains as much as the reference's."""
    feature, threshold, left, right = answer
    best, K = split_search.best_split(X, y, criterion), max(y) + 1
    if best is None or feature not in range(len(X[0])):
        return False
    goes_left = [x[int(feature)] <= threshold for x in X]
    sides = [
        class_counts((k for k, g in zip(y, goes_left) if g == way), K) for way in (True, False)
    ]
    if [left, right] != sides or not all(map(any, sides)):
        return False
    gain, most = (
        impurity.information_gain(class_counts(y, K), children, criterion)
        for children in (sides, [best.left, best.right])
    )
    return settle(most - gain, scale=1) == 0


def are_nearest(answer: Vector, distances: Vector, k: int) -> bool:
    """Whether these are k different rows, at the same distances as the reference's."""
    if len(set(answer)) < k or not all(i in range(len(distances)) for i in answer):
        return False
    found = [distances[int(i)] for i in answer]
    return found == [distances[i] for i in neighbors.nearest(distances, k)]


def untied_votes(s: Sample) -> Arguments:
    """Votes with a clear leader in each row, or none at all, and the rows' labels."""
    votes = [s.integers(s.K, 0, 2) for _ in s.X]
    for row in votes:
        row[s.random.randrange(s.K)] = 3
    return [*votes, [0] * s.K], [*s.labels, s.y[0]]


def signed_gaps(f: Callable[..., float], a: Sequence[float], b: Sequence[float], p: float) -> float:
    """The distance without its absolute value, so that an odd power subtracts negative gaps."""
    ahead, behind = (f([max(u, v) for u, v in zip(a, b)], end, p) for end in (b, a))
    if p % 2 == 0:
        return f(a, b, p)
    if p == inf or (p > 1 and behind > ahead):
        raise ValueError("Programs differ here: a complex number, nan, or a special case.")
    return float((ahead**p - behind**p) ** (1 / p))


def unrooted(f: Callable[..., float], a: Sequence[float], b: Sequence[float], p: float) -> float:
    """The distance without its root."""
    return f(a, b, p) if p == inf else float(f(a, b, p) ** p)


NO_ABS = "a missing absolute value", "Each gap is |aⱼ − bⱼ|, or odd powers can cancel."

TREES = [
    Exercise(impurity.entropy, lambda s: (s.counts(),), NOT_LOG_2, edges=[([1, 0],), ([1, 1],)]),
    Exercise(
        impurity.gini,
        lambda s: (s.counts(),),
        [Mistake("a missing 1 −", "This is the chance of agreeing.", lambda f, c: 1 - f(c))],
    ),
    Exercise(impurity.classification_error, lambda s: (s.counts(),)),
    Exercise(
        impurity.binary_gain,
        split_node,
        [
            unweighted(1),
            unweighted(1 / 2),
            Mistake(
                "the wrong log base",
                "Entropy uses log₂, and this is the natural logarithm.",
                lambda f, *args: f(*args) * (log(2) if args[-1] == "entropy" else 1),
            ),
        ],
        note='It is I(parent) − Σ (N_child / N_parent) I(child), by "gini", "entropy" or "error".',
    ),
    Exercise(
        split_search.best_split,
        lambda s: ([*s.X, s.x], [*s.labels, s.y[0]], s.pick(*CRITERIA)),
        edges=[([[1.0], [1.0]], [0, 1], "gini"), ([[0.0], [1.0], [1.0]], [0, 0, 1], "gini")],
        note="K is max(y) + 1, and a row goes left if x[feature] <= threshold. A split that "
        f"gains 0 still counts: return None only if all the rows are equal. {ANY_TIE}",
        allows=is_best_split,
    ),
]

FORESTS = [
    Exercise(
        forest.majority_vote,
        lambda s: (s.counts(),),
        [Mistake("a count for a class", "Return the position.", lambda f, votes: votes[f(votes)])],
        note=ANY_TIE,
        allows=lambda k, votes: k in range(len(votes)) and votes[int(k)] == max(votes),
    ),
    Exercise(
        forest.ensemble_variance,
        lambda s: (s.rate, s.p, s.pick(1, 2, 10, 100)),
        [
            Mistake(
                "a variance squared",
                "The argument is s² already.",
                lambda f, variance, rho, T: f(variance**2, rho, T),
            )
        ],
    ),
    Exercise(
        forest.out_of_bag_chance,
        lambda s: (s.n + 1, s.pick(1, 2, 5, 10)),
        [Mistake("n for size", "There are `size` draws.", lambda f, n, size: f(n, n))],
    ),
    Exercise(
        forest.out_of_bag_score,
        untied_votes,
        note="votes[i][k] is how many of the trees that never saw row i give it class k.",
    ),
    Exercise(
        forest.mean_importances,
        lambda s: ([s.shares() for _ in s.X] + [[0.0] * s.K] * s.y[0],),
        [
            Mistake(
                "idle trees counted",
                "Leave out a tree whose importances are all 0.",
                lambda f, rows: [m * sum(map(any, rows)) / len(rows) for m in f(rows)],
            )
        ],
    ),
]

NEIGHBOURS = [
    Exercise(
        neighbors.minkowski,
        lambda s: (s.x, s.u, s.pick(1, 1, 2, 3, inf)),
        [
            Mistake(*NO_ABS, signed_gaps),
            Mistake(*NO_ABS, lambda f, a, b, p: signed_gaps(f, b, a, p)),
            Mistake("a missing root", "Raise the sum to the power 1/p.", unrooted),
        ],
        edges=[([0.0], [2.0], 1), ([2.0], [0.0], 1), ([0.0, 0.0], [1.0, 2.0], inf)],
        note="With p = inf it is the largest gap.",
    ),
    Exercise(
        neighbors.nearest,
        lambda s: (s.positive(s.n + 1), s.random.randint(1, s.n)),
        [
            Mistake(
                "a flipped sign",
                "These are the farthest rows.",
                lambda f, distances, k: f([max(distances) - r for r in distances], k),
            )
        ],
        note=f"Return the rows' numbers, nearest first. {ANY_TIE}",
        allows=are_nearest,
    ),
    Exercise(
        neighbors.vote_shares,
        lambda s: (s.labels, s.positive(s.n), s.K),
        [
            Mistake(
                "unweighted votes",
                "Each neighbour adds its weight, and not 1.",
                lambda f, labels, weights, K: f(labels, [1] * len(labels), K),
            )
        ],
    ),
    Exercise(neighbors.distance_weights, lambda s: (s.positive(s.n),), edges=[([0.0, 1.0],)]),
    Exercise(neighbors.neighborhood_edge, lambda s: (s.p, s.pick(1, 2, 3, 10))),
]

HOMEWORKS = {
    "trees": Homework(
        8,
        "decision trees",
        "A node is its class counts: [30, 10] has 30 rows of class 0 and 10 of class 1, so "
        "p(0|t) = 0.75. A count may be 0.",
        TREES,
        constants=f"CRITERIA = {tuple(CRITERIA)!r}",
        records=[split_search.Split],
    ),
    "forests": Homework(9, "random forests", "Classes are 0, 1, … K − 1.", FORESTS),
    "knn": Homework(10, "nearest neighbours", "Classes are 0, 1, … K − 1.", NEIGHBOURS),
}
