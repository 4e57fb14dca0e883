"""Trees and forests.

Deep trees break ties differently in the two libraries, and forests draw different rows, so on new
rows their labels cannot all agree.
"""

from functools import partial

from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from tests.bench.cell import ModelCell


def tree(data, criterion="gini", **options):
    peer = partial(DecisionTreeClassifier, criterion=criterion, random_state=0)
    params = {"criterion": criterion}
    return ModelCell("tree", "DecisionTreeClassifier", data, [peer], params, criterion, **options)


def forest(data, criterion="gini", **options):
    """Two threads against two. On small data scikit-learn is faster with one, and that counts."""
    params = {"criterion": criterion, "n_jobs": 2}
    peers = [partial(RandomForestClassifier, **params, random_state=0)]
    if data in ("iris", "digits", "2,000 × 20"):
        peers.append(partial(RandomForestClassifier, criterion=criterion, random_state=0))
    return ModelCell("forest", "RandomForestClassifier", data, peers, params, criterion, **options)


CELLS = [
    tree("iris", targets={"fit": 2, "predict": 2}),
    tree("digits"),
    tree("letter"),
    tree("letter", "entropy", full=True),
    tree("spambase"),
    tree("spambase", "entropy", full=True),
    tree("2,000 × 20", agreement=0.9, slow_reference=True),
    tree("100,000 × 20", agreement=0.95, targets={"fit": 5}),
    tree("100,000 × 3", full=True, agreement=0.95),
    tree("tied 30,000 × 10", full=True, agreement=0.95),
    tree("20,000 × 20, 12 classes", full=True, agreement=0.7),
    tree("1,000 × 2,000, 4 classes", full=True, agreement=0.7),
    tree("one-hot 5,000 × 300", agreement=0.8, full=True),
    forest("one-hot 5,000 × 300", agreement=0.85, full=True),
    forest("iris", targets={"fit": 2, "predict": 2}),
    forest("digits", full=True),
    forest("letter"),
    forest("spambase"),
    forest("spambase", "entropy", full=True),
    forest("2,000 × 20", agreement=0.9, slow_reference=True),
    forest("30,000 × 20", agreement=0.95, targets={"fit": 4, "predict": 1.5}),
    forest("tied 30,000 × 10", full=True, agreement=0.95),
]
