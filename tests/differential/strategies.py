"""Hypothesis strategies for small, awkward data sets.

Hypothesis draws a `Recipe` and numpy fills in the numbers. That is far quicker than drawing each
value, and a failure shrinks to a recipe short enough to read and to run again.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from hypothesis import strategies as st

SEEDS = st.integers(0, 2**32 - 1)


def one_of(*values):
    """One of the values. The first is the simplest, and repeating one makes it commoner."""
    return st.sampled_from(values)


def _some(rng, n, share):
    return rng.random(n) < share


# How a column is made from z, which is normal about its class's mean, and the columns before it.
COLUMNS = {
    "normal": lambda z, rng, before: z,
    "tenths": lambda z, rng, before: (2 * z).round() * 0.1,
    "counts": lambda z, rng, before: abs(z).round(),
    "binary": lambda z, rng, before: 1.0 * (z > 0),
    "sparse": lambda z, rng, before: z * _some(rng, len(z), 0.2),
    "outliers": lambda z, rng, before: z * np.where(_some(rng, len(z), 0.1), 1e3, 1),
    "constant": lambda z, rng, before: np.full(len(z), rng.choice([0, 0.1])),
    "copy": lambda z, rng, before: before[0] if before else z,
    "sum": lambda z, rng, before: sum(before) if before else z,
}

# A column's (unit, origin).
MEASURES = {
    "plain": (1, 0),
    "tiny": (1e-9, 0),
    "huge": (1e9, 0),
    "years": (1, 2000),
    "offset": (1, 1.7e9),
    "timestamps": (1e5, 1.7e9),
    "minute": (1e-170, 0),  # Its square underflows,
    "vast": (1e170, 0),  # and this one's overflows.
}

# Each row's class, for n rows and K classes.
LAYOUTS = {
    "balanced": lambda rng, n, K: rng.permutation(np.arange(n) % K),
    "random": lambda rng, n, K: rng.integers(K, size=n),
    "sorted": lambda rng, n, K: np.arange(n) * K // n,
    "rare": lambda rng, n, K: rng.permutation(np.append(np.arange(n - 1) % (K - 1), K - 1)),
}

# Every spelling is in rising order.
SPELLINGS = {
    "codes": [0, 1, 2, 3, 4],
    "signs": [-1, 1, 2, 300, 70_000],
    "words": ["", "Fig", "apple", "pear", "épi"],
    "bools": [False, True],
    "floats": [0.0, 1.0, 5.0, 6.0, 1e6],
    "big": [-(2**63), 0, 2**53 + 1, 2**63, 2**70],
}


def _narrowest(X):
    """X in the smallest type that holds it exactly."""
    with np.errstate(all="ignore"):
        kinds = (bool, np.uint8, np.int16, np.float16, np.int64, np.float32)
        return next((X.astype(kind) for kind in kinds if (X.astype(kind) == X).all()), X)


def _read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


TABLES = {
    "array": _read_only,
    "lists": lambda X: X.tolist(),
    "tuples": lambda X: tuple(map(tuple, X.tolist())),
    "column order": np.asfortranarray,
    "strided": lambda X: np.repeat(X[::-1], 2, axis=1)[::-1, ::2],
    "narrowest": _narrowest,
    "big-endian": lambda X: X.astype(">f8"),
    "long double": lambda X: X.astype(np.longdouble),
    "objects": lambda X: X.astype(object),
    "frame": lambda X: pd.DataFrame({f"c{j}": _narrowest(x) for j, x in enumerate(X.T)}),
}
SEQUENCES = {
    "list": list,
    "tuple": tuple,
    "array": lambda y: np.array(y, dtype=object if 2**63 in y or 2**70 in y else None),
    "objects": lambda y: np.array(y, dtype=object),
    "series": lambda y: pd.Series(y, index=range(len(y), 0, -1)),
}


class Data(NamedTuple):
    X: np.ndarray
    y: list
    queries: np.ndarray


def _spoilt(X, value):
    X = X.copy()
    X[len(X) // 2, -1] = value
    return X


FAULTS = {
    "none": lambda data: data,
    "NaN": lambda data: data._replace(X=_spoilt(data.X, np.nan)),
    "infinite query": lambda data: data._replace(queries=_spoilt(data.queries, -np.inf)),
    "far query": lambda data: data._replace(queries=_spoilt(data.queries, 1e300)),
    "narrow query": lambda data: data._replace(queries=data.queries[:, 1:]),
    "short y": lambda data: data._replace(y=data.y[1:]),
    "missing label": lambda data: data._replace(y=[*data.y[1:], None]),
    "one class": lambda data: data._replace(y=data.y[:1] * len(data.y)),
}


def spell(codes, spelling):
    """Class numbers as labels. There are only two bools, so more classes keep their numbers."""
    names = SPELLINGS[spelling if max(codes) < len(SPELLINGS[spelling]) else "codes"]
    return [names[k] for k in codes]


@dataclass(frozen=True)
class Recipe:
    """A data set, by description."""

    rows: int
    classes: int
    layout: str
    columns: tuple[str, ...]
    measures: tuple[str, ...]  # Repeated for as many columns as there are.
    signal: float  # How far apart the classes are, in deviations.
    duplicates: bool
    seed: int
    spelling: str = "codes"
    table: str = "array"
    sequence: str = "list"
    fault: str = "none"
    positive: bool = False

    def data(self):
        """The queries are three new rows, two training rows, and the midpoint of those two."""
        rng, n = np.random.default_rng(self.seed), self.rows
        codes = LAYOUTS[self.layout](rng, n, self.classes)
        means = rng.normal(size=(len(self.columns), self.classes)) * self.signal
        columns = []
        for kind, z in zip(self.columns, means[:, np.append(codes, rng.choice(codes, 3))]):
            columns.append(COLUMNS[kind](z + rng.normal(size=n + 3), rng, columns))
        X = np.column_stack(columns)
        if self.duplicates:  # The copies keep their own labels, which may conflict.
            X[:n] = X[rng.integers((n + 1) // 2, size=n)]
        units, origins = np.resize([MEASURES[m] for m in self.measures], (X.shape[1], 2)).T
        X = (abs(X) if self.positive else X) * units + origins
        queries = np.vstack([X[n:], X[:2], X[0] / 2 + X[1] / 2])
        return FAULTS[self.fault](Data(X[:n], spell(codes, self.spelling), queries))

    def held(self, data):
        """The data in this recipe's containers."""
        table = TABLES[self.table]
        return Data(table(data.X), SEQUENCES[self.sequence](data.y), table(data.queries))


def recipes(
    rows=(2, 3, 4, 6, 9, 12, 16, 24, 40),
    widths=(1, 2, 2, 3, 3, 4, 7),
    classes=(2, 2, 2, 3, 3, 4),
    signals=(0.0, 0.5, 1.0, 8.0),
    measures=MEASURES,
):
    """Recipes for sound data in plain containers. About half have plain units."""
    kinds = one_of("normal", "normal", "normal", *COLUMNS)
    some_measures = st.tuples(one_of(*measures), one_of("plain", *measures))
    return st.builds(
        Recipe,
        rows=one_of(*rows),
        classes=one_of(*classes),
        layout=one_of(*LAYOUTS),
        columns=st.one_of([st.tuples(*[kinds] * d) for d in widths]),
        measures=st.just(("plain",)) | some_measures,
        signal=one_of(*signals),
        duplicates=one_of(False, False, False, True),
        seed=SEEDS,
    )


def as_users_give(sound, positive=(False,)):
    """The same recipes in every accepted type, and now and then with a fault."""
    return st.builds(
        replace,
        sound,
        spelling=one_of(*SPELLINGS),
        table=one_of(*["array"] * 5, *TABLES),
        sequence=one_of("list", "array", *SEQUENCES),
        fault=one_of(*["none"] * 70, *FAULTS),
        positive=one_of(*positive),
    )
