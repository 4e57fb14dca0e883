"""Verdicts come from measurements, and the manual's table of them is true."""

import re

import pytest

import twinlearn
import twinlearn_fast
from tests.sources import ROOT
from twinlearn.cli import main
from twinlearn.course.claims import CLAIMS, find, judge
from twinlearn.course.claims.verdict import Claim, Trial

MANUAL = (ROOT / "docs/claims.md").read_text("utf-8")
TABLE = re.findall(r"^\| `([a-z-]+)` \| ([AB]\d.*) \| (.*) \| (.*) \|$", MANUAL, re.M)


def test_the_manual_lists_every_claim_in_the_order_of_the_notes():
    assert [row[:3] for row in TABLE] == [(c.name, c.lines, c.statement) for c in CLAIMS]


@pytest.mark.parametrize(("name", "verdict"), [(row[0], row[3]) for row in TABLE])
def test_the_manual_has_the_computed_verdict(name, verdict):
    assert judge(find(name), twinlearn_fast).verdict == verdict


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.name)
def test_both_twins_measure_the_same(claim):
    for ours, theirs in zip(*(claim.experiment(t, 0) for t in (twinlearn, twinlearn_fast))):
        assert ours.held == theirs.held
        assert ours.figures == pytest.approx(theirs.figures, abs=1e-4)  # The SVM's default tol.


def holding_for(*seeds_held):
    """A claim with a condition for each count, under which it holds for that many seeds."""

    def experiment(twin, seed):
        for name, count in zip("abc", seeds_held):
            yield Trial(name, seed < count, {"square": seed**2})

    return Claim("A1", "A claim.", experiment)


@pytest.mark.parametrize(
    ("seeds_held", "verdict"),
    [
        ((4,), "holds"),
        ((3, 4), "holds"),
        ((2, 3), "holds if b"),
        ((4, 0, 3), "holds if a, or c"),
        ((2, 0), "does not hold"),
    ],
)
def test_a_condition_needs_three_seeds_in_four(seeds_held, verdict):
    assert judge(holding_for(*seeds_held), twinlearn, seeds=4).verdict == verdict


def test_figures_are_gathered_over_the_seeds():
    assert judge(holding_for(3), twinlearn, 4).evidence == [("a", 3, 4, [("square", 3.5, 0, 9)])]


def test_the_verdict_follows_the_library(monkeypatch):
    monkeypatch.setattr(twinlearn.impurity, "gini", lambda counts: 0.4)
    assert judge(find("impurity-peaks"), twinlearn).verdict == "does not hold"


def test_the_command_prints_what_the_manual_shows(capsys):
    assert main(["claims", "margin", "--twin", "reference"]) == 0
    assert f"$ twinlearn claims margin\n{capsys.readouterr().out}```" in MANUAL


def test_the_command_gives_every_verdict(capsys):
    assert main(["claims", "--seeds", "1"]) == 0
    assert capsys.readouterr().out.count("→ ") == len(CLAIMS)


def test_the_list_runs_nothing(capsys):
    assert main(["claims", "--list"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == [
        claim.name for claim in CLAIMS
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["margn"], "Did you mean margin?"),
        (["peaks"], "Did you mean impurity-peaks?"),
        (["zzz"], "No claim is called 'zzz'. `twinlearn claims --list`"),
        (["margin", "--seeds", "0"], "seeds must be"),
    ],
)
def test_bad_requests_are_explained(arguments, message, capsys):
    assert main(["claims", *arguments]) != 0
    assert message in capsys.readouterr().err
