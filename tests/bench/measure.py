"""Turns a cell into rows of timings. Answers are checked against each other before any timing."""

import statistics
import time
import tracemalloc
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

import twinlearn
import twinlearn_fast
from tests.bench.inputs import INPUTS

PAUSE = 0.12  # BLAS and OpenMP threads spin on after a call, and would slow the next contender.
BUDGET = 0.04  # Seconds of repeats for one figure.
SLOW = 0.5  # Work that takes longer than this is timed once.
REFERENCE_INPUTS = ("iris", "2,000 × 20")


@dataclass
class Row:
    group: str
    model: str
    work: str
    data: str
    fast: float
    peer: float
    reference: float | None = None
    peak_mb: float | None = None  # The fast twin's, beyond its input.
    target: float | None = None
    small: bool = False
    row_by_row: bool = False
    counted: bool = True  # Whether it is part of the geometric means.

    @property
    def ratio(self):
        return self.peer / self.fast


class DisagreementError(Exception):
    pass


def once(call):
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def median_time(call, first=None):
    """The median of at least three runs after a warm-up, or the one run of slow work."""
    first = once(call)[0] if first is None else first
    if first > SLOW:
        return first
    times = []
    while len(times) < 3 or sum(times) < BUDGET:
        times.append(once(call)[0])
    return statistics.median(times)


def peak_mb(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


@lru_cache(maxsize=6)
def load(name):
    return INPUTS[name]()


def rested_fit(make, X, y):
    time.sleep(PAUSE)
    return once(lambda: make().fit(X, y))


def first_run(make, X, y, queries):
    """A fitted model and its labels, with the time that each took."""
    fit_time, model = rested_fit(make, X, y)
    predict_time, labels = once(lambda: model.predict(queries))
    return model, np.asarray(labels), fit_time, predict_time


def timings(cell, make, run, X, y, queries):
    model, _, fit_time, predict_time = run
    time.sleep(PAUSE)
    return (
        median_time(lambda: make().fit(X, y).predict(queries), fit_time + predict_time)
        if cell.lazy
        else median_time(lambda: make().fit(X, y), fit_time),
        median_time(lambda: model.predict(queries), predict_time),
        median_time(partial(model.predict, queries[:1])),
    )


def at_equal_accuracy(makers, cost, goal, X, y):
    """The fastest solver, each at the loosest tol that gets its cost down to the goal."""
    best_time, best = np.inf, None
    for make in makers:
        time.sleep(PAUSE)
        for tol in 10.0 ** -np.arange(2, 13):
            tuned = partial(make, tol=tol)
            seconds, model = once(lambda tuned=tuned: tuned().fit(X, y))
            if seconds > 2 * best_time:
                break
            if cost(model, X, y) <= goal:
                if seconds < SLOW:
                    seconds = min(seconds, once(lambda tuned=tuned: tuned().fit(X, y))[0])
                best_time, best = min((best_time, best), (seconds, tuned), key=lambda pair: pair[0])
                break
    if best is None:
        raise DisagreementError("no solver reaches the least cost")
    return best


def model_rows(cell, full):
    X, y, queries = data = load(cell.data)
    ours = default = partial(getattr(twinlearn_fast, cell.name), **cell.params)
    peer = cell.peers[0]
    if cell.gap:
        goal = cell.gap(ours(tol=1e-10).fit(X, y), X, y) * (1 + cell.gap_goal)
        ours, peer = (at_equal_accuracy(m, cell.gap, goal, X, y) for m in ([ours], cell.peers))
    elif len(cell.peers) > 1:
        peer = min(cell.peers, key=lambda make: sum(first_run(make, *data)[2:]))
    mine, theirs = first_run(ours, *data), first_run(peer, *data)
    share = np.mean(mine[1] == theirs[1])
    if share < cell.agreement:
        raise DisagreementError(f"only {share:.1%} of the labels match scikit-learn's")
    slow = [None] * 3
    if cell.data in REFERENCE_INPUTS and (full or not cell.slow_reference):
        plain = partial(getattr(twinlearn, cell.name), **ours.keywords)
        lists = [array.tolist() for array in data]
        run = first_run(plain, *lists)
        # At a loose tol, two solvers may stop on either side of a row.
        if np.mean(run[1] == mine[1]) < (cell.agreement if "tol" in ours.keywords else 1):
            raise DisagreementError("the twins' labels differ")
        slow = timings(cell, plain, run, *lists)
    peaks = peak_mb(lambda: ours().fit(X, y)), peak_mb(lambda: mine[0].predict(queries)), None
    title = cell.name + f" ({cell.label})" * bool(cell.label)
    row = partial(Row, cell.group, title, small=cell.data == "iris")
    columns = timings(cell, ours, mine, *data), timings(cell, peer, theirs, *data), slow, peaks
    for work, *figures in zip(("fit" + " + predict" * cell.lazy, "predict", "one row"), *columns):
        excused = cell.row_by_row and work == "fit"
        yield row(work, cell.data, *figures, cell.targets.get(work), row_by_row=excused)
    if cell.gap:
        makers = default, cell.peers[0]
        times = [median_time(lambda m=m: m().fit(X, y), rested_fit(m, X, y)[0]) for m in makers]
        yield row("fit, defaults", cell.data, *times, counted=False)


def task_rows(cell, full):
    arguments = cell.setup()
    calls = [partial(cell.ours, twinlearn_fast, *arguments), partial(cell.peer, *arguments)]
    if cell.reference:
        calls.append(partial(cell.ours, twinlearn, *arguments))
    runs = []
    for call in calls:
        time.sleep(PAUSE)
        runs.append(once(call))
    if not all(cell.agree(result, runs[1][1]) for _, result in (runs[0], *runs[2:])):
        raise DisagreementError("the results differ from scikit-learn's")
    times = []
    for call, (first, _) in zip(calls, runs):
        time.sleep(PAUSE * (first < SLOW))
        times.append(median_time(call, first))
    peak = peak_mb(calls[0]) if full or times[0] < SLOW else None  # Tracing slows Python code.
    extras = {"peak_mb": peak, "target": cell.target, "small": cell.small}
    yield Row(cell.group, cell.label, "call", cell.data, *times, **extras)
