"""Five small real data sets and four seeded generators. Both twins take their lists as they are."""

from twinlearn.datasets.bundled import (
    NAMES,
    Dataset,
    load,
    load_breast_cancer,
    load_digits,
    load_iris,
    load_penguins,
    load_wine,
)
from twinlearn.datasets.generated import make_blobs, make_circles, make_moons, make_xor

__all__ = [
    "NAMES",
    "Dataset",
    "load",
    "load_breast_cancer",
    "load_digits",
    "load_iris",
    "load_penguins",
    "load_wine",
    "make_blobs",
    "make_circles",
    "make_moons",
    "make_xor",
]
