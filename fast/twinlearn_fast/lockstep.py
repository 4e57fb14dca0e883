"""SMO for every pair of classes at once.

With many small pairs, the cost of a fit is the number of numpy calls. So the pairs share one
kernel matrix, and each call here takes an SMO step in all of them. Classes are padded to one size
with rows whose C is 0. `working_sets` then checks each pair, and finishes those that need it.
"""

import numpy as np

from twinlearn.core.specs.svm import EPSILON
from twinlearn_fast.arrays import Floats, Ints
from twinlearn_fast.gram import Rows, block
from twinlearn_fast.svm import contests

MOST_ROWS = 2600  # In the shared kernel matrix, with the padding.
MOST_PADDING = 2.0  # Padded rows over real ones.
MOST_VALUES = 2**17  # In one array of all the pairs' residuals.
HANDOVER = 0.02  # Below this violation, a Newton step is the quicker way on.
STRAGGLERS = 0.1  # The share of the pairs that is not waited for.
CHECK_EVERY = 8


def suits_lockstep(counts: list[int]) -> bool:
    """Whether classes of these sizes are many, small and even enough."""
    padded = len(counts) * max(counts)
    small = padded <= min(MOST_ROWS, MOST_PADDING * sum(counts))
    return small and len(counts) > 2 and padded * (len(counts) - 1) <= MOST_VALUES


def lockstep(rows: Rows, counts: Ints, C: Floats, tol: float) -> list[tuple[Floats, Floats]]:
    """Alg. 6.1, with the two worst violators as each step's pair. Gives β and r for each machine.

    The rows are sorted by class, and C is each class's penalty.
    """
    K, w = len(counts), int(counts.max())
    real = np.arange(w) < counts[:, None]  # (K, w)
    padded = rows[((counts.cumsum() - counts)[:, None] + real * np.arange(w)).ravel()]
    kernel = block(padded, padded.mirrored())  # (Kw, Kw)
    classes = np.array(contests(K)[:2]).T  # (P, 2)
    y = np.empty((len(classes), 2 * w))
    y[:, :w], y[:, w:] = -1.0, 1.0
    limit = (real * C[:, None])[classes].reshape(y.shape)
    room = np.array([limit * (y > 0), limit * (y < 0)])  # (2, P, 2w): for β to rise, and to fall
    r = y.copy()
    _climb(kernel, classes, room, r, max(tol, HANDOVER))
    alpha, spare = np.where(y > 0, room[::-1], room)
    beta = y * np.where(spare > 0, np.minimum(alpha, limit), limit)
    kept = real[classes].reshape(y.shape)
    return [(b[keep], r_p[keep]) for b, r_p, keep in zip(beta, r, kept)]


def _climb(kernel: Floats, classes: Ints, room: Floats, r: Floats, goal: float) -> None:
    """Step in place. Flat positions in the (2, P, 2w) arrays pick each pair's rows i and j."""
    P, m = r.shape
    w, flat = m // 2, 64 * EPSILON * (float(kernel.diagonal().max()) or 1.0)
    # A row of a pair's kernel matrix is two pieces of a row of the shared one.
    pieces = kernel.reshape(-1, w)
    source = (classes[:, :, None] * w + np.arange(w)).reshape(P, m, 1) * (len(kernel) // w)
    source = (source + classes[:, None]).reshape(P * m, 2)
    starts, sides = np.arange(0, P * m, m), np.array([[0], [P * m]])
    moves = np.array([[[0], [P * m]], [[P * m], [0]]])  # The room that is spent, and that gained.
    spend_and_gain = np.array([-1.0, 1.0])[:, None, None]
    closed, wish = np.where(room > 0, 0.0, -np.inf), np.empty(room.shape)
    rooms, closures = room.reshape(-1), closed.reshape(-1)
    for step in range(1, m + 1):
        np.add(closed[0], r, out=wish[0])
        np.subtract(closed[1], r, out=wish[1])
        ij = wish.argmax(axis=2) + starts  # (2, P)
        rise, fall = wish.take(ij + sides)
        violation = np.maximum(rise + fall, 0.0)
        if step % CHECK_EVERY == 0 and np.count_nonzero(violation > goal) <= STRAGGLERS * P:
            return
        change, K_j = pieces.take(source.take(ij, axis=0), axis=0).reshape(2, P, m)
        change -= K_j
        at_i, at_j = change.take(ij)
        places = ij + moves  # (2, 2, P)
        left = rooms.take(places)
        t = np.minimum(
            violation / np.maximum(at_i - at_j, flat), np.minimum(left[0, 0], left[0, 1])
        )
        left += spend_and_gain * t
        rooms[places], closures[places] = left, np.where(left, 0.0, -np.inf)
        change *= t[:, None]
        r -= change
