"""Made-up data with a known shape. Classes take turns, so the first rows have some of each."""

from collections.abc import Callable
from math import cos, pi, sin
from statistics import NormalDist
from typing import TypeAlias

from twinlearn.core.checks import check_number, check_seed, check_whole, plain
from twinlearn.core.inputs import as_rows
from twinlearn.core.types import Data, Matrix, Vector
from twinlearn.randomness import draw

Sample: TypeAlias = tuple[Matrix, list[int]]

_NOISE, _PLACES = 0, 1  # Separate streams, so that more noise shakes the same points harder.
_LARGEST_NOISE = 1e100  # Far below overflow.


def make_blobs(
    n_samples: int = 100,
    n_features: int = 2,
    *,
    centers: int | Data = 3,
    cluster_std: float = 1.0,
    random_state: int = 0,
) -> Sample:
    """A normal cloud for each class. `centers` is their rows, or how many to draw within ±10.

    >>> make_blobs(3, centers=[[0, 0], [5, 5]], cluster_std=0)
    ([[0.0, 0.0], [5.0, 5.0], [0.0, 0.0]], [0, 1, 0])
    """
    _check(n_samples, "cluster_std", cluster_std, random_state)
    check_whole("n_features", n_features, at_least=1)
    given = plain(centers)
    if isinstance(given, (int, float)):
        check_whole("centers", given, at_least=1)
        means = [
            [20 * u - 10 for u in _uniform(n_features, random_state, _PLACES, k)]
            for k in range(int(given))
        ]
    else:
        try:
            means = as_rows(given)
        except ValueError as error:
            raise ValueError(f"centers must be a count, or rows like those of X. {error}") from None
    y = [i % len(means) for i in range(n_samples)]
    return _shaken([means[k] for k in y], cluster_std, random_state), y


def make_moons(n_samples: int = 100, *, noise: float = 0.1, random_state: int = 0) -> Sample:
    """Two half circles that hook into each other."""

    def point(k: int, u: float) -> Vector:
        return [1 - cos(pi * u), 0.5 - sin(pi * u)] if k else [cos(pi * u), sin(pi * u)]

    return _curves(point, n_samples, noise, random_state)


def make_circles(
    n_samples: int = 100, *, noise: float = 0.1, factor: float = 0.5, random_state: int = 0
) -> Sample:
    """Class 0 on the unit circle, and class 1 on a circle of radius `factor` inside it."""
    check_number("factor", factor, at_least=0, below=1)

    def point(k: int, u: float) -> Vector:
        radius = float(factor) if k else 1.0
        return [radius * cos(2 * pi * u), radius * sin(2 * pi * u)]

    return _curves(point, n_samples, noise, random_state)


def make_xor(n_samples: int = 100, *, noise: float = 0.3, random_state: int = 0) -> Sample:
    """Clouds at the corners (±1, ±1). The class is 1 where the signs differ.

    >>> make_xor(4, noise=0)
    ([[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]], [0, 1, 0, 1])
    """
    _check(n_samples, "noise", noise, random_state)
    corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]]
    points = [corners[i % 4] for i in range(n_samples)]
    return _shaken(points, noise, random_state), [i % 2 for i in range(n_samples)]


def _curves(point: Callable[[int, float], Vector], n: int, noise: float, seed: int) -> Sample:
    """Two classes, where `point(k, u)` lies a share u of the way along the curve of class k."""
    _check(n, "noise", noise, seed)
    points = [point(i % 2, *_uniform(1, seed, _PLACES, i)) for i in range(n)]
    return _shaken(points, noise, seed), [i % 2 for i in range(n)]


def _shaken(points: Matrix, deviation: float, seed: int) -> Matrix:
    """The points with normal noise added."""
    normal = NormalDist().inv_cdf
    return [
        [x_j + float(deviation) * normal(u) for x_j, u in zip(x, _uniform(len(x), seed, _NOISE, i))]
        for i, x in enumerate(points)
    ]


def _uniform(count: int, seed: int, stream: int, row: int) -> Vector:
    """Numbers strictly between 0 and 1, from each draw's top 52 bits."""
    key = draw(draw(int(seed), stream), row)
    return [((draw(key, j) >> 12) + 0.5) / 2**52 for j in range(count)]


def _check(n_samples: int, noise_name: str, noise: float, seed: int) -> None:
    check_whole("n_samples", n_samples, at_least=1)
    check_number(noise_name, noise, at_least=0, at_most=_LARGEST_NOISE)
    check_seed(seed)
