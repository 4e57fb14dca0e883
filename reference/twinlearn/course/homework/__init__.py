"""Exercise files, and a checker that treats a student's file as a third twin."""

import tokenize
from pathlib import Path

from twinlearn.core.checks import check_choice, check_number
from twinlearn.core.files import PathLike
from twinlearn.course.homework import (
    linear_exercises,
    margin_exercises,
    probability_exercises,
    voting_exercises,
)
from twinlearn.course.homework.grading import Verdict, grade
from twinlearn.course.homework.report import Report
from twinlearn.course.homework.running import run_file
from twinlearn.course.homework.sheet import TOPIC_LINE, exercise_file

__all__ = ["HOMEWORKS", "TIME_LIMIT", "Report", "Unmarkable", "Verdict", "check", "sheet", "write"]

HOMEWORKS = {
    **linear_exercises.HOMEWORKS,
    **margin_exercises.HOMEWORKS,
    **voting_exercises.HOMEWORKS,
    **probability_exercises.HOMEWORKS,
}
TIME_LIMIT = 5.0  # Seconds of processor time for each function, over all its inputs.


class Unmarkable(ValueError):
    """A file that cannot be read, or does not say which homework it answers."""


def sheet(topic: str) -> str:
    """The source of a topic's exercise file."""
    check_choice("topic", topic, HOMEWORKS)
    return exercise_file(topic, HOMEWORKS[topic])


def write(topic: str, path: PathLike) -> None:
    """Write a topic's exercise file, unless something is there already."""
    source = sheet(topic)
    try:
        with Path(path).open("x", encoding="utf-8") as file:
            file.write(source)
    except FileExistsError:
        raise ValueError(f"{path} exists, and may hold answers: choose another name.") from None
    except OSError as error:
        raise ValueError(f"Cannot write {path}: {error.strerror}.") from None


def check(
    path: PathLike,
    topic: str | None = None,
    *,
    time_limit: float = TIME_LIMIT,
    seed: int = 0,
    allow_twinlearn: bool = False,
) -> Report:
    """Run a file's code, and compare each of its functions with the reference. Not a sandbox."""
    check_number("The time limit", time_limit, above=0)
    try:
        with tokenize.open(path) as file:
            source = file.read()
    except OSError as error:
        raise Unmarkable(f"Cannot read {path}: {error.strerror}.") from None
    except (SyntaxError, UnicodeError):
        raise Unmarkable(f"Cannot read {path} as Python source: save it as UTF-8.") from None
    if topic is None:
        named = TOPIC_LINE.search(source)
        if not named or named[1] not in HOMEWORKS:
            raise Unmarkable(
                f'{path} has no line HOMEWORK = "TOPIC": pass --topic, with one of '
                f"{', '.join(HOMEWORKS)}."
            )
        topic = named[1]
    check_choice("topic", topic, HOMEWORKS)
    exercises = HOMEWORKS[topic].exercises
    cases = {exercise.name: exercise.cases(seed) for exercise in exercises}
    inputs = {name: [case.args for case in cases[name]] for name in cases}
    run = run_file(source, inputs, time_limit, allow_twinlearn)
    verdicts = [grade(exercise, cases[exercise.name], run) for exercise in exercises]
    return Report(str(path), topic, verdicts, run.problems)
