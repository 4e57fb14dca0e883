"""LDA and QDA as matrix products.

LDA scores a block with one product, and works out a tie's scale only for rows that are close
calls. With more columns than rows it solves an n × n system instead of a d × d one, by Woodbury's
identity. QDA factors all its covariances as one stack, and whitens a block for every class at once.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.estimator import derived
from twinlearn.core.specs.generative import (
    FLAT,
    HUGE_SCORE,
    DiscriminantSpec,
    LinearDiscriminantSpec,
    QuadraticDiscriminantSpec,
)
from twinlearn.core.types import TIE, Data
from twinlearn_fast.arrays import Floats, Ints, blocks, floats
from twinlearn_fast.bayes import most_probable
from twinlearn_fast.covariance import (
    full_rank_factor,
    independent_columns,
    invert_lower,
    restrict,
    shrink,
    shrinkage_target,
)
from twinlearn_fast.fisher import fisher_directions
from twinlearn_fast.gaussian import GaussianClassifier
from twinlearn_fast.ties import settle, sole_leaders
from twinlearn_fast.whitening import is_narrow, whitened_twice

__all__ = [
    "LinearDiscriminantAnalysis",
    "QuadraticDiscriminantAnalysis",
    "fisher_directions",
    "linear_discriminant",
    "quadratic_discriminant",
]

WOODBURY_SHRINKAGE = 1e-3  # The identity divides by γ, so it is exact enough only from here up.


def quadratic_discriminant(x: ArrayLike, mu: ArrayLike, S: ArrayLike, prior: float) -> Floats:
    """Eq. 11.13, QDA's score: δ = ln π − ½ ln |Σ| − ½ (x − μ)ᵀΣ⁻¹(x − μ)."""
    A = invert_lower(floats(np.linalg.cholesky(floats(S))))
    white = (floats(x) - floats(mu)) @ A.T
    return floats(np.log(prior) + np.log(A.diagonal()).sum() - (white * white).sum(axis=-1) / 2)


def linear_discriminant(x: ArrayLike, mu: ArrayLike, S: ArrayLike, prior: float) -> Floats:
    """Eq. 11.14, LDA's score: δ = ln π + xᵀΣ⁻¹μ − ½ μᵀΣ⁻¹μ."""
    w = np.linalg.solve(floats(S), floats(mu))
    return floats(np.log(prior) + (floats(x) - floats(mu) / 2) @ w)


class Discriminant(DiscriminantSpec, GaussianClassifier):
    """What LDA and QDA share: the choice of columns."""

    def _useful_columns(self, scatter: Floats, pooled: Floats, blame: int | None) -> Ints:
        """Alg. 11.1, the columns that add something to those before them."""
        varying, counts = np.flatnonzero(self._unit), self.class_count_
        if self.shrinkage:
            return varying
        n = int(counts.sum())
        kept = independent_columns(pooled, n - len(counts))
        if len(kept) < len(varying):
            total = (scatter + (counts * self._means.T) @ self._means) / (n - 1)
            if len(independent_columns(total, n - 1)) > len(kept):
                raise self._singular(blame)
        return kept

    def _sharpened(self, A: Floats, X: Floats, y: Ints, target: Floats, kept: Ints) -> Floats:
        """A better whitener than A for these rows' shrunk, pooled covariance."""
        parts = blocks(len(X), X.shape[1] // 8 + 1)
        R = ((self._z_scores(X[rows]) - self._means[y[rows]])[:, kept] for rows in parts)
        weight = (1 - self.shrinkage) / max(len(X) - len(np.unique(y)), 1)
        return whitened_twice(A, R, weight, self.shrinkage * target[kept])

    def decision_function(self, X: Data) -> Floats:
        """Each class's score, or with two classes the log-odds of the second."""
        self._check_fitted()
        if len(self._classes) == 2:
            first, second = self._gaps(X)
            return floats(second - first)
        return self._scores(self._query(X)).T


class LinearDiscriminantAnalysis(LinearDiscriminantSpec, Discriminant):
    """Eq. 11.14, Gaussian classes that share one covariance."""

    def _fit_classes(self, X: Floats, y: Ints) -> None:
        solve = self._wide_solver(X, y) or self._solver(X, y)

        def unmixed(M: Floats) -> Floats:
            W = solve(M)
            return settle(W, abs(W).max(axis=1, keepdims=True))

        self._means = M = settle(self._means, 1)
        self._weights = unmixed(M)
        if len(M) > 2 and np.einsum("kj,kj->k", M, self._weights).max() > HUGE_SCORE:
            self._contrasts = floats([unmixed(mu - M) for mu in M])

    def _solver(self, X: Floats, y: Ints) -> Callable[[Floats], Floats]:
        """The function from rows v to rows Σ⁻¹v."""
        scatter = self._measure(X, y, "pooled")
        pooled = scatter / max(len(X) - len(self.classes_), 1)
        kept = self._useful_columns(scatter, pooled, blame=None)
        target = shrinkage_target(pooled.diagonal())
        if self.shrinkage:
            pooled = shrink(pooled, target, self.shrinkage)
        L = full_rank_factor(restrict(pooled, kept))
        if L is None:
            raise self._singular()
        A = invert_lower(L)
        if is_narrow(A):
            A = self._sharpened(A, X, y, target, kept)

        def solve(M: Floats) -> Floats:
            W = np.zeros(M.shape)
            W[:, kept] = M[:, kept] @ A.T @ A
            return W

        return solve

    def _wide_solver(self, X: Floats, y: Ints) -> Callable[[Floats], Floats] | None:
        """The same for wide X, from (I + RᵀR)⁻¹ = I − Rᵀ(I + RRᵀ)⁻¹R in units where γD is I."""
        if X.shape[1] <= len(X) or self.shrinkage < WOODBURY_SHRINKAGE:
            return None
        divisor = max(len(X) - len(self.classes_), 1)
        target = shrinkage_target(self._measure(X, y, "diagonal").sum(axis=0) / divisor)
        if self.shrinkage * target.min() <= FLAT:  # A pivot could vanish.
            return None
        scale = 1 / np.sqrt(self.shrinkage * target)
        R = self._z_scores(X) - self._means[y]  # (n, d)
        R *= scale * np.sqrt((1 - self.shrinkage) / divisor)
        inner = R @ R.T + np.eye(len(R))
        return lambda M: floats(
            (M * scale - np.linalg.solve(inner, R @ (M * scale).T).T @ R) * scale
        )

    @derived
    def _lines(self) -> tuple[Floats, Floats]:
        """Each score's weights and intercept. Two classes have one line: their difference."""
        W = self._weights
        b = self._log_priors - (self._means * W).sum(axis=1, keepdims=True) / 2
        return (W[1:] - W[0], b[1:] - b[0]) if len(W) == 2 else (W, b)

    @derived
    def _folded(self) -> tuple[Floats, Floats]:
        """`_lines`, for u instead of z."""
        W, b = self._lines
        return W * self._frame.gain, b - (W @ self._frame.lag)[:, None]

    @derived
    def _scale_terms(self) -> tuple[Floats, float, float]:
        """The intercepts' share of a tie's scale, and a bound on it all: c₀ + c₁‖u × gain‖."""
        W, lag = self._weights, self._frame.lag
        fixed = abs((self._means * W).sum(axis=1)) / 2 - self._log_priors[:, 0]
        longest = float((W * W).sum(axis=1).max()) ** 0.5
        return fixed, float(fixed.max()) + longest * float(lag @ lag) ** 0.5, longest

    def _products(self, X: Floats, W: Floats, b: Floats) -> tuple[Floats, float]:
        """Wu + b for every row, and a bound on the length of any row's u × gain."""
        products, longest = np.empty((len(W), len(X))), 0.0
        for rows, U, length in self._blocks(X, X.shape[1]):
            np.matmul(W, U.T, out=products[:, rows])
            longest = max(longest, length)
        products += b
        return products, longest

    def _scores(self, X: Floats) -> Floats:
        scores = self._products(X, *self._folded)[0]
        return np.concatenate([np.zeros(scores.shape), scores]) if len(scores) == 1 else scores

    def _log_odds(self, X: Floats, scores: Floats) -> Floats:
        if not hasattr(self, "_contrasts"):
            return scores
        best, means = scores.argmax(axis=0), self._means
        r = self._z_scores(X) - means[best] - (means[:, None] - means[best]) / 2  # (K, n, d)
        return floats((self._contrasts[:, best] * r).sum(axis=2) + self._log_priors)

    def _predict(self, X: Floats) -> Ints:
        scores, length = self._products(X, *self._folded)
        fixed, c_0, c_1 = self._scale_terms
        reach = 2 * TIE * (c_0 + c_1 * length)  # No tie is wider than this.
        if len(scores) == 1:
            best, close = (scores[0] > 0).astype(np.intp), abs(scores[0]) <= reach
        else:
            best, close = sole_leaders(scores >= scores.max(axis=0) - reach)
        if close.any():
            Z, (W, b) = self._z_scores(X[close]), self._lines
            exact = Z @ W.T + b.T
            if len(W) == 1:
                exact = np.column_stack([np.zeros(len(Z)), exact])
            best[close] = most_probable(exact, (abs(Z) @ abs(self._weights).T + fixed).max(axis=1))
        return np.asarray(best)

    @derived
    def _projection(self) -> tuple[Floats, Floats]:
        return fisher_directions(self._means, self._weights, self.priors_)

    def transform(self, X: Data) -> Floats:
        """Eq. 11.15, the rows along the directions that part the classes best."""
        rows = self._query(X)
        A, centre = self._projection[1], self.priors_ @ self._means + self._frame.lag
        return self._products(rows, A * self._frame.gain, -(A @ centre)[:, None])[0].T

    def fit_transform(self, X: Data, y: Data) -> Floats:
        """Learn from X and y, then project X."""
        return self.fit(X, y).transform(X)

    @property
    def coef_(self) -> Floats:
        """The weights of `decision_function`, in the columns' own units."""
        return self._per_unit(self._lines[0])

    @property
    def intercept_(self) -> Floats:
        """The intercepts that go with `coef_`."""
        W, b = self._lines
        centre = self._per_unit(self._origin + self._offset)
        return settle(b[:, 0] - W @ centre, 1 + abs(W) @ abs(centre))

    @property
    def scalings_(self) -> Floats:
        """The directions of `transform` as columns, in the features' own units."""
        return self._per_unit(self._projection[1]).T

    @property
    def explained_variance_ratio_(self) -> Floats:
        """Each direction's share of the variance between the classes."""
        ratios = self._projection[0]
        return floats(ratios / (ratios.sum() or 1.0))


class QuadraticDiscriminantAnalysis(QuadraticDiscriminantSpec, Discriminant):
    """Eq. 11.13, Gaussian classes with a covariance each."""

    def _fit_classes(self, X: Floats, y: Ints) -> None:
        S, counts = self._measure(X, y, "each"), self.class_count_  # (K, d, d)
        scatter = S.sum(axis=0)
        pooled = scatter / max(len(X) - len(S), 1)
        kept = self._useful_columns(scatter, pooled, blame=0)
        S /= np.maximum(counts - 1, 1)[:, None, None]
        target = shrinkage_target(pooled.diagonal())
        if self.shrinkage:
            S = shrink(S, target, self.shrinkage)
        S = restrict(S, kept)
        too_few = (counts <= len(kept)) & (not self.shrinkage)
        L = None if too_few.any() else full_rank_factor(S)
        if L is None:
            faulty = (k for k in range(len(S)) if too_few[k] or full_rank_factor(S[k]) is None)
            raise self._singular(next(faulty))
        self._whiteners = A = invert_lower(L)
        for k in np.flatnonzero(is_narrow(A)):
            A[k] = self._sharpened(A[k], X[y == k], y[y == k], target, kept)
        if len(kept) < len(pooled):
            self._whiteners = np.zeros((len(S), *pooled.shape))
            self._whiteners[:, kept[:, None], kept] = A

    @derived
    def _folded(self) -> tuple[Floats, Floats, Floats]:
        """The whiteners for u as (Kd, d), the whitened means (Kd, 1), and the constants (K, 1)."""
        A, (_, gain, lag, _, _) = self._whiteners, self._frame
        diagonals = A.diagonal(0, 1, 2)
        log_roots = np.log(np.where(diagonals > 0, diagonals, 1.0)).sum(axis=1, keepdims=True)
        centres = (A @ (self._means + lag)[:, :, None]).reshape(-1, 1)
        return (A * gain).reshape(-1, len(gain)), centres, log_roots + self._log_priors

    def _scores(self, X: Floats) -> Floats:
        scores = self._exponents(X)
        scores += self._folded[2]
        return scores

    def _log_odds(self, X: Floats, scores: Floats) -> Floats:
        exponents = self._exponents(X)  # Added to a huge exponent, a prior would be rounded.
        return floats(exponents - exponents.max(axis=0) + self._folded[2])

    def _exponents(self, X: Floats) -> Floats:
        """−½ ‖Aₖ(z − μₖ)‖², as (K, n)."""
        A, centres, constants = self._folded
        scores = np.empty((len(constants), len(X)))
        for rows, U, _ in self._blocks(X, len(A)):
            white = A @ U.T
            white -= centres
            by_class = white.reshape(len(constants), X.shape[1], -1)
            np.einsum("kjn,kjn->kn", by_class, by_class, out=scores[:, rows])
        scores *= -0.5
        return scores
