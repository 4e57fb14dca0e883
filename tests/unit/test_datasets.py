import dataclasses
from collections import Counter

import numpy as np
import pytest

from twinlearn import datasets

GENERATORS = [datasets.make_blobs, datasets.make_moons, datasets.make_circles, datasets.make_xor]


@pytest.mark.parametrize("name", datasets.NAMES)
def test_a_record_is_frozen_fresh_and_credited(name):
    data = getattr(datasets, f"load_{name}")()
    assert tuple(data) == datasets.load(name, return_X_y=True) == (data.X, data.y)
    assert np.shape(data.X) == (len(data.y), len(data.feature_names))
    assert "CC" in data.credit
    with pytest.raises(dataclasses.FrozenInstanceError):
        data.X = []
    data.X.clear()
    assert datasets.load(name).X


def test_penguins():
    X, y = datasets.load_penguins(return_X_y=True)
    assert Counter(y) == {"Adelie": 151, "Gentoo": 123, "Chinstrap": 68}
    assert X[0] == [39.1, 18.7, 181, 3750]


def test_a_name_is_never_a_path():
    with pytest.raises(ValueError, match="one of 'iris'"):
        datasets.load("../datasets/iris")


@pytest.mark.parametrize("make", GENERATORS)
def test_generators_are_seeded_and_checked(make):
    assert make(9) == make(np.int64(9), random_state=np.int64(0)) != make(9, random_state=1)
    with pytest.raises(ValueError, match="n_samples"):
        make(0)


def test_shapes_without_noise():
    X, y = map(np.array, datasets.make_circles(noise=0, factor=0.3))
    assert np.hypot(*X.T) == pytest.approx(np.where(y, 0.3, 1))
    X, y = map(np.array, datasets.make_moons(noise=0))
    X -= np.outer(y, [1, 0.5])
    assert np.hypot(*X.T) == pytest.approx(1)
    assert ((X[:, 1] < 0) == y).all()


def test_blobs_have_the_centre_and_spread_asked_for():
    X = np.array(datasets.make_blobs(2000, centers=[[3, -1]], cluster_std=2)[0])
    assert X.mean(axis=0) == pytest.approx([3, -1], abs=0.15)
    assert np.cov(X.T) == pytest.approx(4 * np.eye(2), abs=0.4)
