"""The public names of a twin, and where each lives. Modules load when they are first used."""

from importlib import import_module
from typing import Any

MODELS = {
    "Perceptron": "perceptron",
    "Adaline": "adaline",
    "LogisticRegression": "logistic_model",
    "SVC": "svm_model",
    "DecisionTreeClassifier": "tree",
    "RandomForestClassifier": "forest",
    "KNeighborsClassifier": "neighbors",
    "GaussianNB": "naive_bayes",
    "MultinomialNB": "naive_bayes",
    "BernoulliNB": "naive_bayes",
    "CategoricalNB": "naive_bayes",
    "LinearDiscriminantAnalysis": "discriminant",
    "QuadraticDiscriminantAnalysis": "discriminant",
    "StandardScaler": "preprocessing",
}

_IN_EACH_TWIN = MODELS | {
    "load": "base",
    "export_text": "tree",
    "train_test_split": "model_selection",
    "KFold": "model_selection",
    "StratifiedKFold": "model_selection",
    "LeaveOneOut": "model_selection",
    "cross_val_score": "model_selection",
    "cross_val_predict": "model_selection",
    "GridSearchCV": "model_selection",
}

_IN_CORE = {
    "Pipeline": "pipeline",
    "make_pipeline": "pipeline",
    "clone": "estimator",
    "save": "saving",
    "ConvergenceWarning": "errors",
    "SeparationWarning": "errors",
    "CollinearityWarning": "errors",
    "UndefinedMetricWarning": "errors",
    "NotFittedError": "errors",
    "DivergenceError": "errors",
    "ModelFileError": "errors",
}

PUBLIC = sorted(_IN_EACH_TWIN | _IN_CORE)


def resolve(twin: str, name: str) -> Any:
    """A public name or a module of the package called `twin`."""
    if name in _IN_CORE:
        return getattr(import_module(f"twinlearn.core.{_IN_CORE[name]}"), name)
    if name in _IN_EACH_TWIN:
        return getattr(import_module(f"{twin}.{_IN_EACH_TWIN[name]}"), name)
    from importlib.util import find_spec

    if name.isidentifier() and not name.startswith("_") and find_spec(f"{twin}.{name}"):
        return import_module(f"{twin}.{name}")
    raise AttributeError(f"module {twin!r} has no attribute {name!r}")
