"""What the three Gaussian models share (chapter 11).

Their predictions do not depend on a column's origin or units, so they work on z-scores. Every
floor and rank test is then relative to its own column.
"""

from twinlearn.bayes import BayesClassifier
from twinlearn.core.specs.generative import FARTHEST, GaussianSpec
from twinlearn.core.types import Matrix
from twinlearn.preprocessing import moments
from twinlearn.ties import settle


class GaussianClassifier(GaussianSpec, BayesClassifier):
    """Eq. 3.5, a model that sees z-scores, with 0 for any value in a constant column."""

    _means: Matrix

    def _learn_features(self, X: Matrix) -> None:
        self._origin, self._offset, self._unit = moments(X)

    def _features(self, X: Matrix) -> Matrix:
        frame = list(zip(self._origin, self._offset, self._unit))
        Z = [[(x_j - a - b) / s if s else 0.0 for x_j, (a, b, s) in zip(x, frame)] for x in X]
        for i, z in enumerate(Z):
            for j, z_j in enumerate(z):
                if abs(z_j) > FARTHEST:
                    raise self._too_far(i, j)
        return Z

    @property
    def means_(self) -> Matrix:
        """Each class's mean, in the columns' own units."""
        frame = list(zip(self._origin, self._offset, self._unit))
        return [
            [settle(a + (b + m * s), scale=s) for m, (a, b, s) in zip(mean, frame)]
            for mean in self._means
        ]
