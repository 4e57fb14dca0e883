"""Saved models: versioned, strict JSON that either twin reads. Loading runs no code from a file."""

import hashlib
import json
import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar

from twinlearn.core.catalogue import MODELS, resolve
from twinlearn.core.checks import plain
from twinlearn.core.errors import ModelFileError
from twinlearn.core.estimator import Classifier, Model
from twinlearn.core.files import PathLike, atomic_write
from twinlearn.core.inputs import as_labels
from twinlearn.core.pipeline import Pipeline

T = TypeVar("T")

VERSION = 1
MODEL_FORMAT = "twinlearn model"
MAX_BYTES = 2**31


def save(model: Any, path: PathLike) -> None:
    """Write a fitted model or pipeline, of either twin, to a JSON file."""
    write_document(path, MODEL_FORMAT, encode_model(model))


def load_model(path: PathLike, twin: str) -> Any:
    """Read a model into the package called `twin`."""
    return read_document(path, MODEL_FORMAT, lambda content: decode_model(content, twin))


def write_document(path: PathLike, format_name: str, content: Any) -> None:
    """Write content under a format name, a version and a checksum."""
    header = {"format": format_name, "version": VERSION, "sha256": checksum(content)}
    text = json.dumps(header | {"content": content}, allow_nan=False, separators=(",", ":"))
    if len(text) >= MAX_BYTES:
        raise ValueError(f"The model is too large to save: the limit is {MAX_BYTES >> 30} GiB.")
    with atomic_write(path) as file:
        file.write(text + "\n")


def read_document(path: PathLike, format_name: str, decode: Callable[[Any], T]) -> T:
    """Read what `write_document` wrote, and decode it. Any flaw is a ModelFileError."""
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over the limit of {MAX_BYTES >> 30} GiB")
        document = json.loads(Path(path).read_bytes())
        found = document.get("format") if isinstance(document, dict) else None
        if found != format_name:
            raise ValueError(f"it is not a {format_name}" + f" but a {found}" * bool(found))
        if document["version"] != VERSION:
            raise ValueError(
                f"its format version is {document['version']!r} and this twinlearn reads version "
                f"{VERSION}; upgrade twinlearn to read a newer file"
            )
        if document["sha256"] != checksum(document["content"]):
            raise ValueError("it was edited or damaged after it was saved (the checksum differs)")
        return decode(document["content"])
    except (json.JSONDecodeError, UnicodeDecodeError):
        reason = "it is cut short, or it is not JSON"
    except KeyError as error:
        reason = f"it lacks {error}"
    except RecursionError:
        reason = "it is nested too deeply"
    except (ValueError, TypeError, AttributeError, IndexError, OverflowError) as error:
        reason = str(error).rstrip(".")
    raise ModelFileError(f"Cannot load {path}: {reason}.")


def checksum(content: Any) -> str:
    """A digest that ignores the file's spacing and the order of its keys."""
    text = json.dumps(content, allow_nan=False, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def encode_model(model: Any) -> dict[str, Any]:
    """A fitted model as plain JSON values."""
    if isinstance(model, Pipeline):
        return {"model": "Pipeline", "steps": [[k, encode_model(v)] for k, v in model.steps]}
    name = type(model).__name__
    if not isinstance(model, Model) or name not in MODELS:
        raise ValueError(f"Only twinlearn's own models and pipelines can be saved, not {name}.")
    model._check_fitted()
    model._check_params()
    model._check_state()
    return {
        "model": name,
        "params": {key: _encode_param(key, value) for key, value in model.get_params().items()},
        "n_features": model.n_features_in_,
        "feature_names": model._names,
        "classes": model._classes if isinstance(model, Classifier) else None,
        "state": {
            key: field.encode(getattr(model, key))
            for key, field in model._state.items()
            if hasattr(model, key) or not field.optional
        },
    }


def decode_model(content: Mapping[str, Any], twin: str) -> Any:
    """The model that `encode_model` described, built from the package called `twin`."""
    if content["model"] == "Pipeline":
        pipeline = Pipeline([(name, decode_model(step, twin)) for name, step in content["steps"]])
        pipeline._check_steps()
        return pipeline
    if content["model"] not in MODELS:
        raise ValueError(f"{content['model']!r} is not a twinlearn model")
    model = resolve(twin, content["model"])()
    model.set_params(**{key: _decode_param(value) for key, value in content["params"].items()})
    model._check_params()
    sizes = _decode_columns(model, content) | _decode_classes(model, content["classes"])
    for key, field in model._state.items():
        if key in content["state"] or not field.optional:
            value = field.decode(key, content["state"][key], sizes)
            if field.shape:
                value = model._container(value, object if field.kind is Decimal else field.kind)
            setattr(model, key, value)
    model._check_state()
    return model


def _decode_columns(model: Model[Any], content: Mapping[str, Any]) -> dict[str, int]:
    d, names = content["n_features"], content["feature_names"]
    if type(d) is not int or d < 1:
        raise ValueError("n_features is not a count")
    if names is not None and (len(names) != d or set(map(type, names)) != {str}):
        raise ValueError("feature_names does not name each column")
    model._remember_columns(d, names)
    return {"d": d}


def _decode_classes(model: Model[Any], classes: Any) -> dict[str, int]:
    if not isinstance(model, Classifier):
        return {}
    labels = sorted(set(as_labels(classes, "classes")))
    if classes != labels:
        raise ValueError("its classes are not distinct and in order")
    model._remember_classes(labels)
    return {"K": len(labels)}


def _encode_param(name: str, value: Any) -> Any:
    value = plain(value)
    if isinstance(value, Mapping):  # JSON's own keys could only be strings.
        return {"pairs": _encode_param(name, list(value.items()))}
    if isinstance(value, (list, tuple)):
        return [_encode_param(name, item) for item in value]
    if value is None or isinstance(value, (int, float, str)):
        return {"infinity": True} if value == math.inf else value
    raise ValueError(f"Cannot save {name}={value!r}: a file holds data, never a callable or code.")


def _decode_param(value: Any) -> Any:
    if isinstance(value, dict):
        return math.inf if "infinity" in value else dict(_decode_param(value["pairs"]))
    return list(map(_decode_param, value)) if isinstance(value, list) else value
