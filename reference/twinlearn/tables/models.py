"""The models on offer, by their short names, and the folds that they are tried on."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from twinlearn.core.checks import check_whole, plain
from twinlearn.core.twins import default_twin, load_twin
from twinlearn.tables.cells import quoted
from twinlearn.tables.coding import check_size, encode, feature_names, learn
from twinlearn.tables.table import Table


@dataclass(frozen=True)
class Recipe:
    """A class of either twin, with the parameters that suit standardised data."""

    model: str
    params: Mapping[str, Any] = field(default_factory=dict)
    scaled: bool = True  # Trees gain nothing from scaling, and its rounding could move a split.
    optimised: bool = False  # The twins reach its optimum by different routes.

    def build(self, twin: ModuleType, /, **params: Any) -> Any:
        """An unfitted model."""
        model = getattr(twin, self.model)(**self.params)
        if unknown := sorted(params.keys() - model.get_params()):
            known = ", ".join(model.get_params())
            raise ValueError(f"{self.model} has no parameter {unknown[0]!r}; it has {known}.")
        return model.set_params(**params)

    def scaler(self, twin: ModuleType) -> Any:
        """The unfitted step that comes before the model."""
        return twin.StandardScaler(with_mean=self.scaled, with_std=self.scaled)


RECIPES = {
    "perceptron": Recipe("Perceptron", {"epochs": 10, "shuffle": True}),
    "adaline": Recipe("Adaline"),
    "logistic": Recipe("LogisticRegression", {"C": 1.0}, optimised=True),
    "linear-svm": Recipe("SVC", {"kernel": "linear"}, optimised=True),
    "svm": Recipe("SVC", optimised=True),
    "tree": Recipe("DecisionTreeClassifier", scaled=False),
    "forest": Recipe("RandomForestClassifier", {"n_jobs": -1}, scaled=False),
    "knn": Recipe("KNeighborsClassifier"),
    # A one-hot column is often constant within a class, and a tiny variance would let it rule.
    "naive-bayes": Recipe("GaussianNB", {"var_smoothing": 0.01}),
    "lda": Recipe("LinearDiscriminantAnalysis"),
    "qda": Recipe("QuadraticDiscriminantAnalysis"),
}


def model_name(text: str) -> str:
    """The short name of a model, from that name or its class's.

    >>> model_name("Naive_Bayes"), model_name("SVC")
    ('naive-bayes', 'svm')
    """
    names = {recipe.model.lower(): name for name, recipe in RECIPES.items()}
    names |= {name.replace("-", ""): name for name in RECIPES}
    if (name := names.get(re.sub(r"[-_ ]", "", text.lower()))) is None:
        raise ValueError(f"There is no model {quoted(text)}. Choose from {', '.join(RECIPES)}.")
    return name


def chosen_twin(twin: ModuleType | str | None) -> ModuleType:
    """A twin's package, from itself or its name. None is the fastest that is installed."""
    return twin if isinstance(twin, ModuleType) else load_twin(twin or default_twin())


class Fold:
    """Training and test rows, coded and scaled by what the training rows alone teach."""

    def __init__(self, table: Table, twin: ModuleType, train: list[int], test: list[int]) -> None:
        seen, unseen = (
            [[column.values[i] for i in rows] for column in table.features]
            for rows in (train, test)
        )
        codings = list(map(learn, table.features, seen))
        self.twin, self.test, self.names = twin, test, feature_names(codings)
        self.y_train, self.y_test = ([table.labels[i] for i in rows] for rows in (train, test))
        # A scaler that changes nothing puts the rows in the twin's container, once for all models.
        rows = encode(codings, seen), encode(codings, unseen)
        same = twin.StandardScaler(with_mean=False, with_std=False).fit(rows[0][:1])
        self._rows = {False: (same.transform(rows[0]), same.transform(rows[1]))}

    def rows(self, recipe: Recipe) -> tuple[Any, Any]:
        """The training rows and the test rows, as this model takes them."""
        if recipe.scaled not in self._rows:
            train, test = self._rows[False]
            scaler = recipe.scaler(self.twin).fit(train)
            self._rows[True] = scaler.transform(train), scaler.transform(test)
        return self._rows[recipe.scaled]


def splits(table: Table, twin: ModuleType, k: int, seed: int) -> list[tuple[list[int], list[int]]]:
    """Shuffled, stratified training and test rows. A tiny table gets a fold for each row."""
    check_whole("folds", k, at_least=2)
    check_whole("seed", seed, at_least=0)
    check_size(table.features)
    splitter = twin.StratifiedKFold(min(k, len(table.labels)), random_state=seed)
    with heard():  # Rare classes are reported by name elsewhere.
        pairs = list(splitter.split(table.labels, table.labels))
    return [(plain(train), plain(test)) for train, test in pairs]


@contextmanager
def heard() -> Iterator[list[warnings.WarningMessage]]:
    """Collect warnings, so that they can be reported beside the result."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield caught


def by_name(message: object, classes: Sequence[str], features: Sequence[str]) -> str:
    """A model's message, with names where it has the numbers of classes and columns.

    >>> by_name("Column 0 is constant in class 1.", ["no", "yes"], ["age"])
    "Column 'age' is constant in class 'yes'."
    """

    def rename(match: re.Match[str]) -> str:
        names = classes if match[1].lower() == "class" else features
        numbers = map(int, match[2].split(", "))
        return f"{match[1]} " + ", ".join(
            quoted(names[i]) if i < len(names) else str(i) for i in numbers
        )

    return re.sub(r"(?i)\b(class|columns?) (\d+(?:, \d+)*)", rename, str(message))
