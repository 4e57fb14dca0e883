"""The checks and the record of the test that compares two models."""

from typing import NamedTuple

from twinlearn.core.checks import check_number
from twinlearn.core.inputs import check_same_length


class TTest(NamedTuple):
    """The statistic, positive if the first model scored higher, and its two-sided p-value."""

    t: float
    p: float


def check_paired(n_a: int, n_b: int, test_share: float) -> None:
    """Require a pair of scores from each of two or more splits."""
    check_same_length(scores_a=n_a, scores_b=n_b)
    if n_a < 2:
        raise ValueError(f"The test needs scores from at least 2 splits; got {n_a}.")
    check_number("test_share", test_share, above=0, below=1)
