"""Steps that are fitted and applied in turn. A pipeline holds either twin's models."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from twinlearn.core.estimator import Estimator, clone
from twinlearn.core.types import Data

# Methods of the last step, which a pipeline has only if that step does.
_METHODS = {
    "predict",
    "predict_proba",
    "predict_log_proba",
    "decision_function",
    "pairwise_decision_function",
    "kneighbors",
    "transform",
    "score",
}


@dataclass(eq=False, repr=False)
class Pipeline(Estimator):
    """Named transformers, then a last model. `name__parameter` reaches a step's parameter."""

    steps: Sequence[tuple[str, Any]]

    def fit(self, X: Data, y: Data | None = None) -> Self:
        """Fit each step on the output of those before it."""
        self._check_steps()
        # Copies are trained, so that a step that fails leaves every step as it was.
        drafts = [clone(step) for _, step in self.steps]
        for draft in drafts[:-1]:
            X = draft.fit(X, y).transform(X)
        drafts[-1].fit(X, y)
        for (_, step), draft in zip(self.steps, drafts):
            step.__dict__ = vars(draft) | step.get_params(deep=False)
        return self

    @property
    def named_steps(self) -> dict[str, Any]:
        """The steps by name."""
        return dict(self.steps)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """`steps`, and with `deep` each step and each step's parameters too."""
        params: dict[str, Any] = {"steps": self.steps}
        for name, step in self.steps if deep else ():
            params[name] = step
            params |= {f"{name}__{key}": value for key, value in step.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Replace `steps`, one step by its name, or a step's parameter."""
        self.steps = params.pop("steps", self.steps)
        if params.keys() & self.named_steps.keys():
            self.steps = [(name, params.pop(name, step)) for name, step in self.steps]
        self._check_names(params)
        for key, value in params.items():
            name, _, parameter = key.partition("__")
            self[name].set_params(**{parameter: value})
        return self

    def __getitem__(self, key: int | str | slice) -> Any:
        if isinstance(key, slice):
            return Pipeline(self.steps[key])
        return self.named_steps[key] if isinstance(key, str) else self.steps[key][1]

    def __len__(self) -> int:
        return len(self.steps)

    def __getattr__(self, name: str) -> Any:
        if name in _METHODS:
            return self._after_transforms(getattr(self[-1], name))
        if name == "classes_":
            return self[-1].classes_
        if name in ("n_features_in_", "feature_names_in_"):
            return getattr(self[0], name)
        raise AttributeError(f"Pipeline has no attribute {name!r}.")

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self[-1], "n_features_in_")

    def _after_transforms(self, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(X: Data, *args: Any, **kwargs: Any) -> Any:
            for _, step in self.steps[:-1]:
                X = step.transform(X)
            return method(X, *args, **kwargs)

        call.__name__, call.__doc__ = method.__name__, method.__doc__
        return call

    def _check_steps(self) -> None:
        pairs = isinstance(self.steps, Sequence) and all(
            isinstance(pair, (tuple, list)) and len(pair) == 2 and isinstance(pair[0], str)
            for pair in self.steps
        )
        if not (pairs and self.steps):
            raise ValueError("steps must be (name, model) pairs; make_pipeline names them for you.")
        names = [name for name, _ in self.steps]
        for i, (name, step) in enumerate(self.steps):
            if names.count(name) > 1 or "__" in name or name == "steps":
                raise ValueError(f"Rename step {name!r}: names are unique and have no '__'.")
            needs = "fit" if i == len(names) - 1 else "transform"
            if isinstance(step, type) or not hasattr(step, needs):
                raise ValueError(f"Step {name!r} must be a model with {needs}(); got {step!r}.")


def make_pipeline(*steps: Any) -> Pipeline:
    """A pipeline whose steps are named after their classes, in lower case."""
    names = [type(step).__name__.lower() for step in steps]
    counts = Counter(names)
    unique = [
        f"{name}-{names[: i + 1].count(name)}" if counts[name] > 1 else name
        for i, name in enumerate(names)
    ]
    return Pipeline(list(zip(unique, steps)))
