"""How good predictions are (chapter 12). Each metric lives in the module for its input.

`counting` and `label_scores` take predicted labels, `confusion` a matrix or counts, `ranking`
scores, and `calibration` probabilities.
"""

from twinlearn.calibration import brier_score_loss, calibration_curve, log_loss
from twinlearn.confusion import (
    accuracy,
    balanced_accuracy,
    class_counts,
    f1,
    kappa,
    matthews,
    precision,
    recall,
    specificity,
    weighted_mean,
)
from twinlearn.counting import confusion_matrix
from twinlearn.label_scores import (
    accuracy_score,
    balanced_accuracy_score,
    classification_report,
    cohen_kappa_score,
    f1_score,
    matthews_corrcoef,
    precision_score,
    recall_score,
    specificity_score,
)
from twinlearn.ranking import (
    auc,
    average_precision_score,
    best_threshold,
    cost_threshold,
    precision_recall_curve,
    roc_auc_score,
    roc_curve,
    threshold_counts,
)

__all__ = [
    "accuracy",
    "accuracy_score",
    "auc",
    "average_precision_score",
    "balanced_accuracy",
    "balanced_accuracy_score",
    "best_threshold",
    "brier_score_loss",
    "calibration_curve",
    "class_counts",
    "classification_report",
    "cohen_kappa_score",
    "confusion_matrix",
    "cost_threshold",
    "f1",
    "f1_score",
    "kappa",
    "log_loss",
    "matthews",
    "matthews_corrcoef",
    "precision",
    "precision_recall_curve",
    "precision_score",
    "recall",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
    "specificity",
    "specificity_score",
    "threshold_counts",
    "weighted_mean",
]
