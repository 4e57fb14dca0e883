"""Classical classifiers in plain Python, to read beside the lecture notes.

`twinlearn_fast` has the same names, on numpy.
"""

from typing import TYPE_CHECKING

from twinlearn.core.catalogue import PUBLIC, resolve

__version__ = "0.1.0"

if TYPE_CHECKING:
    from twinlearn.adaline import Adaline as Adaline
    from twinlearn.base import load as load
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
    from twinlearn.discriminant import LinearDiscriminantAnalysis as LinearDiscriminantAnalysis
    from twinlearn.discriminant import (
        QuadraticDiscriminantAnalysis as QuadraticDiscriminantAnalysis,
    )
    from twinlearn.forest import RandomForestClassifier as RandomForestClassifier
    from twinlearn.logistic_model import LogisticRegression as LogisticRegression
    from twinlearn.model_selection import GridSearchCV as GridSearchCV
    from twinlearn.model_selection import KFold as KFold
    from twinlearn.model_selection import LeaveOneOut as LeaveOneOut
    from twinlearn.model_selection import StratifiedKFold as StratifiedKFold
    from twinlearn.model_selection import cross_val_predict as cross_val_predict
    from twinlearn.model_selection import cross_val_score as cross_val_score
    from twinlearn.model_selection import train_test_split as train_test_split
    from twinlearn.naive_bayes import BernoulliNB as BernoulliNB
    from twinlearn.naive_bayes import CategoricalNB as CategoricalNB
    from twinlearn.naive_bayes import GaussianNB as GaussianNB
    from twinlearn.naive_bayes import MultinomialNB as MultinomialNB
    from twinlearn.neighbors import KNeighborsClassifier as KNeighborsClassifier
    from twinlearn.perceptron import Perceptron as Perceptron
    from twinlearn.preprocessing import StandardScaler as StandardScaler
    from twinlearn.svm_model import SVC as SVC
    from twinlearn.tree import DecisionTreeClassifier as DecisionTreeClassifier
    from twinlearn.tree import export_text as export_text
else:
    __all__ = PUBLIC

    def __getattr__(name: str) -> object:
        globals()[name] = value = resolve(__name__, name)
        return value

    def __dir__() -> list[str]:
        return PUBLIC
