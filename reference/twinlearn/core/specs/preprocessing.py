"""StandardScaler."""

from collections.abc import Mapping
from typing import ClassVar

from twinlearn.core.checks import check_flag
from twinlearn.core.estimator import Spec, parameters
from twinlearn.core.state import Field

WIDEST = 8e307  # With n values over 1/n of this from the first, a sum of them could overflow.


@parameters
class StandardScalerSpec(Spec):
    with_mean: bool = True
    with_std: bool = True

    _state: ClassVar[Mapping[str, Field]] = {
        "mean_": Field(float, "d"),
        "var_": Field(float, "d", infinite=True),
        "scale_": Field(float, "d"),
        "_origin": Field(float, "d"),
        "_offset": Field(float, "d"),
    }

    def _check_params(self) -> None:
        check_flag("with_mean", self.with_mean)
        check_flag("with_std", self.with_std)

    def _check_state(self) -> None:
        if min(vars(self)["scale_"]) <= 0:
            raise ValueError("scale_ is not positive")


def too_wide(j: int) -> ValueError:
    """The error for a column whose spread is itself beyond floating point."""
    return ValueError(f"Column {j} of X spans too wide a range to add up: divide it by a constant.")
