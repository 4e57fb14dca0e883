"""What the benchmark measures. Each module in `cells/` lists its `CELLS`."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class ModelCell:
    """One model on one input. It gives three rows: fit, batch predict and one-row predict."""

    group: str  # What `--model` selects, such as "logistic".
    name: str  # The class in both twins.
    data: str  # A key of `inputs.INPUTS`.
    peers: list[Callable]  # Each makes a scikit-learn model. The fastest one counts.
    params: dict = field(default_factory=dict)
    label: str = ""  # Tells cells of one class apart, such as "rbf".
    agreement: float = 0.99  # The least share of labels that must match the peer's.
    gap: Callable | None = None  # gap(model, X, y): a training objective, for equal accuracy.
    gap_goal: float = 1e-12  # How near its least both must come. This is 1e-6 in probabilities.
    lazy: bool = False  # It builds its index on first use, so a fit is timed with a prediction.
    targets: dict = field(default_factory=dict)  # {"fit": 4}: times scikit-learn.
    row_by_row: bool = False  # Its fit may lose to compiled code.
    slow_reference: bool = False  # The reference is timed only in the full run.
    full: bool = False  # Only in the full run.


@dataclass
class TaskCell:
    """Any other piece of work: a metric, a cross-validation, a command."""

    group: str
    label: str
    data: str  # Describes the input.
    setup: Callable  # Makes the arguments that follow, as a tuple. It is not timed.
    ours: Callable  # ours(twin, *arguments)
    peer: Callable  # peer(*arguments)
    agree: Callable  # agree(our result, the peer's result) is true when they match.
    target: float | None = None
    reference: bool = False  # Whether the reference finishes in seconds.
    small: bool = False  # Iris-sized.
    full: bool = False
