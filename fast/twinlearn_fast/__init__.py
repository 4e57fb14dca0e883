"""The fast twin: the same classifiers as `twinlearn`, with the same answers, on numpy."""

from typing import TYPE_CHECKING

from twinlearn.core.catalogue import PUBLIC, resolve
from twinlearn.core.twins import require_extra

require_extra("fast", "numpy")

if TYPE_CHECKING:
    from twinlearn.core.errors import CollinearityWarning as CollinearityWarning
    from twinlearn.core.errors import ConvergenceWarning as ConvergenceWarning
    from twinlearn.core.errors import DivergenceError as DivergenceError
    from twinlearn.core.errors import ModelFileError as ModelFileError
    from twinlearn.core.errors import NotFittedError as NotFittedError
    from twinlearn.core.errors import SeparationWarning as SeparationWarning
    from twinlearn.core.errors import UndefinedMetricWarning as UndefinedMetricWarning
    from twinlearn.core.estimator import clone as clone
    from twinlearn.core.pipeline import Pipeline as Pipeline
    from twinlearn.core.pipeline import make_pipeline as make_pipeline
    from twinlearn.core.saving import save as save
    from twinlearn_fast.adaline import Adaline as Adaline
    from twinlearn_fast.base import load as load
    from twinlearn_fast.discriminant import LinearDiscriminantAnalysis as LinearDiscriminantAnalysis
    from twinlearn_fast.discriminant import (
        QuadraticDiscriminantAnalysis as QuadraticDiscriminantAnalysis,
    )
    from twinlearn_fast.forest import RandomForestClassifier as RandomForestClassifier
    from twinlearn_fast.logistic_model import LogisticRegression as LogisticRegression
    from twinlearn_fast.model_selection import GridSearchCV as GridSearchCV
    from twinlearn_fast.model_selection import KFold as KFold
    from twinlearn_fast.model_selection import LeaveOneOut as LeaveOneOut
    from twinlearn_fast.model_selection import StratifiedKFold as StratifiedKFold
    from twinlearn_fast.model_selection import cross_val_predict as cross_val_predict
    from twinlearn_fast.model_selection import cross_val_score as cross_val_score
    from twinlearn_fast.model_selection import train_test_split as train_test_split
    from twinlearn_fast.naive_bayes import BernoulliNB as BernoulliNB
    from twinlearn_fast.naive_bayes import CategoricalNB as CategoricalNB
    from twinlearn_fast.naive_bayes import GaussianNB as GaussianNB
    from twinlearn_fast.naive_bayes import MultinomialNB as MultinomialNB
    from twinlearn_fast.neighbors import KNeighborsClassifier as KNeighborsClassifier
    from twinlearn_fast.perceptron import Perceptron as Perceptron
    from twinlearn_fast.preprocessing import StandardScaler as StandardScaler
    from twinlearn_fast.svm_model import SVC as SVC
    from twinlearn_fast.tree import DecisionTreeClassifier as DecisionTreeClassifier
    from twinlearn_fast.tree import export_text as export_text
else:
    __all__ = PUBLIC

    def __getattr__(name: str) -> object:
        globals()[name] = value = resolve(__name__, name)
        return value

    def __dir__() -> list[str]:
        return PUBLIC
