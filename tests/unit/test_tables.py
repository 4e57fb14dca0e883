"""Comparing, diagnosing, fitting and predicting, as functions."""

import copy
import csv
import io
import json
import math
import random
import tracemalloc

import pytest

from twinlearn import ConvergenceWarning, ModelFileError, datasets, tables
from twinlearn.core.saving import write_document
from twinlearn.tables import coding, prediction
from twinlearn.tables.cautions import cautions
from twinlearn.tables.kinds import Column
from twinlearn.tables.models import RECIPES, Fold
from twinlearn.tables.predictor import FORMAT


def make(labels, classes=("no", "yes"), **columns):
    found = [
        Column(name, "category" if isinstance(values[0], str) else "number", list(values))
        for name, values in columns.items()
    ]
    return tables.Table("made", "made", "y", list(classes), list(labels), found)


def noisy(n=200, curve=0.0):
    rng = random.Random(0)
    x = [rng.uniform(1, 7) for _ in range(n)]
    colour = [rng.choice(["red", "red", "blue"]) for _ in x]
    odds = [math.exp(v - 5 + curve * (v - 4) ** 2 + (c == "blue")) for v, c in zip(x, colour)]
    return make([int(rng.random() < o / (1 + o)) for o in odds], x=x, colour=colour)


def predict(predictor, tmp_path, content):
    (tmp_path / "new.csv").write_bytes(content.encode())
    output = io.StringIO()
    outcome = tables.predict_file(predictor, tmp_path / "new.csv", output)
    return list(csv.DictReader(io.StringIO(output.getvalue()))), outcome.notes


def test_a_fold_learns_nothing_from_its_test_rows(twin):
    table = make([0, 1, 0, 1, 0], x=[0.0, 2.0, None, 1000.0, None], c="aabzb")
    fold = Fold(table, twin, [0, 1, 2], [3, 4])
    assert fold.names == ["x", "c = a", "c = b"]
    assert [list(row) for row in fold.rows(RECIPES["tree"])[1]] == [[1000, 0, 0], [0, 0, 1]]
    assert fold.rows(RECIPES["knn"])[1][0][0] == pytest.approx((1000 - 2 / 3) / math.sqrt(8 / 9))


@pytest.mark.parametrize(
    ("metric", "scoring"),
    [
        ("accuracy", "accuracy"),
        ("f1", "f1_macro"),
        ("roc_auc", "roc_auc"),
        ("log_loss", "neg_log_loss"),
    ],
)
def test_scores_are_those_of_a_pipeline(twin, metric, scoring):
    found = tables.compare(tables.read_table("iris"), twin, models=["lda"], metric=metric, seed=3)
    model = twin.make_pipeline(twin.StandardScaler(), twin.LinearDiscriminantAnalysis())
    cv = twin.StratifiedKFold(5, random_state=3)
    expected = twin.cross_val_score(model, *datasets.load("iris"), cv=cv, scoring=scoring)
    best, baseline = found.results
    assert (best.name, best.scores) == ("lda", pytest.approx(list(map(abs, expected))))
    assert baseline.accuracy == pytest.approx(1 / 3)
    assert baseline.p == twin.model_selection.corrected_t_test(best.scores, baseline.scores, 0.2).p
    assert best.ties_best and not baseline.ties_best


def test_a_rare_class_works_and_a_model_that_cannot_fit_says_why(twin):
    table = noisy(60)
    table.classes.append("odd")
    table.labels[0] = 2
    found = tables.compare(table, twin, models=["qda", "tree"], metric="balanced_accuracy")
    assert found.results[-1].name == "qda" and "singular" in found["qda"].error
    assert "class '" in found["qda"].error
    assert sorted(found["tree"].predictions) == list(range(60))
    assert "Rare classes" in found.cautions[-1] and "'odd'" in found.cautions[-1]


def test_giveaways_and_duplicates_are_flagged():
    table = noisy()
    y, x = table.labels, table.columns[0].values
    assert cautions(table, 5) == []
    leaks = make(
        y,
        honest=x,
        gappy=[v if i % 4 else None for i, v in enumerate(x)],
        number=[v + 10 * k for v, k in zip(x, y)],
        word=["pq"[k] for k in y],
        refund=[v if k and i % 4 else None for i, (v, k) in enumerate(zip(x, y))],
    )
    found = cautions(leaks, 5)
    assert [text.split("'")[1] for text in found] == ["number", "word", "refund"]
    assert "missing" in found[2]
    assert cautions(make(y + y[:7], x=x + x[:7]), 5)[0].startswith("7 duplicate rows")


@pytest.fixture(scope="module")
def pair():
    options = {"models": ["logistic", "lda", "qda"], "strict": True, "folds": 2}
    return [tables.compare(noisy(60), twin, **options) for twin in ("reference", "fast")]


def nudge(result, by):
    result.outputs[0][0] += by


def flip(result):
    result.predictions[0] ^= 1


@pytest.mark.parametrize(
    ("model", "change", "reason"),
    [
        ("lda", lambda r: nudge(r, 1e-11), None),
        ("lda", lambda r: nudge(r, 1e-8), "outputs differ"),
        ("logistic", lambda r: nudge(r, 1e-8), None),
        ("logistic", lambda r: nudge(r, 1e-5), "outputs differ"),
        ("logistic", lambda r: r.outputs.update({7: [math.nan] * 2}), "outputs differ"),
        ("lda", flip, "labels differ on 1 row"),
        ("logistic", flip, "labels differ on 1 row"),
        ("logistic", lambda r: r.warnings.update(slow=ConvergenceWarning), None),
        ("lda", lambda r: r.warnings.update(slow=ConvergenceWarning), "one twin alone warns"),
        ("qda", lambda r: setattr(r, "error", "singular"), "one twin alone says"),
    ],
)
def test_the_agreement_contract(pair, model, change, reason):
    first, second = pair[0], copy.copy(pair[1])
    second.results = copy.deepcopy(second.results)
    change(second[model])
    found = tables.disagreements(first, second)
    assert found == {} if reason is None else list(found) == [model] and reason in found[model]


def test_the_odds_ratio_of_a_two_by_two_table(twin):
    table = make([0] * 40 + [1] * 20 + [0] * 10 + [1] * 30, smokes=["no"] * 60 + ["yes"] * 40)
    _, term = tables.diagnose(table, twin).terms
    reach = math.exp(1.959964 * math.sqrt(1 / 40 + 1 / 20 + 1 / 10 + 1 / 30))
    assert (term.label, term.name) == ("yes", "smokes = yes")
    assert (term.odds_ratio, term.low, term.high) == pytest.approx((6, 6 / reach, 6 * reach))


def test_each_assumption_can_pass_and_fail(twin):
    def verdicts(table):
        return [finding.verdict for finding in tables.diagnose(table, twin).findings]

    assert verdicts(noisy()) == ["cannot be checked", "looks fine", "looks fine", "looks fine"]
    assert verdicts(noisy(curve=0.6))[2] == "doubtful"
    assert verdicts(noisy(30))[3] == "doubtful"
    table = noisy()
    table.columns.append(Column("twice", "number", [2 * v for v in table.columns[0].values]))
    found = tables.diagnose(table, twin)
    assert found.findings[1].verdict == "doubtful" and "'twice'" in found.notes[-1]
    assert [term.name for term in found.terms] == ["intercept", "x", "colour = blue"]


def test_separation_gives_no_table(twin):
    found = tables.diagnose(make([0, 0, 0, 1, 1, 1], x=[1.0, 2, 3, 4, 5, 6]), twin)
    assert found.terms == [] and found.notes[0].startswith("Separation")


@pytest.mark.parametrize("model", [name for name in RECIPES if name != "qda"])
def test_a_saved_predictor_gives_the_same_file_in_the_other_twin(tmp_path, model):
    params = {"n_estimators": 5} if model == "forest" else {}
    predictor = tables.fit(noisy(60), model, "fast", params=params, cost={"fn": 2, "fp": 1})
    predictor.save(tmp_path / "model.json")
    loaded = tables.load_predictor(tmp_path / "model.json", "reference")
    rows, _ = predict(predictor, tmp_path, "x,colour\n1.2,red\n6.9,blue\n")
    assert rows == predict(loaded, tmp_path, "x,colour\n1.2,red\n6.9,blue\n")[0]
    assert rows[1]["prediction"] == "yes" and loaded.threshold == predictor.threshold
    assert ("probability_yes" in rows[0]) == hasattr(loaded.pipeline, "predict_proba")


@pytest.mark.parametrize("model", ["logistic", "linear-svm"])
@pytest.mark.parametrize("positive", ["yes", "NO"])
def test_a_dear_miss_flags_more_rows(model, positive):
    table = noisy()
    flagged = []
    for fn, fp in ((1, 8), (1, 1), (8, 1)):
        predictor = tables.fit(table, model, cost={"fn": fn, "fp": fp}, positive=positive)
        codes, _ = predictor.predict([column.values for column in table.features])
        flagged.append(codes.count(table.class_number(positive)))
    assert flagged[0] < flagged[1] < flagged[2]


def test_columns_match_by_name_and_surprises_are_reported(twin, tmp_path, monkeypatch):
    predictor = tables.fit(noisy(), "logistic", twin)
    plain, notes = predict(predictor, tmp_path, "x,colour\n2.5,red\n6.125,blue\n")
    assert notes == []
    monkeypatch.setattr(prediction, "BLOCK_CELLS", 8)
    content = "Title\n COLOUR ;prediction;X\nRed;a;2,5\nblue;b;6,125\npink;c;99\nred;d;x1\nred;e;\n"
    rows, notes = predict(predictor, tmp_path, content)
    assert [row["input prediction"] for row in rows] == list("abcde")
    assert [row["probability_yes"] for row in rows[:2]] == [r["probability_yes"] for r in plain]
    assert rows[3]["probability_yes"] == rows[4]["probability_yes"]
    for fact in ("'pink' on line 5", "far outside", "'99' on line 5", "'x1' on line 6", "missing"):
        assert fact in " ".join(notes)
    with pytest.raises(ValueError, match="lacks columns that the model needs: 'colour'"):
        predict(predictor, tmp_path, "x,shade\n1,red\n")


def test_a_file_with_no_header_matches_by_position(tmp_path):
    (tmp_path / "train.csv").write_text("a,1,5\na,2,6\nb,8,5\nb,9,6\n")
    predictor = tables.fit(tables.read_table(tmp_path / "train.csv", 1), "tree")
    for content in ("1,6\n9,5\n", "?,1,6\n?,9,5\n"):
        assert [row["prediction"] for row in predict(predictor, tmp_path, content)[0]] == ["a", "b"]
    with pytest.raises(ValueError, match="same 3 columns"):
        predict(predictor, tmp_path, "1,2,3,4\n")


def test_formulas_stay_text(tmp_path):
    predictor = tables.fit(make([0, 0, 1, 1], ("=A1", "-1"), x=[-2.0, -1, 1, 2]), "tree")
    content = 'x,@note\n-1.5,"=1+1"\n+2,-2+3\n1," +A1"\n1,"a\r=B2"\n'
    rows, _ = predict(predictor, tmp_path, content)
    assert [row["'@note"] for row in rows] == ["'=1+1", "'-2+3", "' +A1", "a\n=B2"]
    assert [(row["x"], row["prediction"]) for row in rows[:2]] == [("-1.5", "'=A1"), ("+2", "-1")]


def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(prediction, "BLOCK_CELLS", 600)
    predictor, peaks = tables.fit(noisy(), "lda"), []
    for n in (1_000, 6_000):
        (tmp_path / "new.csv").write_text("x,colour\n" + "".join(f"{i},c{i}\n" for i in range(n)))
        with open(tmp_path / "out.csv", "w") as output:
            tracemalloc.start()
            outcome = tables.predict_file(predictor, tmp_path / "new.csv", output)
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
        assert outcome.counts.total() == n
    assert peaks[1] < 1.5 * peaks[0]


@pytest.mark.parametrize(
    "change",
    [{"classes": ["one"]}, {"classes": [1, 2]}, {"codings": []}, {"threshold": "x"}, {"extra": 1}],
)
def test_a_forged_file_is_refused(tmp_path, change):
    path = tmp_path / "model.json"
    tables.fit(noisy(30), "lda").save(path)
    write_document(path, FORMAT, json.loads(path.read_text())["content"] | change)
    with pytest.raises(ModelFileError):
        tables.load_predictor(path)


def test_too_many_features_are_refused(monkeypatch):
    monkeypatch.setattr(coding, "MAX_FEATURES", 2)
    with pytest.raises(ValueError, match="3 features"):
        tables.compare(noisy())


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("x\n1.200\n3.400\n", "2 cells outside the training range 900 to 9000, but inside it"),
        ("x\n1200%\n", "1 cell outside the training range 900 to 9000, but inside it"),
        ("x,X\n1200,5000\n", "two columns named 'x'. The first is used"),
        ("x,z\n1200,1\n,\n1300,1\n", "Skipped with every cell empty: 1 row"),
    ],
)
def test_a_new_file_that_may_be_misread_is_reported(tmp_path, content, note):
    predictor = tables.fit(make([0, 0, 1, 1], x=[900.0, 2000, 5000, 9000]), "lda")
    (found,) = predict(predictor, tmp_path, content)[1]
    assert note in found


def test_a_lone_row_of_the_second_class_is_explained_by_name():
    result = tables.compare(make([0] * 9 + [1], x=[*map(float, range(10))]), models=["lda"])["lda"]
    assert result.error == "One fold has only class 'no' to train on. Add rows."


def test_roc_auc_says_when_a_fold_cannot_be_ranked():
    table = make([0] * 17 + [1] * 3, x=[*map(float, range(20))])
    options = {"models": ["lda"], "metric": "roc_auc"}
    assert "fewer --folds" in tables.compare(table, **options)["lda"].error
    assert tables.compare(table, folds=3, **options)["lda"].score == 1
