"""Linear and quadratic discriminant analysis (chapter 11).

Each class is a Gaussian whose features may be correlated. QDA gives each class its own covariance.
LDA gives them all the same one, so the squares cancel and the boundaries are flat.
"""

from math import log

from twinlearn.bayes import log_joint, most_probable
from twinlearn.core.estimator import derived
from twinlearn.core.specs.generative import (
    HUGE_SCORE,
    NARROW,
    DiscriminantSpec,
    LinearDiscriminantSpec,
    QuadraticDiscriminantSpec,
)
from twinlearn.core.types import Data, Matrix, Vector
from twinlearn.covariance import (
    covariance,
    independent_columns,
    mean,
    pooled_covariance,
    restore,
    restrict,
    shrink,
    shrinkage_target,
)
from twinlearn.fisher import fisher_directions
from twinlearn.gaussian import GaussianClassifier
from twinlearn.linalg import (
    add_scaled,
    dot,
    solve,
    transpose,
    weighted_sum,
)
from twinlearn.ties import settle
from twinlearn.whitening import covariance_root, unmixed, whitened_twice, whitener

__all__ = [
    "LinearDiscriminantAnalysis",
    "QuadraticDiscriminantAnalysis",
    "fisher_directions",
    "linear_discriminant",
    "quadratic_discriminant",
]


def quadratic_discriminant(x: Vector, mu: Vector, S: Matrix, prior: float) -> float:
    """Eq. 11.13, QDA's score: δ = ln π − ½ ln |Σ| − ½ (x − μ)ᵀΣ⁻¹(x − μ).

    >>> quadratic_discriminant([3], [1], [[1]], prior=1)
    -2.0
    """
    return log(prior) + whitened_log_density(x, mu, whitener(S))


def whitened_log_density(x: Vector, mu: Vector, A: Matrix) -> float:
    """Eq. 11.13, in terms of A: Σⱼ ln Aⱼⱼ − ½ ‖A(x − μ)‖². An ignored column has Aⱼⱼ = 0."""
    r = add_scaled(x, -1, mu)
    white = [dot(row, r) for row in A]
    return sum(log(row[j]) for j, row in enumerate(A) if row[j] > 0) - dot(white, white) / 2


def linear_discriminant(x: Vector, mu: Vector, S: Matrix, prior: float) -> float:
    """Eq. 11.14, LDA's score: δ = ln π + xᵀΣ⁻¹μ − ½ μᵀΣ⁻¹μ.

    >>> linear_discriminant([3], [2], [[1]], prior=1)
    4.0
    """
    w = solve(S, mu)
    return log(prior) + dot(x, w) - dot(mu, w) / 2


class Discriminant(DiscriminantSpec, GaussianClassifier):
    """What LDA and QDA share: the choice of columns, and shrinkage."""

    def _useful_columns(self, groups: list[Matrix], pooled: Matrix, blame: int | None) -> list[int]:
        """Alg. 11.1, the columns that add something to those before them."""
        if self.shrinkage:
            return [j for j, unit in enumerate(self._unit) if unit]
        Z = [z for group in groups for z in group]
        kept = independent_columns(pooled, len(Z) - len(groups))
        if len(independent_columns(covariance(Z), len(Z) - 1)) > len(kept):
            raise self._singular(blame)  # Some direction varies between the classes alone.
        return kept

    def _whitener(
        self, groups: list[Matrix], pooled: Matrix, kept: list[int], k: int | None
    ) -> Matrix:
        """The A of Eq. 11.13 for class k's covariance, or with no k for the pooled one."""
        S = pooled if k is None else covariance(groups[k])
        target, d = shrinkage_target(pooled), len(pooled)
        S = restrict(shrink(S, target, self.shrinkage), kept)
        most = len(kept) if self.shrinkage or k is None else self.class_count_[k] - 1
        if len(independent_columns(S, most)) < len(kept):
            raise self._singular(k)
        A = whitener(S)
        if any(dot(a, a) * NARROW > 1 for a in A):
            R = covariance_root(groups if k is None else [groups[k]], target, self.shrinkage)
            A = whitened_twice(A, [[r[j] for j in kept] for r in R])
        rows = dict(zip(kept, A))
        return [restore(rows.get(j, []), kept, d) for j in range(d)]

    def decision_function(self, X: Data) -> Vector | Matrix:
        """Each class's score, or with two classes the log-odds of the second."""
        rows = self._query(X)
        if len(self.classes_) == 2:
            return [second - first for first, second in self._gaps(rows)]
        return [self._scores(x) for x in self._features(rows)]


class LinearDiscriminantAnalysis(LinearDiscriminantSpec, Discriminant):
    """Eq. 11.14, Gaussian classes that share one covariance.

    >>> model = LinearDiscriminantAnalysis().fit([[0], [2], [4], [6]], [0, 0, 1, 1])
    >>> round(model.decision_function([[4]])[0], 9)
    2.0
    """

    def _fit_classes(self, groups: list[Matrix]) -> None:
        self._means = [[settle(m, scale=1) for m in mean(group)] for group in groups]
        pooled = pooled_covariance(groups)
        A = self._whitener(groups, pooled, self._useful_columns(groups, pooled, blame=None), None)
        self._weights = [unmixed(mu, A) for mu in self._means]
        if len(groups) > 2 and max(map(dot, self._means, self._weights)) > HUGE_SCORE:
            self._contrasts = [
                [unmixed(add_scaled(mu, -1, other), A) for other in self._means]
                for mu in self._means
            ]

    @derived
    def _lines(self) -> list[tuple[Vector, float]]:
        """Each score's weights and intercept. Two classes have one line: their difference."""
        classes = zip(self._weights, self._means, self.priors_)
        lines = [(w, log(prior) - dot(mu, w) / 2) for w, mu, prior in classes]
        if len(lines) > 2:
            return lines
        (w_0, b_0), (w_1, b_1) = lines
        return [(add_scaled(w_1, -1, w_0), b_1 - b_0)]

    def _scores(self, x: Vector) -> Vector:
        scores = [dot(x, w) + b for w, b in self._lines]
        return [0.0, *scores] if len(self.classes_) == 2 else scores

    def _log_likelihoods(self, x: Vector) -> Vector:
        return [dot(x, w) - dot(mu, w) / 2 for w, mu in zip(self._weights, self._means)]

    def _log_odds(self, row: Vector, scores: Vector) -> Vector:
        if not hasattr(self, "_contrasts"):
            return scores
        (z,), best = self._features([row]), scores.index(max(scores))
        r = add_scaled(z, -1, self._means[best])
        leads = [
            dot(w[best], add_scaled(r, -1 / 2, add_scaled(mu, -1, self._means[best])))
            for w, mu in zip(self._contrasts, self._means)
        ]
        return log_joint(self.priors_, leads)

    def _predict(self, X: Matrix) -> list[int]:
        return [self._choose(x) for x in self._features(X)]

    def _choose(self, x: Vector) -> int:
        # An intercept may be the small difference of two large terms, so it counts as both.
        scale = max(
            -log(prior) + abs(dot(mu, w)) / 2 + dot(map(abs, x), map(abs, w))
            for w, mu, prior in zip(self._weights, self._means, self.priors_)
        )
        return most_probable(self._scores(x), scale)

    @derived
    def _projection(self) -> tuple[Vector, Matrix]:
        return fisher_directions(self._means, self._weights, self.priors_)

    def transform(self, X: Data) -> Matrix:
        """Eq. 11.15, the rows along the directions that part the classes best."""
        Z = self._features(self._query(X))
        centre = weighted_sum(self.priors_, self._means)
        return [[dot(a, add_scaled(z, -1, centre)) for a in self._projection[1]] for z in Z]

    def fit_transform(self, X: Data, y: Data) -> Matrix:
        """Learn from X and y, then project X."""
        return self.fit(X, y).transform(X)

    def _per_unit(self, w: Vector) -> Vector:
        return [w_j / s if s else 0.0 for w_j, s in zip(w, self._unit)]

    @property
    def coef_(self) -> Matrix:
        """The weights of `decision_function`, in the columns' own units."""
        return [self._per_unit(w) for w, _ in self._lines]

    @property
    def intercept_(self) -> Vector:
        """The intercepts that go with `coef_`."""
        centre = self._per_unit(add_scaled(self._origin, 1, self._offset))
        return [
            settle(b - dot(w, centre), 1 + dot(map(abs, w), map(abs, centre)))
            for w, b in self._lines
        ]

    @property
    def scalings_(self) -> Matrix:
        """The directions of `transform` as columns, in the features' own units."""
        return transpose([self._per_unit(a) for a in self._projection[1]])

    @property
    def explained_variance_ratio_(self) -> Vector:
        """Each direction's share of the variance between the classes."""
        ratios = self._projection[0]
        return [ratio / (sum(ratios) or 1.0) for ratio in ratios]


class QuadraticDiscriminantAnalysis(QuadraticDiscriminantSpec, Discriminant):
    """Eq. 11.13, Gaussian classes with a covariance each."""

    def _fit_classes(self, groups: list[Matrix]) -> None:
        self._means = [mean(group) for group in groups]
        pooled = pooled_covariance(groups)
        kept = self._useful_columns(groups, pooled, blame=0)
        self._whiteners = [self._whitener(groups, pooled, kept, k) for k in range(len(groups))]

    def _log_likelihoods(self, x: Vector) -> Vector:
        return [whitened_log_density(x, mu, A) for mu, A in zip(self._means, self._whiteners)]

    def _log_odds(self, row: Vector, scores: Vector) -> Vector:
        (z,) = self._features([row])
        densities = self._log_likelihoods(z)  # Added to a huge density, a prior would be rounded.
        return log_joint(self.priors_, [ln_p - max(densities) for ln_p in densities])
