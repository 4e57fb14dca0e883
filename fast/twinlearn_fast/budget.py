"""From the notes' budget to the penalty C that gives the same machine.

Every trial is a whole fit, so there is nothing to vectorise. As in the reference, the search
brackets log C by factors of ten and then closes in by false position.
"""

import math
from collections.abc import Callable

from twinlearn.core.specs.svm import LARGEST_C, unusable_budget

MOST_TRIALS = 100


def matching_penalty(
    slack_at: Callable[[float], float],
    budget: float,
    most: int,
    reach: float,
    tol: float,
    finest: float | None = None,
) -> float:
    """Alg. 6.3, the C whose total slack is the budget. It is the last C given to `slack_at`.

    `most` is the slack of w = 0, `reach` is R², and `finest` is the least scale, squared.
    """
    close, C = tol * max(1.0, budget), 1 / reach
    excess = slack_at(C) - budget
    factor = 10.0 if excess > 0 or budget >= most else 0.1
    for _ in range(MOST_TRIALS):
        if budget < most and abs(excess) <= close:
            return C
        if C * (finest or reach) > LARGEST_C / 2:
            raise unusable_budget(budget, budget + excess, most)
        far, far_excess = C, excess
        C *= factor
        excess = slack_at(C) - budget
        if budget < most and excess * far_excess < 0:
            break
    for _ in range(MOST_TRIALS):
        if abs(excess) <= close or excess == far_excess:
            break
        near, near_excess = C, excess
        C *= math.pow(far / C, excess / (excess - far_excess))
        excess = slack_at(C) - budget
        if excess * near_excess < 0:
            far, far_excess = near, near_excess
        else:
            far_excess /= 2  # Or the far end would never move.
    return C
