"""Linear and quadratic discriminant analysis (chapter 11).

Each class is a Gaussian whose features may be correlated. QDA gives each class its own covariance.
LDA gives them all the same one, so the squares cancel and the boundaries are flat.
"""

from math import log, sqrt

from twinlearn.bayes import most_probable
from twinlearn.core.estimator import derived
from twinlearn.core.specs.generative import (
    EIGEN_NOISE,
    FLAT,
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
from twinlearn.eigen import eigenpairs
from twinlearn.gaussian import GaussianClassifier
from twinlearn.linalg import (
    add_scaled,
    back_substitute,
    cholesky,
    dot,
    forward_substitute,
    identity,
    solve,
    transpose,
    weighted_sum,
)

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


def whitener(S: Matrix) -> Matrix:
    """Eq. 11.13, A = L⁻¹ where LLᵀ = Σ, so that A(x − μ) has no correlations and variance 1."""
    L = cholesky(S)
    return transpose([forward_substitute(L, column) for column in identity(len(S))])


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


def fisher_directions(means: Matrix, weights: Matrix, priors: Vector) -> tuple[Vector, Matrix]:
    """Eq. 11.15, the ratios λ and directions a with Ba = λΣa, given each μₖ and Σ⁻¹μₖ.

    There are min(K − 1, d). Where the means leave no more directions, λ and a are 0.

    >>> ratios, directions = fisher_directions([[-4], [4]], [[-1], [1]], [0.5, 0.5])  # Σ = 4.
    >>> round(ratios[0], 9), round(directions[0][0], 9)
    (4.0, 0.5)
    """
    M, W = spread(means, priors), spread(weights, priors)
    # B = MᵀM, so the d × d problem has the same λ as this K × K one, and a = −Wᵀv / √λ.
    _, vectors = eigenpairs([[dot(m, w) for w in W] for m in M])
    # λ = (Mᵀv)ᵀ(Wᵀv). Found this way, a small λ is not lost in the rounding of a large one.
    values = [dot(weighted_sum(v, M), weighted_sum(v, W)) for v in vectors]
    least = max(EIGEN_NOISE * values[0], FLAT)
    ratios = [value if value > least else 0.0 for value in values[: min(len(M) - 1, len(M[0]))]]
    # The minus sign puts the first class on the left.
    scales = [-1 / sqrt(ratio) if ratio else 0.0 for ratio in ratios]
    return ratios, [[c * a for a in weighted_sum(v, W)] for c, v in zip(scales, vectors)]


def spread(rows: Matrix, priors: Vector) -> Matrix:
    """Eq. 11.15, each class's row measured from their centre and weighted: √πₖ (μₖ − μ)."""
    centre = weighted_sum(priors, rows)
    return [[sqrt(p) * (a - c) for a, c in zip(row, centre)] for row, p in zip(rows, priors)]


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

    def _usable(self, S: Matrix, pooled: Matrix, kept: list[int], k: int | None) -> Matrix:
        """The kept columns' shrunk covariance, for class k or for all, if it has an inverse."""
        S = restrict(shrink(S, shrinkage_target(pooled), self.shrinkage), kept)
        most = len(kept) if self.shrinkage or k is None else self.class_count_[k] - 1
        if len(independent_columns(S, most)) < len(kept):
            raise self._singular(k)
        return S

    def decision_function(self, X: Data) -> Vector | Matrix:
        """Each class's score, or with two classes the log-odds of the second."""
        scores = self._all_scores(X)
        return [second - first for first, second in scores] if len(self.classes_) == 2 else scores


class LinearDiscriminantAnalysis(LinearDiscriminantSpec, Discriminant):
    """Eq. 11.14, Gaussian classes that share one covariance.

    >>> model = LinearDiscriminantAnalysis().fit([[0], [2], [4], [6]], [0, 0, 1, 1])
    >>> round(model.decision_function([[4]])[0], 9)
    2.0
    """

    def _fit_classes(self, groups: list[Matrix]) -> None:
        self._means = [mean(group) for group in groups]
        pooled = pooled_covariance(groups)
        kept = self._useful_columns(groups, pooled, blame=None)
        L = cholesky(self._usable(pooled, pooled, kept, None))
        self._weights = [
            restore(back_substitute(L, forward_substitute(L, [mu[j] for j in kept])), kept, len(mu))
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

    def _log_likelihoods(self, x: Vector) -> Vector:
        return [dot(x, w) - dot(mu, w) / 2 for w, mu in zip(self._weights, self._means)]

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
        return [b - dot(w, centre) for w, b in self._lines]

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
        pooled, d = pooled_covariance(groups), self.n_features_in_
        kept = self._useful_columns(groups, pooled, blame=0)
        self._whiteners: list[Matrix] = []
        for k, group in enumerate(groups):
            rows = dict(zip(kept, whitener(self._usable(covariance(group), pooled, kept, k))))
            self._whiteners.append([restore(rows.get(j, []), kept, d) for j in range(d)])

    def _log_likelihoods(self, x: Vector) -> Vector:
        return [whitened_log_density(x, mu, A) for mu, A in zip(self._means, self._whiteners)]
