from functools import partial

from sklearn.neighbors import KNeighborsClassifier

from tests.bench.cell import ModelCell


def cell(data, algorithms=("brute",), agreement=0.99, label="", target=None, **params):
    return ModelCell(
        "knn",
        "KNeighborsClassifier",
        data,
        [partial(KNeighborsClassifier, algorithm=name, **params) for name in algorithms],
        params,
        label,
        agreement,
        lazy=True,
        full=data.startswith(("tied", "digits", "letter")),
        targets={"predict": target} if target else {},
    )


# scikit-learn gives a tied vote to the first class, and a tied distance to whichever row its search
# meets first. So fewer labels agree where there are many classes or many ties.
CELLS = [
    cell("iris", ("brute", "kd_tree")),
    cell("digits", agreement=0.98),
    cell("letter", agreement=0.97),
    cell("2,000 × 20"),
    cell("50,000 × 20", target=2),
    cell("100,000 × 3", ("kd_tree",), target=1),
    cell("tied 30,000 × 10", ("brute", "kd_tree"), agreement=0.95),
    cell("15,000 × 20", label="p=1", p=1),
    cell("1,000 × 2,000, 4 classes", label="weighted", weights="distance"),
]
