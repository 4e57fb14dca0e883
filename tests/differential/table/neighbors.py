import math

from tests.differential.harness import EXACT, Function, Model

POWERS = (1, 1.5, 2, 3, 400, math.inf)
CHAIN = [1 + 1.6e-12, 1 + 0.8e-12, 1.0, 0.5, math.inf, math.inf]

ROWS = [
    Function(
        "neighbors.minkowski",
        *(([u, -2 * u, 0], [4 * u, 2 * u, u], p) for p in POWERS for u in (1, 1e-200, 1e200)),
        *(([1.5, 2], [1.5, 2], p) for p in POWERS),
        *(([-1e308, 0], [1e308, 1], p) for p in POWERS),
        ([0], [1], 0.5),
    ),
    Function("neighbors.nearest", *((CHAIN, k) for k in (0, 1, 3, 6, 7)), tolerance=EXACT),
    Function("neighbors.vote_shares", ([2, 0, 2], [1, 0.5, 0.25], 4)),
    Function("neighbors.distance_weights", ([1, 2, 5],), ([0, 0, 1],), ([5e-324, 1e-323],)),
    Function(
        "neighbors.vote",
        ([0, 1, 2, 2, 1, 0], [1] * 6, 3),
        ([1, 0, 0], [0.3, 0.2, 0.1], 2),
        ([1, 0, 0], [1, 1, 0], 2),
        ([1], [1], 2),
    ),
    Function("neighbors.neighborhood_edge", (0.01, 1), (0.01, 10), (1, 3)),
    Model(
        "neighbors.KNeighborsClassifier",
        [
            {},
            {"n_neighbors": 1, "p": 3},
            {"n_neighbors": 4, "p": 1},
            {"n_neighbors": 6, "p": math.inf, "weights": "distance"},
            {"n_neighbors": 13, "weights": "distance"},
        ],
        attributes=("n_samples_fit_",),
        extra=lambda model, queries: model.kneighbors(n_neighbors=3),
    ),
]
