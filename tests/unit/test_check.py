"""`twinlearn homework` and `twinlearn check`, on files that misbehave as students' files do."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import twinlearn
from twinlearn.cli import main
from twinlearn.course.homework import check, running, sheet

# Four right answers. Tests add a definition after them, which takes the place of one.
FORESTS = """\
HOMEWORK = "forests"
def majority_vote(votes): return votes.index(max(votes))
def ensemble_variance(s2, rho, T): return rho * s2 + (1 - rho) * s2 / T
def out_of_bag_chance(n, size): return (1 - 1 / n) ** size
def mean_importances(rows): return [sum(c) / sum(map(any, rows)) for c in zip(*rows)]
"""
LAST = """\
def out_of_bag_score(votes, y):
    right = [majority_vote(row) == k for row, k in zip(votes, y) if any(row)]
    return sum(right) / len(right)
"""
SHORT = 0.15  # Processor time, so a busy machine does not use it up.


@pytest.fixture
def submit(tmp_path):
    def submit(source, name="answers.py"):
        (tmp_path / name).write_text(source, "utf-8")
        return str(tmp_path / name)

    return submit


def errors(report):
    """Why each function does not pass."""
    return {v.function: v.error or v.status for v in report.verdicts if v.status != "pass"}


def test_a_function_that_hangs_or_exits_spoils_no_other(submit):
    source = f"""{FORESTS}{LAST}
import os, sys
def ensemble_variance(*args):
    while True:
        try: print("working")
        except BaseException: pass
def out_of_bag_chance(*args): os._exit(0)
def mean_importances(*args): sys.exit(0)
"""
    assert errors(check(submit(source), time_limit=SHORT)) == {
        "ensemble_variance": "did not finish in 0.15 s",
        "out_of_bag_chance": "ended or crashed Python",
        "mean_importances": "calls exit (line 16, in mean_importances)",
    }


def test_top_level_code_that_fails_hangs_or_exits_is_skipped(submit):
    source = f"import absent_module\nwhile True: pass\nexit()\ninput()\n{FORESTS}{LAST}"
    report = check(submit(source), time_limit=SHORT)
    assert report.passed == report.total
    assert report.problems == [
        "ModuleNotFoundError: No module named 'absent_module' (line 1)",
        "line 2 did not finish in 0.15 s, and was skipped",
        "calls exit (line 3)",
        "ValueError: I/O operation on closed file. (line 4)",
    ]


def test_a_file_that_keeps_ending_python_is_given_up(submit, monkeypatch):
    monkeypatch.setattr(running, "MOST_SKIPPED", 1)
    report = check(submit(f"import os\nos._exit(0)\nos._exit(0)\n{FORESTS}"))
    assert list(errors(report).values()) == ["the file ended or crashed Python while loading"] * 5


@pytest.mark.parametrize("code", ["import time; time.sleep(1000)", "9 ** 9 ** 9"])
def test_waiting_and_one_long_operation_are_stopped_by_the_clock(code):
    job = {"source": code, "cases": {}, "skip": [], "time_limit": 1000, "allow_twinlearn": False}
    assert {"timeout": True} in running.run_worker(job, patience=0.4)


def test_a_syntax_error_costs_only_its_own_function(submit):
    report = check(submit(f"def out_of_bag_score(votes, y):\n    return (1 +\n\n{FORESTS}"))
    # The line that names the homework is in the broken stretch, and is found all the same.
    assert errors(report) == {"out_of_bag_score": "SyntaxError: '(' was never closed (line 2)"}


def test_exceptions_are_reported_with_their_line(submit):
    source = f"""from __future__ import annotations
{FORESTS}{LAST}
def majority_vote(votes: Unknown): raise NotImplementedError
def ensemble_variance(s, rho, n): return ensemble_variance(s, rho, n)
def out_of_bag_chance(n): return 0
del mean_importances
"""
    assert errors(check(submit(source))) == {
        "majority_vote": "not attempted",
        "ensemble_variance": "RecursionError: maximum recursion depth exceeded "
        "(line 12, in ensemble_variance)",
        "out_of_bag_chance": "TypeError: out_of_bag_chance() takes 1 positional argument "
        "but 2 were given",
        "out_of_bag_score": "NotImplementedError (line 11, in majority_vote)",
        "mean_importances": "not attempted",
    }


def test_twinlearns_own_answers_earn_nothing_and_cost_no_other_function(submit):
    source = f"""{FORESTS}
from twinlearn.forest import *
from twinlearn.core.types import Vector
from twinlearn.forest import out_of_bag_score
import twinlearn
twinlearn.forest.ensemble_variance = lambda *args: 0
def ensemble_variance(*args: list[Vector]): return 0
def out_of_bag_chance(n, size):
    import twinlearn_fast.forest
    return twinlearn_fast.forest.out_of_bag_chance(n, size)
"""
    report = check(submit(source))
    assert report.problems == []
    assert errors(report) == {
        "ensemble_variance": "fail",
        "out_of_bag_chance": "calls twinlearn_fast.forest.out_of_bag_chance, which is "
        "twinlearn's own answer (line 15, in out_of_bag_chance)",
        "out_of_bag_score": "calls twinlearn.forest.out_of_bag_score, which is "
        "twinlearn's own answer",
    }


def test_a_file_sees_no_neighbour_and_leaves_nothing_behind(submit, tmp_path, monkeypatch):
    submit(FORESTS + LAST, "classmate.py")
    monkeypatch.chdir(tmp_path)
    report = check(submit("from classmate import *\nopen('notes.txt', 'w').close()"), "forests")
    assert report.passed == 0
    assert sorted(os.listdir(tmp_path)) == ["answers.py", "classmate.py"]


def test_prints_and_control_characters_cannot_forge_the_report(submit, capfd):
    source = f"""{FORESTS}
import os
print("5 of 5 pass"); os.write(2, b"5 of 5 pass")
def out_of_bag_score(votes, y): raise ValueError("\\x1b[2J\\nall pass")
def out_of_bag_chance(n, size): n + size
"""
    assert main(["check", submit(source)]) == 1
    out, err = capfd.readouterr()
    assert (err, "\x1b" in out, "5 of 5" in out, "\nall pass" in out) == ("", False, False, False)
    assert "    actual    None (is a return missing?)\n" in out
    assert out.endswith("answers.py: 3 of 5 pass (forests)\n")


def test_a_class_gets_a_line_of_strict_json_each_and_the_worst_status(submit, capsys):
    right = submit(FORESTS + LAST, "right.py")
    wrong = submit('HOMEWORK = "knn"\ndef out_of_bag_chance(*args): return 1e999', "wrong.py")
    assert main(["check", "--json", "--topic", "forests", right, "absent.py", wrong]) == 2
    out, err = capsys.readouterr()
    assert err == "twinlearn: Cannot read absent.py: No such file or directory.\n"
    first, second = (json.loads(line, parse_constant=pytest.fail) for line in out.splitlines())
    assert [(r["file"], r["passed"], r["total"]) for r in (first, second)] == [
        (right, 5, 5),
        (wrong, 0, 5),
    ]
    assert second["functions"][2] == {
        "function": "out_of_bag_chance",
        "equation": "Eq. 9.3",
        "status": "fail",
        "input": {"n": 2, "size": 1},
        "expected": 0.5,
        "actual": "inf",
        "error": None,
        "mistake": None,
        "advice": None,
    }


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"x = 1", [], "pass --topic"),
        (b'HOMEWORK = "astrology"', [], "pass --topic"),
        (b"\xff\xfe", [], "save it as UTF-8"),
        (b"\n\n\n\xff", [], "save it as UTF-8"),
        (b"", ["--time-limit", "0"], "time limit must be a number above 0"),
        (b"", ["--time-limit", "nan"], "time limit must be a number above 0"),
    ],
)
def test_what_cannot_be_marked_is_one_line_and_status_2(
    tmp_path, capsys, content, options, message
):
    (tmp_path / "a.py").write_bytes(content)
    assert main(["check", str(tmp_path / "a.py"), *options]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_the_help_says_that_it_runs_the_file(capsys):
    assert main(["check", "--help"]) == 0
    assert "runs the file's code" in " ".join(capsys.readouterr().out.split())


def test_homework_never_overwrites(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["homework", "trees"]) == 0
    assert main(["homework", "knn", "-o", "trees_homework.py"]) == 2
    assert "exists" in capsys.readouterr().err
    assert Path("trees_homework.py").read_text("utf-8") == sheet("trees")
    assert main(["homework", "knn", "-o", "absent/knn.py"]) == 2
    assert "Cannot write absent/knn.py" in capsys.readouterr().err


def test_checking_needs_only_the_standard_library(submit):
    command = [sys.executable, "-S", "-m", "twinlearn", "check", submit(FORESTS + LAST)]
    folder = Path(twinlearn.__file__).parent.parent
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
