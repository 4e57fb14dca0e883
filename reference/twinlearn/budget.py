"""From the notes' budget to the penalty C that gives the same machine (chapter 6).

The total slack falls continuously as C grows, so the matching C is the root of a monotone function.
"""

from collections.abc import Callable
from math import exp, log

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

    >>> round(matching_penalty(lambda C: 4 / (1 + C), budget=1, most=4, reach=1, tol=1e-9), 6)
    3.0
    """
    usable, close = budget < most, tol * max(1.0, budget)
    known: dict[bool, tuple[float, float]] = {}  # (log C, excess), over the budget and under it.
    log_C, was_over = -log(reach), None
    for _ in range(MOST_TRIALS):
        C = exp(log_C)
        excess = slack_at(C) - budget
        if usable and abs(excess) <= close:
            break
        over = excess > 0 or not usable  # The error for too large a budget needs the least slack.
        known[over] = log_C, excess
        if len(known) == 1:  # Step 1: no two fits bracket the budget yet.
            if C * (finest or reach) > LARGEST_C / 2:
                raise unusable_budget(budget, budget + excess, most)
            log_C += log(10) if over else -log(10)
        else:  # Step 2: go to where the line between the bracket's ends has no excess.
            log_C_far, excess_far = known[not over]
            if over == was_over:  # Halve the end that has not moved, or it would never move.
                excess_far /= 2
                known[not over] = log_C_far, excess_far
            log_C += (log_C_far - log_C) * excess / (excess - excess_far)
        was_over = over
    return C
