"""What all models with a straight boundary share: a weighted sum, and a label from it (chapter 1).

The weights are one vector, w = (w₀, w₁, … w_d). The first is the intercept.
"""

from math import isfinite

from twinlearn.base import Classifier
from twinlearn.core.specs.linear import too_large
from twinlearn.core.types import Data, Matrix, Vector
from twinlearn.linalg import add_scaled, dot
from twinlearn.ties import first_best, level_with_best, settle

__all__ = ["net_input", "one_vs_rest", "unit_step"]


def net_input(x: Vector, w: Vector) -> float:
    """Eq. 1.1, the net input: z = w₀ + Σⱼ wⱼxⱼ.

    >>> net_input([2, 3], [1, 10, 100])
    321.0
    """
    return w[0] + dot(w[1:], x)


def unit_step(z: float) -> int:
    """Eq. 1.2, the unit step: +1 if z ≥ 0, and otherwise −1.

    >>> unit_step(-0.1), unit_step(0), unit_step(5)
    (-1, 1, 1)
    """
    return 1 if z >= 0 else -1


def magnitude(x: Vector, w: Vector) -> float:
    """Eq. 1.3, the scale of a net input: |w₀| + Σⱼ |wⱼxⱼ|.

    >>> magnitude([2, 3], [1, -10, 100])
    321.0
    """
    return abs(w[0]) + dot(map(abs, w[1:]), map(abs, x))


def one_vs_rest(y: list[int], k: int) -> list[int]:
    """Eq. 1.5, the targets for class k's own model: +1 for its rows, and −1 for the rest.

    >>> one_vs_rest([0, 1, 2, 1], 1)
    [-1, 1, -1, 1]
    """
    return [1 if label == k else -1 for label in y]


class LinearClassifier(Classifier):
    """Eq. 1.5, predicts the class with the highest net input, or by the sign of the only one."""

    def _keep(self, W: Matrix, origin: Vector | None = None) -> None:
        """Store rows of weights that apply to x − origin."""
        self._origin = origin or [0.0] * self.n_features_in_
        self._level = [w[0] for w in W]
        self.coef_ = [w[1:] for w in W]
        self.intercept_ = [w[0] - dot(w[1:], self._origin) for w in W]

    def _cut(self) -> float:
        """The net input from which the second of two classes is predicted."""
        return 0.0

    def _scores(self, X: Matrix) -> list[tuple[Vector, float]]:
        """Each row's net inputs, and their scale."""
        W = [[level, *w] for level, w in zip(self._level, self.coef_)]
        scores = []
        for i, row in enumerate(X):
            x = add_scaled(row, -1, self._origin)
            scales = [magnitude(x, w) for w in W]
            if not all(map(isfinite, scales)):
                raise too_large(i)
            z = [settle(net_input(x, w), s) for w, s in zip(W, scales)]
            scores.append((level_with_best(z, max(scales)), max(scales)))
        return scores

    def decision_function(self, X: Data) -> Vector | Matrix:
        """The net inputs: one a row for two classes, and otherwise one for each class."""
        Z = [z for z, _ in self._scores(self._query(X))]
        return [z[0] for z in Z] if len(self.classes_) == 2 else Z

    def _predict(self, X: Matrix) -> list[int]:
        cut = self._cut()
        if len(self.classes_) == 2:
            return [int(settle(z[0] - cut, scale) >= 0) for z, scale in self._scores(X)]
        return [first_best(z, scale) for z, scale in self._scores(X)]
