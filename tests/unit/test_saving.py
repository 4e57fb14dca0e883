"""Saved models: they cross between the twins, old files keep opening, and bad ones are refused."""

import copy
import json
import pickle
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import twinlearn
import twinlearn_fast
from tests.differential.harness import CLOSED_FORM, METHODS, difference, plain
from tests.differential.samples import SAMPLES
from twinlearn.core.catalogue import MODELS
from twinlearn.core.saving import checksum

# Files that a released version wrote, and what each model then gave for QUERIES. Never edit them.
RELEASED = Path(__file__).parent / "saved/version-1"
X, Y, QUERIES = SAMPLES["counts with ties"]
PARAMS = {
    "RandomForestClassifier": {"n_estimators": 3, "max_depth": 3, "oob_score": True},
    "Perceptron": {"epochs": 5},
    "Adaline": {"epochs": 5},
    "SVC": {"class_weight": {"fig": 2.0}},
}


def fitted(twin, name, rows=X, y=Y):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        if name == "Pipeline":
            return twin.make_pipeline(twin.StandardScaler(), twin.LogisticRegression()).fit(rows, y)
        return getattr(twin, name)(**PARAMS.get(name, {})).fit(rows, y)


def outputs(model, queries=QUERIES):
    methods = [m for m in ("predict", *METHODS) if hasattr(model, m)]
    return plain({method: getattr(model, method)(queries) for method in methods})


def attributes(model):
    names = [name for name in dir(model) if name[0] != "_" and name[-1] == "_"]
    return plain({name: getattr(model, name) for name in names if hasattr(model, name)})


def rewrite(path, change):
    """Edit a saved model as a forger would, with a fresh checksum."""
    document = json.loads(path.read_text())
    change(document["content"])
    path.write_text(json.dumps(document | {"sha256": checksum(document["content"])}))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


@pytest.mark.parametrize("name", [*MODELS, "Pipeline"])
@pytest.mark.parametrize("reader", [twinlearn, twinlearn_fast], ids=["reference", "fast"])
def test_a_model_loads_whole_in_either_twin(twin, reader, name, path):
    model = fitted(twin, name, pd.DataFrame(X, columns=["a", "b", "ç"]))
    twin.save(model, path)
    loaded = reader.load(path)
    assert type(loaded) is getattr(reader, name)
    assert repr(loaded) == repr(model)
    assert difference(outputs(model), outputs(loaded), CLOSED_FORM) <= CLOSED_FORM
    assert difference(attributes(model), attributes(loaded), CLOSED_FORM) <= CLOSED_FORM
    written = path.read_text()
    reader.save(loaded, path)
    assert path.read_text() == written


@pytest.mark.parametrize("name", [*MODELS, "Pipeline"])
def test_released_files_keep_opening(twin, name):
    then = json.loads((RELEASED / "outputs.json").read_text())
    now = outputs(twin.load(RELEASED / f"{name}.json"), then["queries"])
    assert (
        difference(then[name], {method: now[method] for method in then[name]}, CLOSED_FORM) < 1e-9
    )


@pytest.mark.parametrize("name", MODELS)
def test_a_model_keeps_nothing_of_the_callers_and_changes_nothing(twin, name):
    rows, y, queries = np.array(X), np.array(Y), np.array(QUERIES)
    model = fitted(twin, name, rows, y)
    before = outputs(copy.deepcopy(model), queries)
    assert (rows.tolist(), y.tolist(), queries.tolist()) == (X, Y, QUERIES)
    rows[:], y[:] = 0, "x"
    assert outputs(model) == before
    assert outputs(pickle.loads(pickle.dumps(model))) == before


def test_a_summary_survives_saving(twin, path):
    model = twin.LogisticRegression(pivot="fig").fit(X, Y)
    twin.save(model, path)
    assert str(twinlearn.load(path).summary()) == str(twinlearn_fast.load(path).summary())
    assert str(twin.load(path).summary()) == str(model.summary())


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "", "cut short"),
        (lambda text: text.replace('"n_iter_":5', '"n_iter_":6'), "edited or damaged"),
        (lambda text: text.replace('"version":1', '"version":2'), "upgrade twinlearn"),
        (lambda text: "[1, 2]", "not a twinlearn model"),
        (lambda text: "[" * 100_000, "nested too deeply"),
    ],
)
def test_a_spoilt_file_gets_a_clear_error(twin, path, spoil, message):
    twin.save(fitted(twin, "Perceptron"), path)
    path.write_text(spoil(path.read_text()))
    with pytest.raises(twin.ModelFileError, match=message):
        twin.load(path)


def test_reformatting_a_file_does_it_no_harm(twin, path):
    model = fitted(twin, "Adaline")
    twin.save(model, path)
    text = json.dumps(json.loads(path.read_text()), indent=2, sort_keys=True)
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert outputs(twin.load(path)) == outputs(model)


class Payload:
    def __init__(self, marker):
        self.marker = marker

    def __reduce__(self):
        return Path.touch, (self.marker,)


def test_loading_never_runs_code(twin, path, tmp_path):
    path.write_bytes(pickle.dumps(Payload(tmp_path / "ran")))
    with pytest.raises(twin.ModelFileError):
        twin.load(path)
    assert not (tmp_path / "ran").exists()
    for change in ({"model": "load"}, {"model": "os.system"}, {"params": {"__class__": 1}}):
        twin.save(fitted(twin, "Adaline"), path)
        rewrite(path, lambda content, change=change: content.update(change))
        with pytest.raises(twin.ModelFileError):
            twin.load(path)


@pytest.mark.parametrize("name", MODELS)
def test_a_forged_state_is_refused(twin, name, path):
    original = (RELEASED / f"{name}.json").read_text()
    for key, value in json.loads(original)["content"]["state"].items():
        for forged in ("text", None, [value]):
            path.write_text(original)
            rewrite(path, lambda content, edit={key: forged}: content["state"].update(edit))
            with pytest.raises(twin.ModelFileError, match="Cannot load"):
                twin.load(path)


def test_a_failed_save_leaves_the_old_file(twin, path):
    path.write_text("precious")
    with pytest.raises(twin.NotFittedError):
        twin.save(twin.Perceptron(), path)
    with pytest.raises(ValueError, match="callable"):
        twin.save(twin.SVC(kernel=twin.linalg.dot).fit(X[:12], Y[:12]), path)
    with pytest.raises(ValueError, match="folder does not exist"):
        twin.save(fitted(twin, "Adaline"), path.parent / "absent/model.json")
    assert [file.read_text() for file in path.parent.iterdir()] == ["precious"]
