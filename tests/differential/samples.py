"""Small seeded data sets, each awkward in its own way, as (X, y, queries)."""

import numpy as np


def _blobs(seed, n, d, labels, spread=1.0):
    rng = np.random.default_rng(seed)
    codes = rng.permutation(np.arange(n) % len(labels))
    X = rng.normal(size=(len(labels), d))[codes] * spread + rng.normal(size=(n, d))
    return X, [labels[k] for k in codes]


def _sample(X, y):
    """The last eight rows are held out. The queries are those and a few training rows."""
    return X[:-8].tolist(), y[:-8], np.vstack([X[-8:], X[:6]]).tolist()


_X2, _y2 = _blobs(0, 56, 3, [0, 1], 0.7)
_X3, _y3 = _blobs(1, 68, 3, ["pear", "apple", "fig"], 0.7)

SAMPLES = {
    "two classes": _sample(_X2, _y2),
    "three classes": _sample(_X3, _y3),
    "separable": _sample(*_blobs(2, 38, 2, [False, True], 8.0)),
    "counts with ties": _sample(np.abs(_X3).round(), _y3),
    "constant and copied columns": _sample(np.c_[_X2, np.full(56, 0.1), _X2[:, 0]], _y2),
    "offset and units": _sample(_X2 * [1e3, 1e-9, 1.0] + [1.7e9, 0.0, 0.0], _y2),
    "wide": _sample(*_blobs(3, 20, 15, [-1, 4, 7])),
    "rare class": _sample(_X2, [2, *_y2[1:]]),
}
