from tests.differential.harness import EXACT, Function, Model

A = [[4.0, 2.0, 1.0], [2.0, 10.0, 3.0], [1.0, 3.0, 7.0]]

ROWS = [
    Function("ties.settle", (1e-13, 1.0), (-1e-11, 1.0), (1e-13, 1e-13), tolerance=EXACT),
    Function("ties.first_best", ([1.0, 2.0, 2.0 + 1e-13], 1.0), ([1.0, 1.0 + 1e-11], 1.0)),
    Function("linalg.dot", ([1.5, -2.0], [3.0, 4.0])),
    Function("linalg.cholesky", (A,)),
    Function("linalg.solve", (A, [1.0, -2.0, 3.0])),
    Function("linalg.inverse", (A,)),
    Function("randomness.draw", (0, 0), (2**64 - 1, 7), (2**70 + 3, 10**9), tolerance=EXACT),
    Function("randomness.draw_below", (6, 1, 2), (2**31, 5, 9), tolerance=EXACT),
    Function("randomness.permutation", (1, 0), (200, 42), tolerance=EXACT),
    Function(
        "preprocessing.moments",
        ([[1e200, 1.0], [3e200, 1.0]],),
        ([[1e-200], [4e-200]],),
        ([[0.0]] + [[1e307], [-1e307]] * 50,),
        ([[0.0]] + [[1e300], [-1e300]] * 50,),
        ([[1.0, -1e308], [2.0, 1e308]],),
    ),
    Function("preprocessing.balanced_weights", ([3, 5, 100],)),
    Model(
        "preprocessing.StandardScaler",
        [{}, {"with_mean": False}, {"with_std": False}],
        attributes=("mean_", "var_", "scale_"),
        extra=lambda model, queries: model.inverse_transform(model.transform(queries)),
    ),
]
