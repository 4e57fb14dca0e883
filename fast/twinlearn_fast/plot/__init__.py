"""Figures for either twin's models, on matplotlib.

Each function draws on `ax`, or on a new pyplot figure if it is None, and returns the Axes.
"""

from twinlearn.core.twins import require_extra

require_extra("plot", "matplotlib")

from twinlearn_fast.plot.evaluation import (  # noqa: E402
    calibration,
    confusion_matrix,
    precision_recall,
    roc,
)
from twinlearn_fast.plot.regions import decision_regions  # noqa: E402
from twinlearn_fast.plot.style import COLORS  # noqa: E402
from twinlearn_fast.plot.training import (  # noqa: E402
    cost_history,
    regularization_path,
    validation_curve,
)
from twinlearn_fast.plot.trees import tree  # noqa: E402

__all__ = [
    "COLORS",
    "calibration",
    "confusion_matrix",
    "cost_history",
    "decision_regions",
    "precision_recall",
    "regularization_path",
    "roc",
    "tree",
    "validation_curve",
]
