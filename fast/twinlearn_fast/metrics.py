"""How good predictions are (chapter 12)."""

import numpy as np

from twinlearn.core.inputs import check_same_length
from twinlearn.core.types import Data
from twinlearn_fast.arrays import as_labels


def accuracy_score(y_true: Data, y_pred: Data) -> float:
    """Eq. 12.2, the share of rows that are predicted correctly."""
    truth, predicted = as_labels(y_true, "y_true"), as_labels(y_pred, "y_pred")
    check_same_length(y_true=len(truth), y_pred=len(predicted))
    return int(np.count_nonzero(truth == predicted)) / len(truth)
