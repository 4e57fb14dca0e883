"""The exercise files, and the verdicts on right and wrong answers."""

import doctest
import inspect

import pytest

from tests.unit import solutions
from twinlearn.course.book import chapters
from twinlearn.course.homework import HOMEWORKS, check, sheet, write
from twinlearn.course.homework.grading import explains, grade
from twinlearn.course.homework.running import Outcome, Run, run_file

EXERCISES = {
    f"{topic} {exercise.name}": exercise
    for topic, homework in HOMEWORKS.items()
    for exercise in homework.exercises
}
CASES = {key: exercise.cases() for key, exercise in EXERCISES.items()}


def mark(helpers, answers):
    """The verdict on each (exercise, code), all from one subprocess."""
    source = helpers + "".join(f"answer_{i} = {code}\n" for i, (_, code) in enumerate(answers))
    inputs = {f"answer_{i}": [c.args for c in CASES[key]] for i, (key, _) in enumerate(answers)}
    run = run_file(source, inputs, time_limit=30, allow_twinlearn=False)
    assert run.problems == []
    return {
        (key, code): grade(EXERCISES[key], CASES[key], Run({EXERCISES[key].name: attempts}))
        for (key, code), attempts in zip(answers, run.attempts.values(), strict=True)
    }


@pytest.fixture(scope="module")
def verdicts():
    plain = solutions.CORRECT + [(key, code) for key, _, code in solutions.WRONG]
    arrays = solutions.CORRECT_IN_NUMPY + [(key, code) for key, _, code in solutions.WRONG_IN_NUMPY]
    return mark(solutions.HELPERS, plain) | mark(solutions.NUMPY_HELPERS, arrays)


@pytest.mark.parametrize(("key", "mistake", "code"), solutions.WRONG + solutions.WRONG_IN_NUMPY)
def test_a_wrong_answer_is_caught_and_its_mistake_named(verdicts, key, mistake, code):
    verdict = verdicts[key, code]
    assert (verdict.status, verdict.mistake) == ("fail", mistake)
    assert not (verdict.error or "").startswith(("NameError", "TypeError"))


@pytest.mark.parametrize(("key", "code"), solutions.CORRECT + solutions.CORRECT_IN_NUMPY)
def test_a_right_answer_is_accepted_however_it_is_written(verdicts, key, code):
    assert verdicts[key, code].status == "pass"


def test_a_failure_gives_the_smallest_input_and_both_values(verdicts):
    verdict = verdicts["trees entropy", "lambda c: I(c, 'entropy', log)"]
    assert (verdict.equation, verdict.input) == ("Eq. 8.3", {"counts": [1, 1]})
    assert (verdict.expected, verdict.actual) == (1, pytest.approx(0.693147))
    # A mean is right on one row, so the smallest input that shows it has two.
    verdict = verdicts["logistic cost", "lambda X, y, w: J(X, y, w) / len(y)"]
    assert [len(x) for x in verdict.input["X"]] == [1, 1]


def test_every_chapter_has_a_homework():
    numbers = [int(chapter.title.split(".")[0]) for chapter in chapters()]
    assert [homework.chapter for homework in HOMEWORKS.values()] == numbers


@pytest.mark.parametrize("topic", HOMEWORKS)
def test_an_untouched_file_passes_nothing_and_the_reference_passes_everything(topic, tmp_path):
    path = tmp_path / "homework.py"
    write(topic, path)
    report = check(path)
    assert ({v.status for v in report.verdicts}, report.problems) == ({"not attempted"}, [])
    exercises = HOMEWORKS[topic].exercises
    with path.open("a", encoding="utf-8") as file:
        file.writelines(f"from {e.function.__module__} import {e.name}\n" for e in exercises)
    report = check(path, allow_twinlearn=True, seed=1)
    assert [v.status for v in report.verdicts] == ["pass"] * len(exercises)


@pytest.mark.parametrize("topic", HOMEWORKS)
def test_a_file_has_the_signatures_citations_and_working_examples(topic):
    names = {"__name__": __name__}
    exec(sheet(topic), names)
    exercises = HOMEWORKS[topic].exercises
    answers = names | {exercise.name: exercise.function for exercise in exercises}
    for exercise in exercises:
        stub, real = names[exercise.name], exercise.function
        assert stub.__doc__.splitlines()[0] == real.__doc__.splitlines()[0]
        ours, theirs = (list(inspect.signature(f).parameters) for f in (stub, real))
        assert ours == theirs[: len(ours)]
        assert {len(case.args) for case in CASES[f"{topic} {exercise.name}"]} == {len(ours)}
        examples = doctest.DocTestParser().get_doctest(stub.__doc__, answers, topic, None, 0)
        assert doctest.DocTestRunner().run(examples).failed == 0
        assert len(examples.examples) == real.__doc__.count(">>>")


@pytest.mark.parametrize("key", [key for key, exercise in EXERCISES.items() if exercise.mistakes])
def test_the_inputs_tell_each_listed_mistake_from_the_answer(key):
    exercise = EXERCISES[key]
    right = [(c, Outcome(exercise.function(*c.args))) for c in CASES[key] if not c.extreme]
    for mistake in exercise.mistakes:
        assert any(explains(mistake, exercise, *pair) is False for pair in right), mistake.name


def test_inputs_repeat_for_a_seed_and_differ_between_seeds():
    exercise = EXERCISES["logistic cost"]
    assert exercise.cases(0) == exercise.cases(0) != exercise.cases(1)
