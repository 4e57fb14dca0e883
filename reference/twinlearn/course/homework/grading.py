"""From what a student's functions gave to a verdict on each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from inspect import signature
from typing import Any, Literal

from twinlearn.course.explain.working import citation
from twinlearn.course.homework.exercise import Case, Exercise, Mistake
from twinlearn.course.homework.mistakes import FLIPPED_SIGN, OVERFLOW
from twinlearn.course.homework.running import Outcome, Run

RELATIVE, ABSOLUTE = 1e-7, 1e-9  # Room for any order of arithmetic, and none for rounding by hand.


@dataclass(frozen=True)
class Verdict:
    """How one function did. Only a failure fills the fields after `status`."""

    function: str
    equation: str
    status: Literal["pass", "fail", "not attempted"]
    input: dict[str, Any] | None = None
    expected: Any = None
    actual: Any = None
    error: str | None = None
    mistake: str | None = None
    advice: str | None = None


def grade(exercise: Exercise, cases: list[Case], run: Run) -> Verdict:
    """The verdict on one function. It passes if it is always right on lists, or on arrays."""
    name, equation = exercise.name, citation(exercise.function)
    attempts = [attempt for attempt in run.attempts.get(name, []) if attempt]
    if not attempts or all(outcome.blank for outcome in attempts[0]):
        error = run.broken.get(name)
        return Verdict(name, equation, "fail" if error else "not attempted", error=error)
    expected = [exercise.function(*case.args) for case in cases]
    marks = [
        [is_right(exercise, *row) for row in zip(attempt, cases, expected)] for attempt in attempts
    ]
    if any(all(right) for right in marks if len(right) == len(cases)):
        return Verdict(name, equation, "pass")
    # Report the kind of argument that the function was written for: the one that suits it best.
    outcomes, right = max(
        ((outcomes, right) for outcomes, right in zip(attempts, marks) if not all(right)),
        key=lambda pair: (sum(pair[1]), sum(outcome.error is None for outcome in pair[0])),
        default=([Outcome(error="did not finish")], [False]),
    )
    i = right.index(False)
    mistake = diagnose(exercise, cases, outcomes, i)
    return Verdict(
        name,
        equation,
        "fail",
        input=dict(zip(signature(exercise.function).parameters, cases[i].args)),
        expected=expected[i],
        actual=outcomes[i].value,
        error=outcomes[i].error,
        mistake=mistake.name if mistake else None,
        advice=mistake.advice if mistake else None,
    )


def is_right(exercise: Exercise, outcome: Outcome, case: Case, expected: object) -> bool:
    """Whether an outcome is the reference's answer, or one that ties with it."""
    if outcome.error is not None:
        return False
    if close(outcome.value, expected):
        return True
    allows = exercise.allows
    return bool(
        allows and same_shape(outcome.value, expected) and allows(outcome.value, *case.args)
    )


def close(actual: object, expected: object) -> bool:
    """Whether two nests of numbers agree but for rounding."""
    if isinstance(actual, (list, tuple)) and isinstance(expected, (list, tuple)):
        return len(actual) == len(expected) and all(map(close, actual, expected))
    if isinstance(actual, (int, float)) and isinstance(expected, (int, float)):
        if math.isnan(expected):
            return math.isnan(actual)
        return math.isclose(actual, expected, rel_tol=RELATIVE, abs_tol=ABSOLUTE)
    return actual == expected


def same_shape(actual: object, expected: object) -> bool:
    """Whether an answer has a finite number wherever the reference's has a number."""
    if isinstance(actual, list) and isinstance(expected, (list, tuple)):
        return len(actual) == len(expected) and all(map(same_shape, actual, expected))
    return (
        isinstance(actual, (int, float))
        and isinstance(expected, (int, float))
        and math.isfinite(actual)
    )


def diagnose(
    exercise: Exercise, cases: list[Case], outcomes: Sequence[Outcome], first_wrong: int
) -> Mistake | None:
    """The mistake that accounts for every ordinary answer, if there is one."""
    if cases[first_wrong].extreme:
        return OVERFLOW
    ordinary = [(case, outcome) for case, outcome in zip(cases, outcomes) if not case.extreme]
    for mistake in (*exercise.mistakes, FLIPPED_SIGN):
        fits = [explains(mistake, exercise, case, outcome) for case, outcome in ordinary]
        if True in fits and False not in fits:
            return mistake
    return None


def explains(mistake: Mistake, exercise: Exercise, case: Case, outcome: Outcome) -> bool | None:
    """Whether the mistake gives this outcome, or None if on this input it gives no number."""
    try:
        wrong = mistake.imitate(exercise.function, *case.args)
    except (ArithmeticError, ValueError):
        return None
    return outcome.error is None and close(outcome.value, wrong)
