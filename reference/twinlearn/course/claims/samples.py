"""What the experiments share: made-up data whose truth is known, and a few measurements."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from random import Random
from statistics import fmean
from typing import Any, TypeAlias

from twinlearn.core.types import Matrix, Vector
from twinlearn.datasets import make_blobs
from twinlearn.logistic import sigmoid

Sample: TypeAlias = tuple[Matrix, list[int]]
LogOdds: TypeAlias = Callable[[Vector], float]


def normal_rows(rng: Random, n: int, d: int) -> Matrix:
    return [[rng.gauss(0, 1) for _ in range(d)] for _ in range(n)]


def labelled(rng: Random, X: Matrix, log_odds: LogOdds) -> Sample:
    """The rows, each with a label drawn by its true log-odds."""
    return X, [int(rng.random() < sigmoid(log_odds(x))) for x in X]


def sample(rng: Random, n: int, d: int, log_odds: LogOdds) -> Sample:
    """n rows of d standard normal features, and their labels."""
    return labelled(rng, normal_rows(rng, n, d), log_odds)


def two_clouds(n: int, spread: float, seed: int) -> Sample:
    """Class 0 around (−2, 0) and class 1 around (2, 0)."""
    return make_blobs(n, centers=[[-2, 0], [2, 0]], cluster_std=spread, random_state=seed)


def split(data: Sample, n: int) -> tuple[Sample, Sample]:
    """The first n rows to train on, and the rest to test on."""
    X, y = data
    return (X[:n], y[:n]), (X[n:], y[n:])


def accuracy(model: Any, train: Sample, test: Sample) -> float:
    """Fit a model to one sample and score it on another."""
    return float(model.fit(*train).score(*test))


def chances(model: Any, X: Matrix) -> Vector:
    """Each row's predicted probability of class 1."""
    return [float(p[1]) for p in model.predict_proba(X)]


def agreement(first: Iterable[object], second: Iterable[object]) -> float:
    """The share of places where two lists of predictions are the same."""
    return fmean(bool(a == b) for a, b in zip(first, second))


def largest_gap(first: Iterable[float], second: Iterable[float]) -> float:
    return max(abs(a - b) for a, b in zip(first, second))


@contextmanager
def expecting(*categories: type[Warning]) -> Iterator[None]:
    """Silence the warnings that an experiment sets out to cause, and no others."""
    with warnings.catch_warnings():
        for category in categories:
            warnings.simplefilter("ignore", category)
        yield
