"""Finishing an SVM in long decimals, on arrays of Python objects.

A decimal product costs as much as hundreds of float ones, so this spends as few as it can. It
updates the inverse of the free rows' matrix where the reference solves afresh, and one search for
violators serves a whole queue of them. A linear machine keeps w, needs no K, and screens its rows
in floats. The problem has one optimum, which is the reference's.
"""

from abc import ABC, abstractmethod
from decimal import Decimal, getcontext
from functools import cache

import numpy as np

from twinlearn.core.digits import digits
from twinlearn.core.specs.svm import (
    EPSILON,
    LONG_TOL,
    LONGEST_C,
    LongFit,
    LongKernel,
    kernel_value,
    long_box,
    long_settings,
)
from twinlearn_fast.arrays import Floats, Ints, Longs, blocks, floats, lengthen
from twinlearn_fast.dual import Dual
from twinlearn_fast.svm import box

MOST_PRODUCTS = 1e7  # The work after which the search gives up: a few seconds.
PLAIN_DIGITS = 160  # A product of longer decimals counts as more, by the square of their length.
COSTS = {"poly": 10, "rbf": 50, "callable": 10}  # Of one kernel value, beside its d products.


def long_kernel(A: Floats, B: Floats, kernel: LongKernel) -> Longs:
    """Eq. 7.6 in decimals, for each row of A with each of B."""
    if function := kernel.function:
        return lengthen([[kernel_value(function(a.copy(), b.copy())) for b in B] for a in A])
    U, V = lengthen(A), lengthen(B)
    if kernel.name == "poly":
        return np.asarray((kernel.gamma * (U @ V.T) + kernel.coef0) ** kernel.degree)
    squares = np.array([((u - V) ** 2).sum(axis=1) for u in U])
    # Exponentials are dear, and only the updates of the inverse need all the digits.
    exponents = -kernel.gamma * squares
    with digits(getcontext().prec // 4):
        return np.asarray(np.frompyfunc(Decimal.exp, 1, 1)(exponents))


def finish(dual: Dual, C: Floats, kernel: LongKernel) -> bool:
    """Alg. 6.4, move the dual to its optimum, or return False if that is too much work."""
    (n, d), linear = dual.rows.X.shape, kernel.name == "linear"
    C = np.minimum(C, long_box(float(C.max()), dual.reach))
    if C.max() > LONGEST_C:
        return False
    length, lift, ridge = long_settings(dual.reach, float(C.max()), n)
    products = MOST_PRODUCTS / max(1, length / PLAIN_DIGITS) ** 2
    products -= np.count_nonzero(dual.beta) * d if linear else n * n * (d + COSTS[kernel.name]) / 2
    if products < 0:
        return False
    with digits(length):
        search = (LinearSearch if linear else KernelSearch)(dual, C, kernel, lift, ridge)
        r = search.run(products)
        if r is None:
            return False
        fit = LongFit(search.beta.tolist(), lift * search.total, *search.weights(), length)
    dual.finish_at(fit, r, C)
    return True


class Search(ABC):
    """Alg. 6.4, the search. Subclasses supply the products with K."""

    def __init__(
        self, dual: Dual, C: Floats, kernel: LongKernel, lift: Decimal, ridge: Decimal
    ) -> None:
        self.dual, self.kernel, self.lift, self.ridge = dual, kernel, lift, ridge
        self.beta, (self.low, self.high) = lengthen(dual.beta), map(lengthen, box(dual.y, C))
        self.total = self.beta.sum()
        self.free: Ints = np.empty(0, dtype=np.intp)  # (f,)
        self.inverse: Longs = np.empty((0, 0), dtype=object)  # (f, f)
        self.products = 0
        self._prepare()

    @abstractmethod
    def _prepare(self) -> None: ...

    @abstractmethod
    def _column(self, rows: Ints, j: int) -> Longs:
        """K[rows, j]."""

    @abstractmethod
    def _sums(self, rows: Ints) -> Longs:
        """K[rows] @ β."""

    @abstractmethod
    def weights(self) -> tuple[list[float], float]:
        """w, if there is one, and ‖w‖²."""

    def _move(self, step: Longs) -> None:
        self.beta[self.free] += step
        self.total += step.sum()

    def _all_residuals(self) -> Floats:
        return floats(self._residuals(np.arange(len(self.beta))))

    def _residuals(self, rows: Ints) -> Longs:
        rest = self.lift * self.total + self.ridge * self.beta[rows]
        return np.asarray(lengthen(self.dual.y[rows]) - self._sums(rows) - rest)

    def run(self, most: float) -> Floats | None:
        """The residuals at the optimum, or None if the work runs out or K is no kernel."""
        while True:
            r, can_rise, can_fall = (
                self._all_residuals(),
                self.beta < self.high,
                self.beta > self.low,
            )
            self.products += len(r)
            violators = np.where(r > 0, can_rise, can_fall) & (abs(r) > LONG_TOL)
            if not violators.any():
                return r
            # Rows that the floats left free are likely to stay so. The others wait for them.
            inside = violators & can_rise & can_fall
            queue = np.flatnonzero(inside if inside.any() else violators)
            for row in queue[np.argsort(-abs(r[queue])), None]:
                (r_j,), (j,) = self._residuals(row), row
                if self.beta[j] != (self.high if r_j > 0 else self.low)[j]:
                    if not self._free(j):
                        return None
                    self._settle(self.inverse[:, -1] * r_j)
                if self.products > most:
                    return None

    def _free(self, j: int) -> bool:
        """Alg. 2.5, take one more row into the inverse. Says whether W curves down along it."""
        self.free = np.append(self.free, j)
        k = self._column(self.free, j) + self.lift
        u = np.array([*self.inverse @ k[:-1], Decimal(-1)])
        curvature = self.ridge - k @ u
        grown = np.outer(u, u / curvature)
        grown[:-1, :-1] += self.inverse
        self.inverse = grown
        return bool(curvature > 0)

    def _settle(self, step: Longs) -> None:
        """Take the Newton step, and again what is left of it after each bound that it meets."""
        while len(step):
            free, beta = self.free, self.beta[self.free]
            self.products += 2 * len(free) ** 2 + 200
            bound = np.where(step > 0, self.high[free], self.low[free])
            past = np.flatnonzero(abs(step) > abs(bound - beta))
            room = (bound - beta)[past] / step[past]
            t = min(room, default=1)
            self._move(t * step)
            if not len(past):
                return
            j = past[room.argmin()]
            self.beta[free[j]], others = bound[j], np.arange(len(free)) != j
            column = self.inverse[others, j] / self.inverse[j, j]
            step = (1 - t) * (step[others] - column * step[j])
            self.inverse = (self.inverse[others] - np.outer(column, self.inverse[j]))[:, others]
            self.free = free[others]


class KernelSearch(Search):
    def _prepare(self) -> None:
        self.K = long_kernel(self.dual.rows.X, self.dual.rows.X, self.kernel)

    def _column(self, rows: Ints, j: int) -> Longs:
        return np.asarray(self.K[j, rows])

    def _sums(self, rows: Ints) -> Longs:
        self.products += len(rows) * len(self.beta)
        return np.asarray(self.K[rows] @ self.beta)

    def weights(self) -> tuple[list[float], float]:
        return [], float(self.beta @ self.K @ self.beta)


class LinearSearch(Search):
    def _prepare(self) -> None:
        self.origin, used = lengthen(self.kernel.origin), np.flatnonzero(self.dual.beta)
        self.w, self.centred = self.origin * 0, cache(self._centred)
        for part in blocks(len(used), len(self.w)):
            self.w += self.beta[used[part]] @ self._centred(used[part])

    def _centred(self, rows: Ints | int) -> Longs:
        return np.asarray(lengthen(self.dual.rows.X[rows]) - self.origin)

    def _rows(self, rows: Ints) -> Longs:
        self.products += len(rows) * len(self.w)
        return np.array([self.centred(i) for i in rows.tolist()]).reshape(-1, len(self.w))

    def _column(self, rows: Ints, j: int) -> Longs:
        return np.asarray(self._rows(rows) @ self.centred(j))

    def _sums(self, rows: Ints) -> Longs:
        return np.asarray(self._rows(rows) @ self.w)

    def _move(self, step: Longs) -> None:
        super()._move(step)
        self.w += step @ self._rows(self.free)

    def _all_residuals(self) -> Floats:
        """Floats settle the sign of all but a few."""
        Z, w, b = self.dual.rows.Z, floats(self.w), float(self.lift * self.total)
        r = self.dual.y - Z @ w - b
        error = (len(w) + 4) * EPSILON * (1 + abs(Z) @ abs(w) + abs(b))
        close = np.flatnonzero(~(abs(r) > 2 * error + LONG_TOL))
        r[close] = floats(self._residuals(close))
        return floats(r)

    def weights(self) -> tuple[list[float], float]:
        return floats(self.w).tolist(), float(self.w @ self.w)
