"""How measurements become a verdict.

An experiment tries its claim under one or more conditions, and says whether it held under each.
It is run once a seed. A condition supports the claim if the claim held for three seeds in four.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import fmean
from types import ModuleType
from typing import NamedTuple, TypeAlias

from twinlearn.core.checks import check_whole

SEEDS = 5
SUPPORT = 0.75


class Trial(NamedTuple):
    """One seed under one condition."""

    condition: str  # It reads on from "holds if".
    held: bool
    figures: dict[str, float]


Trials: TypeAlias = Iterator[Trial]
Experiment: TypeAlias = Callable[[ModuleType, int], Trials]


@dataclass(frozen=True)
class Claim:
    lines: str  # Where the notes make it, such as "A9, B83".
    statement: str
    experiment: Experiment  # Takes a twin's package and a seed.

    @property
    def name(self) -> str:
        return self.experiment.__name__.replace("_", "-")

    @property
    def method(self) -> str:
        """What is measured, and what counts as the claim holding."""
        return " ".join((self.experiment.__doc__ or "").split())

    @property
    def position(self) -> tuple[str, int]:
        return self.lines[0], int(re.findall(r"\d+", self.lines)[0])


def claim(lines: str, statement: str) -> Callable[[Experiment], Claim]:
    """Mark a function as the experiment for a claim."""
    return lambda experiment: Claim(lines, statement, experiment)


class Figure(NamedTuple):
    """A measurement, over the seeds."""

    name: str
    mean: float
    low: float
    high: float


class Evidence(NamedTuple):
    """All the seeds under one condition."""

    condition: str
    held: int
    seeds: int
    figures: list[Figure]

    @property
    def supports(self) -> bool:
        return self.held >= SUPPORT * self.seeds


class Result(NamedTuple):
    claim: Claim
    evidence: list[Evidence]

    @property
    def verdict(self) -> str:
        """One of "holds", "holds if" with the conditions, and "does not hold"."""
        supporting = [each.condition for each in self.evidence if each.supports]
        if len(supporting) == len(self.evidence):
            return "holds"
        return f"holds if {', or '.join(supporting)}" if supporting else "does not hold"


def judge(claim: Claim, twin: ModuleType, seeds: int = SEEDS) -> Result:
    """Run a claim's experiment in one twin, with the seeds 0, 1, and so on."""
    check_whole("seeds", seeds, at_least=1)
    runs = [list(claim.experiment(twin, seed)) for seed in range(seeds)]
    return Result(claim, [_gather(trials) for trials in zip(*runs, strict=True)])


def _gather(trials: tuple[Trial, ...]) -> Evidence:
    values = {name: [float(t.figures[name]) for t in trials] for name in trials[0].figures}
    figures = [Figure(name, fmean(v), min(v), max(v)) for name, v in values.items()]
    return Evidence(trials[0].condition, sum(bool(t.held) for t in trials), len(trials), figures)
