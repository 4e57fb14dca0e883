"""KNeighborsClassifier."""

from collections.abc import Mapping
from typing import ClassVar

from twinlearn.core.checks import check_choice, check_flag, check_number, check_whole
from twinlearn.core.estimator import Spec, parameters
from twinlearn.core.state import Field


@parameters
class KNeighborsSpec(Spec):
    n_neighbors: int = 5
    p: float = 2
    weights: str = "uniform"

    _state: ClassVar[Mapping[str, Field]] = {"_X": Field(float, "nd"), "_y": Field(int, "n")}

    @property
    def n_samples_fit_(self) -> int:
        """The number of training rows."""
        self._check_fitted()
        return len(vars(self)["_y"])

    def _check_params(self) -> None:
        check_whole("n_neighbors", self.n_neighbors, at_least=1)
        check_power(self.p)
        check_choice("weights", self.weights, ("uniform", "distance"))

    def _check_state(self) -> None:
        if set(vars(self)["_y"]) != set(range(len(self._classes))):
            raise ValueError("the training labels do not match the classes")
        self._count()

    def _count(self, n_neighbors: int | None = None, *, own_rows: bool = False) -> int:
        """How many neighbours to find. `set_params` may have run since `fit`, so check again."""
        self._check_params()
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        check_count(k, self.n_samples_fit_ - own_rows)
        return int(k)

    def _request(self, n_neighbors: int | None, return_distance: bool, own_rows: bool) -> int:
        """Check the arguments of `kneighbors`, and say how many neighbours they ask for."""
        check_flag("return_distance", return_distance)
        return self._count(n_neighbors, own_rows=own_rows)


def check_power(p: float) -> None:
    """Require a p for which the Minkowski formula is a distance."""
    check_number("p", p, at_least=1, infinite=True)


def check_count(k: int, n: int) -> None:
    """Require a number of neighbours that n rows can supply."""
    check_whole("n_neighbors", k, at_least=1)
    if k > n:
        raise ValueError(
            f"n_neighbors is {k}, but there are only {n} rows to choose from: "
            f"set n_neighbors to {n} or less, or fit on more rows."
        )


def too_far(i: int) -> ValueError:
    """The error for a distance that is itself beyond floating point."""
    return ValueError(
        f"Row {i} of X is too far from its neighbours for a float to hold the distance: "
        "divide the features by a constant."
    )
