from functools import partial

from sklearn import discriminant_analysis, naive_bayes

from tests.bench.cell import ModelCell

LDA, QDA = "LinearDiscriminantAnalysis", "QuadraticDiscriminantAnalysis"
TALL, WIDE = "200,000 × 50", "1,000 × 2,000, 4 classes"
TIED_TALL, TIED = "tied 200,000 × 50", "tied 30,000 × 10"
FULL = (WIDE, "100,000 × 3", "digits", "letter", TIED)

peer_lda = partial(partial, discriminant_analysis.LinearDiscriminantAnalysis)
peer_qda = partial(partial, discriminant_analysis.QuadraticDiscriminantAnalysis)
LDA_PEERS = [peer_lda(solver=solver) for solver in ("svd", "lsqr", "eigen")]
QDA_PEERS = [peer_qda(solver=solver) for solver in ("svd", "eigen")]


def cells(group, name, peers, inputs, **options):
    targets = {TALL: {"fit": 4}, TIED_TALL: {"fit": 4}}
    return [
        ModelCell(
            group, name, data, peers, targets=targets.get(data, {}), full=data in FULL, **options
        )
        for data in inputs
    ]


def bayes(name, *inputs, **options):
    return cells("naive_bayes", name, [getattr(naive_bayes, name)], inputs, **options)


# scikit-learn shrinks towards a multiple of the identity, so some labels differ.
SHRUNK = {"params": {"shrinkage": 0.5}, "label": "shrunk", "agreement": 0.9}

CELLS = [
    *bayes("GaussianNB", "iris", "digits", "letter", "2,000 × 20", TALL, WIDE, "100,000 × 3"),
    *bayes("MultinomialNB", TIED, TIED_TALL),
    *bayes("BernoulliNB", "digits", "2,000 × 20", TALL, WIDE),
    *bayes("CategoricalNB", TIED, TIED_TALL),
    *cells("discriminant", LDA, LDA_PEERS, ["iris", "letter", "2,000 × 20", TALL, "100,000 × 3"]),
    *cells("discriminant", LDA, LDA_PEERS[:2], ["digits"]),  # "eigen" fails on constant columns.
    *cells("discriminant", LDA, [peer_lda(solver="lsqr", shrinkage=0.5)], [WIDE], **SHRUNK),
    *cells("discriminant", QDA, QDA_PEERS, ["iris", "letter", "2,000 × 20", TALL, "100,000 × 3"]),
    *cells("discriminant", QDA, [peer_qda(solver="eigen", shrinkage=0.5)], ["digits"], **SHRUNK),
]
