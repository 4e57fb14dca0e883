"""DecisionTreeClassifier and RandomForestClassifier."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import accumulate, pairwise
from typing import Any, ClassVar, TypeVar

from twinlearn.core.checks import (
    check_choice,
    check_flag,
    check_number,
    check_seed,
    check_whole,
    plain,
)
from twinlearn.core.estimator import Spec, parameters
from twinlearn.core.state import Field
from twinlearn.core.tree_record import RowPath, check_nodes, row_path, rules
from twinlearn.core.types import Data

CRITERIA = ("gini", "entropy", "error")

T = TypeVar("T", bound="DecisionTreeSpec")


@dataclass(frozen=True)
class Growth:
    """How one tree is grown, with the parameters turned into plain numbers."""

    criterion: str = "gini"
    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    max_features: int | None = None  # None is every feature, in order and with no draw.
    ccp_alpha: float = 0.0


@parameters
class TreesSpec(Spec):
    """What a tree and a forest share. Both keep their nodes end to end, tree after tree."""

    criterion: str = "gini"
    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    max_features: int | float | str | None = None
    ccp_alpha: float = 0.0
    random_state: int = 0

    # The children follow from the order of the nodes, and the impurities from the counts.
    _state: ClassVar[Mapping[str, Field]] = {
        "_criterion": Field(int),  # Its position in CRITERIA, when the model was fitted.
        "_node_counts": Field(int, "T"),
        "_feature": Field(int, "N"),
        "_threshold": Field(float, "N"),
        "_counts": Field(int, "NK"),
    }

    def _check_params(self) -> None:
        check_choice("criterion", self.criterion, CRITERIA)
        check_whole("max_depth", self.max_depth, at_least=1, optional=True)
        check_whole("min_samples_split", self.min_samples_split, at_least=2)
        check_whole("min_samples_leaf", self.min_samples_leaf, at_least=1)
        _check_amount("max_features", self.max_features, ("sqrt", "log2"))
        check_number("ccp_alpha", self.ccp_alpha, at_least=0)
        check_seed(self.random_state)

    def _check_state(self) -> None:
        state = vars(self)
        sizes = plain(state["_node_counts"])
        if state["_criterion"] not in range(len(CRITERIA)):
            raise ValueError("its criterion is unknown")
        if not sizes or min(sizes) < 1 or sum(sizes) != len(state["_feature"]):
            raise ValueError("its nodes do not add up to its trees")
        for feature, _, counts in self._each_tree():
            check_nodes(plain(feature), plain(counts), self.n_features_in_)

    def _growth(self) -> Growth:
        d, asked = self.n_features_in_, self.max_features
        if isinstance(asked, str):
            asked = max(1, math.isqrt(d) if asked == "sqrt" else int(math.log2(d)))
        return Growth(
            self.criterion,
            self.max_depth,
            self.min_samples_split,
            self.min_samples_leaf,
            None if asked is None else _amount("max_features", asked, d, "features"),
            self.ccp_alpha,
        )

    def _keep(self, node_counts: Any, feature: Any, threshold: Any, counts: Any) -> None:
        """Hold on to the nodes that were grown."""
        values = (CRITERIA.index(self.criterion), node_counts, feature, threshold, counts)
        vars(self).update(zip(TreesSpec._state, values))

    def _each_tree(self) -> Iterator[tuple[Any, Any, Any]]:
        """Each tree's features, thresholds and counts."""
        state = vars(self)
        for a, b in pairwise(accumulate(plain(state["_node_counts"]), initial=0)):
            yield state["_feature"][a:b], state["_threshold"][a:b], state["_counts"][a:b]

    def _nodes(self) -> tuple[Any, Any, Any, str]:
        """All the features, thresholds and counts, and the criterion that they were grown by."""
        self._check_fitted()
        state = vars(self)
        criterion = CRITERIA[state["_criterion"]]
        return state["_feature"], state["_threshold"], state["_counts"], criterion


@parameters
class DecisionTreeSpec(TreesSpec):
    def _check_state(self) -> None:
        super()._check_state()
        if len(vars(self)["_node_counts"]) != 1:
            raise ValueError("it holds more than one tree")

    def get_depth(self: Any) -> int:
        """The most questions that any row is asked."""
        return int(self.tree_.max_depth)

    def get_n_leaves(self: Any) -> int:
        """The number of leaves."""
        return int(self.tree_.n_leaves)

    def path(self: Any, row: Data, feature_names: Sequence[str] | None = None) -> RowPath:
        """The questions that one row meets on its way to a leaf. Print it to read them."""
        values = plain(self._query([row])[0])
        labels = getattr(row, "index", None)  # A row of a DataFrame carries the columns' names.
        if labels is not None and not callable(labels) and all(type(k) is str for k in labels):
            self._check_columns(len(values), list(labels))
        return row_path(self.tree_, values, self._feature_names(feature_names), self._classes)

    def _feature_names(self, given: Sequence[str] | None) -> list[str]:
        if given is None:
            return self._names or [f"feature_{j}" for j in range(self.n_features_in_)]
        return _names("feature_names", given, self.n_features_in_)


@parameters
class RandomForestSpec(TreesSpec):
    n_estimators: int = 100
    max_features: int | float | str | None = "sqrt"
    max_samples: int | float | None = None
    oob_score: bool = False
    n_jobs: int | None = None

    _state: ClassVar[Mapping[str, Field]] = {
        **TreesSpec._state,
        "oob_score_": Field(float, optional=True),
        "n_oob_rows_": Field(int, optional=True),
        "oob_decision_function_": Field(float, "nK", optional=True),
    }

    def _check_params(self) -> None:
        super()._check_params()
        check_whole("n_estimators", self.n_estimators, at_least=1)
        _check_amount("max_samples", self.max_samples)
        check_flag("oob_score", self.oob_score)
        self._threads()

    def _threads(self) -> int:
        n_jobs = 1 if self.n_jobs is None else plain(self.n_jobs)
        if type(n_jobs) is not int or not (n_jobs == -1 or n_jobs >= 1):
            raise ValueError(
                f"n_jobs must be a number of threads, -1 for every core, or None; got {n_jobs!r}."
            )
        return n_jobs if n_jobs > 0 else os.cpu_count() or 1

    def _growth(self) -> Growth:
        """A forest draws the features' order even when it uses them all, so ties favour none."""
        growth = super()._growth()
        return replace(growth, max_features=growth.max_features or self.n_features_in_)

    def _sample_size(self, n: int) -> int:
        asked = self.max_samples
        return n if asked is None else _amount("max_samples", asked, n, "rows")

    def _members(self, kind: type[T]) -> list[T]:
        """The trees, each as a fitted model of its own."""
        params = {field.name: getattr(self, field.name) for field in fields(Growth)}
        params["criterion"] = self._nodes()[-1]
        members: list[Any] = []
        for nodes in self._each_tree():
            member: Any = kind(**params)
            member._remember_columns(self.n_features_in_, self._names)
            member._remember_classes(self._classes)
            member._keep(member._container([len(nodes[0])], int), *nodes)
            members.append(member)
        return members


def tree_as_text(
    model: Any,
    feature_names: Sequence[str] | None,
    class_names: Sequence[str] | None,
    max_depth: int | None,
    decimals: int | None,
) -> str:
    """What `export_text` returns, in either twin."""
    if not isinstance(model, DecisionTreeSpec):
        raise ValueError(
            f"export_text needs a DecisionTreeClassifier, not a {type(model).__name__}. "
            "For a forest, pass one of its estimators_."
        )
    check_whole("max_depth", max_depth, at_least=0, optional=True)
    check_whole("decimals", decimals, at_least=0, optional=True)
    fitted: Any = model
    tree, classes = fitted.tree_, fitted._classes
    if class_names is not None:
        classes = _names("class_names", class_names, len(classes))
    return rules(tree, model._feature_names(feature_names), classes, max_depth, decimals)


def check_counts(counts: Sequence[float]) -> None:
    """Require the class counts of a node that some row reaches."""
    if not (all(0 <= count < math.inf for count in counts) and sum(counts) > 0):
        found = ", ".join(f"{count:g}" for count in counts)
        raise ValueError(f"Class counts must be at least 0, and not all 0; got [{found}].")


def nothing_out_of_bag() -> ValueError:
    """The error for an out-of-bag score with no row to score."""
    return ValueError(
        "Every tree drew every row, so none is out of bag: raise n_estimators, "
        "lower max_samples, or set oob_score=False."
    )


def _names(name: str, given: Sequence[str], size: int) -> list[str]:
    names = [given] if isinstance(given, str) else list(map(str, given))
    if len(names) != size:
        raise ValueError(f"{name} must hold {size} names; got {len(names)}.")
    return names


def _check_amount(name: str, value: object, words: tuple[str, ...] = ()) -> None:
    value = plain(value)
    whole, share = type(value) is int and value >= 1, type(value) is float and 0 < value <= 1
    if not (whole or share or value is None or value in words):
        raise ValueError(
            f"{name} must be a whole number, at least 1, a share above 0 and at most 1.0, "
            f"{''.join(f'{word!r}, ' for word in words)}or None for all; got {value!r}."
        )


def _amount(name: str, value: float, total: int, unit: str) -> int:
    """A count as it is, or a share of the total, rounded down."""
    if isinstance(value, float):
        return max(1, int(value * total + 1e-9))  # 0.29 × 100 is just under 29 in floating point.
    if value > total:
        raise ValueError(f"{name} is {value}, but X has only {total} {unit}: lower it.")
    return value
