"""The command line: what it prints, what it writes and how it ends."""

import base64
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import twinlearn
import twinlearn_fast
from twinlearn.cli import COMMANDS, main, printing
from twinlearn.core import twins
from twinlearn.tables.models import RECIPES

HOSTILE = "<script>$é^$</script>"
DATA = f"x,{HOSTILE},y\n" + "".join(
    f"{i * 7 % 23 / 4},{'pq'[i % 2]},{HOSTILE if i * 7 % 23 + i % 5 * 3 > 17 else 'no'}\n"
    for i in range(40)
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text(DATA, encoding="utf-8")


@pytest.fixture
def run(capsys):
    def run(command, status=0):
        found = main(command.split())
        out, err = capsys.readouterr()
        assert found == status, err
        return out, err

    return run


def python(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.run([sys.executable, *arguments], **options)


def test_help_lists_every_command_and_imports_none():
    code = "import sys, twinlearn.cli as c; c.main(['--help']); print(*sorted(sys.modules))"
    *text, modules = python("-c", code).stdout.splitlines()
    assert all(name in "".join(text) for name in COMMANDS)
    loaded = [name for name in modules.split() if name.startswith(("twinlearn", "numpy"))]
    assert loaded == ["twinlearn", "twinlearn.cli", "twinlearn.core", "twinlearn.core.catalogue"]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(run, command):
    assert run(f"{command} --help")[0].startswith(f"usage: twinlearn {command}")


def test_version(run):
    assert run("--version")[0] == f"twinlearn {twinlearn.__version__}\n"


def test_both_twins_agree_on_every_model(run):
    out, _ = run("compare iris --twin both --folds 2")
    for name in RECIPES:
        assert re.search(rf"^  {name} +0\.\d+ .* ms +(identical|agree to)", out, re.MULTILINE)
    assert "The twins agree on every model" in out


def test_a_planted_difference_gives_status_1(run, monkeypatch):
    model = twinlearn_fast.GaussianNB
    right = model.predict_proba
    monkeypatch.setattr(model, "predict_proba", lambda self, X: right(self, X) + 1e-7)
    out, _ = run("compare iris --twin both --models naive-bayes,lda", status=1)
    assert out.count("DIFFER") == 1 and "disagree on naive-bayes" in out


def test_json(run):
    out, _ = run("compare data.csv --target Y --models lda,svm --metric log_loss --json")
    found = json.loads(out)
    assert found["rows"] == sum(found["classes"].values()) == 40
    lda, baseline, svm = found["models"]
    assert (lda["name"], baseline["name"], svm["accuracy"]) == ("lda", "baseline", None)
    assert lda["accuracy"] > baseline["accuracy"] and lda["score"] < baseline["score"]
    assert "no probabilities" in svm["error"]


def test_the_report_is_one_inert_page(run):
    run("compare data.csv --target y --models lda,tree --report out.html")
    page = Path("out.html").read_text("utf-8")
    assert "<script" not in page and "&lt;script&gt;$é^$" in page and "http:" not in page
    _, confusions = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', page)
    assert "&lt;script&gt;$é^$" in base64.b64decode(confusions).decode()


def test_diagnose(run):
    out, _ = run("diagnose data.csv --target y")
    assert "odds ratio" in out and "1. Independent rows: cannot be checked" in out
    assert "4. A large sample: doubtful" in out


def test_fit_then_predict(run):
    out, _ = run("fit data.csv --target y --model logistic --set C=10 --cost fn=5,fp=1 -o m.json")
    assert "LogisticRegression(C=10)" in out and "Threshold" in out
    printed, err = run("predict m.json data.csv")
    assert len(printed.splitlines()) == 41 and "Predicted 40 rows" in err
    run("predict m.json data.csv -o out.csv")
    assert Path("out.csv").read_text("utf-8") == printed
    Path("bad.csv").write_text(DATA + "1,p,no,extra\n", encoding="utf-8")
    assert "Line 42" in run("predict m.json bad.csv -o out.csv", status=2)[1]
    assert Path("out.csv").read_text("utf-8") == printed
    assert "is an input" in run("predict m.json data.csv -o m.json", status=2)[1]


FIT = "fit data.csv --target y -o m.json --model"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("frobnicate", "invalid choice"),
        ("compare", "required: DATA"),
        ("compare nowhere.csv", "no file nowhere.csv"),
        ("compare . --target y", ".: "),
        ("compare data.csv --target x", "a measurement"),
        ("compare data.csv --target y --encoding klingon", "--encoding klingon"),
        ("compare iris --models magic", "no model 'magic'"),
        ("compare iris --folds 1", "folds"),
        ("compare data.csv --target y --report ./data.csv", "is an input"),
        ("compare iris --report no/such.html", "folder does not exist"),
        (f"{FIT} svm --set C", "NAME=VALUE"),
        (f"{FIT} svm --set C=-1", "C must be"),
        (f"{FIT} svm --set depth=2", "no parameter 'depth'"),
        (f"{FIT} svm --cost fn=5", "fn and fp"),
        (f"{FIT} svm --cost fn=5,fp=x", "cost fp"),
        (f"{FIT} svm --cost fn=5,fp=1 --positive maybe", "no class 'maybe'"),
        ("fit iris --model svm --cost fn=5,fp=1 -o m.json", "two classes"),
        ("predict data.csv data.csv", "Cannot load data.csv"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(run, command, message):
    out, err = run(command, status=2)
    assert out == "" and err.count("\n") == 1 and message in err
    assert os.listdir() == ["data.csv"] and Path("data.csv").read_text("utf-8") == DATA


def test_a_missing_extra_is_named(run, monkeypatch):
    monkeypatch.setattr(twins, "find_spec", lambda name: None)
    assert "twinlearn[plot]" in run("compare iris --report out.html", status=2)[1]
    assert "reference" in run("compare iris --models lda")[0]


def test_ctrl_c(run, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(twinlearn_fast.GaussianNB, "fit", interrupt)
    assert "interrupted" in run("compare iris --models naive-bayes", status=130)[1]


def test_long_runs_show_progress(run, monkeypatch):
    monkeypatch.setattr(printing, "LOG_EVERY", 0)
    assert "fold 5 of 5: lda" in run("compare iris --models lda")[1]


QUICK = "-m twinlearn compare data.csv --target y --models lda --twin reference"


def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    result = python(*QUICK.split(), stdout=writing)
    os.close(writing)
    assert (result.returncode, result.stderr) == (141, "")


def test_an_ascii_terminal_gets_escapes():
    result = python(*QUICK.split(), env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert result.returncode == 0 and "$\\xe9^$" in result.stdout


def test_piped_predictions_are_utf8_whatever_the_terminal(run):
    run(f"{FIT} lda")
    command = "-m twinlearn predict m.json data.csv --twin reference"
    result = python(*command.split(), env=os.environ | {"PYTHONIOENCODING": "ascii"}, text=False)
    assert f"probability_{HOSTILE}" in result.stdout.decode()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit data.csv --target y --model svm --set self=1 -o m.json", "no parameter 'self'"),
        ("fit data.csv --target y --model svm --set twin=1 -o m.json", "no parameter 'twin'"),
        ("compare data.csv --target y --models=", "at least one model"),
        ("compare data.csv --target y --report=", "name is empty"),
        ("predict m.json data.csv --output=", "name is empty"),
        ("compare data.csv --target y --seed -1", "seed must be"),
    ],
)
def test_an_empty_or_odd_option_is_refused(run, command, message):
    assert message in run(command, status=2)[1]
