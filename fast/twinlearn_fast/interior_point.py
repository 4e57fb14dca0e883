"""The linear SVM by a primal-dual interior point method.

Keep every αᵢ strictly inside (0, C), and ask that each product in the KKT conditions equal μ
instead of 0. Newton's method on those conditions reduces to d + 1 equations in w and b, so a step
costs O(nd²), and a few dozen steps take μ to nothing whatever n is. The result is rounded onto
the bounds, and `working_sets` then holds it to the same stopping rule as any other fit.
"""

import numpy as np

from twinlearn_fast.arrays import Floats
from twinlearn_fast.box_steps import project
from twinlearn_fast.svm import box

MOST_STEPS = 100
GAP = 1e-11  # Stop when the duality gap is this share of Σα.
TO_BOUNDARY = 0.995  # Of the way to the nearest bound that a step goes.
BLOCK_VALUES = 2**16


def interior_point(Z: Floats, y: Floats, C: Floats) -> Floats:
    """Eq. 6.9, a feasible β that very nearly meets the KKT conditions for K = ZZᵀ."""
    n, d = Z.shape
    A = np.empty((d + 1, n))  # Column i is yᵢ·(1, zᵢ), so that wᵀA is yᵢf(xᵢ).
    A[0] = y
    np.multiply(Z.T, y, out=A[1:])
    penalised = np.minimum(np.arange(d + 1.0), 1.0)
    w = np.zeros(d + 1)
    room = np.stack([C / 2, C / 2])  # (2, n): α, and C − α
    price = np.ones((2, n))  # (2, n): the excess over the margin, and the slack ξ
    for _ in range(MOST_STEPS):
        gap = float(np.vdot(room, price))
        if gap <= GAP * room[0].sum():
            break
        try:
            step, d_w, d_room, d_price = _newton(A, penalised, w, room, price, gap)
        except np.linalg.LinAlgError:
            break
        if not (step > 1e-8 and np.isfinite(d_w).all()):  # Rounding has taken over.
            break
        w += step * d_w
        room += step * d_room
        price += step * d_price
    return _rounded(y, C, room, price)


def _newton(
    A: Floats, penalised: Floats, w: Floats, room: Floats, price: Floats, gap: float
) -> tuple[float, Floats, Floats, Floats]:
    """Mehrotra's step: aim at μ = 0, see how far that gets, then aim at a μ within reach."""
    inverse = 1 / room
    ratio = price * inverse
    weight = 1 / (ratio[0] + ratio[1])  # (n,), large for the rows on the margin
    H = _weighted_gram(A, weight)
    H.ravel()[:: len(H) + 1] += penalised
    shortfall, d_room = 1 - w @ A, np.empty_like(room)

    def direction(h: Floats) -> Floats:
        d_w = np.linalg.solve(H, A @ (room[0] + weight * h) - penalised * w)
        np.multiply(weight, h - d_w @ A, out=d_room[0])
        np.negative(d_room[0], out=d_room[1])
        return d_w

    direction(shortfall)
    change = d_room * inverse  # A price's relative change is −1 less its room's.
    step = 1 / max(1.0, -float(change.min()), 1 + float(change.max()))
    cross = d_room * price
    cross *= -1 - change  # Δroom · Δprice
    left = max(0.0, 1 - step + step**2 * float(cross.sum()) / gap)
    aim = left**3 * gap / room.size - cross
    aim *= inverse
    d_w = direction(shortfall + aim[0] - aim[1])
    d_price = aim - price
    d_price -= ratio * d_room
    worst = -min(float((d_room * inverse).min()), float((d_price / price).min()))
    return TO_BOUNDARY / max(TO_BOUNDARY, worst), d_w, d_room, d_price


def _weighted_gram(A: Floats, weight: Floats) -> Floats:
    """A·diag(weight)·Aᵀ, from blocks that stay in cache."""
    root, H = np.sqrt(weight), np.zeros((len(A), len(A)))
    width = max(512, BLOCK_VALUES // len(A))
    for start in range(0, len(root), width):
        part = A[:, start : start + width] * root[start : start + width]
        H += part @ part.T
    return H


def _rounded(y: Floats, C: Floats, room: Floats, price: Floats) -> Floats:
    """Put a row on the bound whose price outweighs its room, then restore Σβ = 0."""
    at_zero, at_C = room < price * np.minimum(C, room[0].max())
    beta = y * np.where(at_zero, 0.0, np.where(at_C, C, np.minimum(room[0], C)))
    low, high = box(y, C)
    free = ~(at_zero | at_C)
    held = beta[~free].sum()
    if low[free].sum() < -held < high[free].sum():  # The free rows alone can restore it.
        share = -held / np.count_nonzero(free)
        moved = project(beta[free] - share, low[free] - share, high[free] - share)[0]
        beta[free] = np.clip(moved + share, low[free], high[free])
    total = abs(beta).sum()
    return beta if abs(beta.sum()) <= 1e-14 * total else project(beta, low, high)[0]
