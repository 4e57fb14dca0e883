"""`twinlearn explain`: the working is true, exact where it can be, and safe to paste."""

import math
import random
import re
import shlex
import unicodedata
from fractions import Fraction

import pytest

import twinlearn
from twinlearn.cli import main
from twinlearn.course.book import equations
from twinlearn.course.explain import FORMATS, TOPICS, explain
from twinlearn.course.explain.working import number


def lines(command):
    """Each step's working, by what it is about."""
    topic, *words = shlex.split(command)
    options = {name[2:]: value for name, value in zip(words[::2], words[1::2])}
    return {step.about: step.maths for step in explain(topic, **options).steps}


@pytest.mark.parametrize(
    ("command", "about", "ending"),
    [
        ("gradient-step --x 1,2,3,4 --y 0,1,0,1 --eta 1/10", "Gradient", "= (0, −1)"),
        ("gradient-step --x 1,2,3,4 --y 0,1,0,1 --eta 1/10", "Step", "= (0, 1/10)"),
        ("gradient-step --x 1,2,3,4 --y 0,1,0,1 --eta 1/10", "New cost", "2.7726 → 2.7099"),
        ("gradient-step --x 0.1,0.2,-0.3 --y 1,1,1", "Gradient", "= (−3/2, 0)"),
        ("gradient-step --x 50 --y 1 --w 0,1", "Row 1, error", "= −1.929×10⁻²²"),
        ("gradient-step --eta 10", "Cost rises: too long a step", "2.7726 → 40.0000"),
        ("newton-step", "Step", "= (−2, 4/5)"),
        ("perceptron --x 3,6 --y 0,1", "After the epoch", "w = (0, 3), mistakes = 2"),
        ("softmax --z 1000,1000", "Class 1", "= 1/2"),
        ("pivot --z 0,0", "Class 3, the pivot", "1 / 3 = 1/3"),
        ("margin --x 0,3 --y -1,1 --w -10,10", "Margin", "= 1"),
        ("margin --x 1,3 --y -1,1 --w -2,1", "Row 1 is on the margin", "= 0"),
        ("margin --x 3 --y 1 --w -0.3,0.1", "Row 1 is on the boundary", "= 1"),
        ("margin --x 1 --y -1 --w 0,1", "Row 1 is misclassified", "= 2"),
        ("kernel --x 1,2 --z 3,4 --kernel poly", "Kernel", "= 144"),
        ("kernel --x 1,2 --z 3,4 --kernel paraboloid", "Kernel", "= 136"),
        ("knn --x 1,2,3,4 --y b,a,b,a --query 0 --k 4", "Tied, so drop the farthest", "2/3)"),
        ("knn --x 1,2,4 --y b,a,a --query 0 --weights distance", "Predict b", "= 4/7"),
        ("naive-bayes --x 0,2,4,6 --y a,a,b,b --query 3", "Predict b", "= 1/2"),
        ("naive-bayes --x 0,2,4,6 --y a,a,b,b --query 1000", "Predict b", "= 1"),
        ("split --left 20,40 --right 20,0", "Gain", "1/2 − (3/4)(4/9) − (1/4)(0) = 1/6"),
        ("split --criterion entropy", "Gain", "= 0.3113"),
        ("split --left 1,2 --right 3,6 --criterion entropy", "Gain", "= 0"),
        ("metrics --matrix 20,5;10,15", "Cohen's kappa", "= 2/5"),
        ("metrics --matrix 9,0;1,0", "Class 2, precision", "0 / (0 + 0) = undefined"),
    ],
)
def test_values_worked_by_hand(command, about, ending):
    assert lines(command)[about].endswith(ending)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (-0.0, "0"),
        (1 / 10_000, "1/10000"),
        (1 / 10_001, "9.999×10⁻⁵"),
        (1 / 3 + 5e-13, "1/3"),
        (1 / 3 + 2e-12, "0.3333"),
        (-math.pi / 100, "−0.03142"),
        (1e-13, "1.000×10⁻¹³"),
        (1.7e9, "1700000000"),
        (math.exp(27), "532048240601.7986"),
        (math.exp(40), "2.354×10¹⁷"),
    ],
)
def test_a_number_is_a_fraction_only_if_it_is_one(value, text):
    assert number(value) == text


def random_options(topic, rng):
    def numbers(size, least=-6):
        return ",".join(f"{rng.randint(least, 6)}/{rng.choice([1, 2, 3])}" for _ in range(size))

    def counts():
        return ",".join(str(rng.randint(1, 9)) for _ in range(3))

    rows = ";".join(numbers(2) for _ in range(5))
    two = {"x": rows, "y": "0,1,1,0,1", "w": "1/2,-1/3,1/4"}
    many = {"y": "a,a,b,b,b", "query": numbers(2, 0)}
    return {
        "perceptron": two,
        "gradient-step": two,
        "newton-step": two,
        "margin": two | {"C": "3/2"},
        "softmax": {"z": numbers(3)},
        "pivot": {"z": numbers(3)},
        "kernel": {
            "x": numbers(2),
            "z": numbers(2),
            "kernel": rng.choice(["rbf", "linear", "poly", "paraboloid"]),
            "gamma": "1/3",
            "coef0": "-2",
        },
        "knn": many
        | {"x": rows, "p": rng.choice(["1", "2", "3", "3/2", "inf"]), "weights": "distance"},
        "naive-bayes": many
        | {
            "x": ";".join(f"{numbers(1, 0)},{i}" for i in range(5)),
            "kind": rng.choice(["multinomial", "bernoulli", "categorical"]),
            "alpha": "1/2",
        },
        "split": {
            "left": counts(),
            "right": counts(),
            "criterion": rng.choice(["gini", "entropy", "error"]),
        },
        "metrics": {"matrix": ";".join(counts() for _ in range(3))},
    }[topic]


def evaluate(side):
    """One side of an equation as a reader would work it out, or None if it has symbols."""
    side = re.sub("[⁰¹²³⁴-⁹⁻]+", r"^(\g<0>)", side)
    side = re.sub(r"\|([^|]+)\|", r"abs(\1)", unicodedata.normalize("NFKC", side))
    side = side.translate(str.maketrans({"−": "-", "×": "*", "^": "**", "√": "sqrt"}))
    side = re.sub(r"\)(?=[(l])", ")*", side)
    names = {"exp": math.exp, "ln": math.log, "log2": math.log2, "sqrt": math.sqrt}
    try:
        value = eval(side, names)
    except (NameError, SyntaxError, TypeError):
        return None
    return value if isinstance(value, (int, float)) else None


@pytest.mark.parametrize("topic", TOPICS)
def test_the_arithmetic_on_each_line_is_true(topic):
    rng, checked = random.Random(topic), 0
    for _ in range(12):
        for step in explain(topic, **random_options(topic, rng)).steps:
            *_, working, result = [None, *map(evaluate, step.maths.split(" = "))]
            if working is not None and result is not None:
                # Operands are printed to four digits, which a difference can magnify.
                assert working == pytest.approx(result, rel=2e-3, abs=1e-3), step
                checked += 1
    assert checked >= 12


@pytest.mark.parametrize("kind", ["Gaussian", "Multinomial", "Bernoulli", "Categorical"])
def test_the_posterior_is_the_models(kind):
    model = getattr(twinlearn, f"{kind}NB")().fit(
        [[2, 0], [3, 1], [0, 2], [1, 1], [0, 3]], [*"aabbb"]
    )
    found = lines(
        f"naive-bayes --x 2,0;3,1;0,2;1,1;0,3 --y a,a,b,b,b --query 1,1 --kind {kind.lower()}"
    )
    shown = Fraction(found["a, posterior"].split(" = ")[-1])
    assert float(shown) == pytest.approx(model.predict_proba([[1, 1]])[0][0], rel=1e-3)


@pytest.mark.parametrize("topic", TOPICS)
def test_every_topic_has_an_example_that_its_own_command_repeats(topic, capsys):
    assert main(["explain", topic]) == 0
    text = capsys.readouterr().out
    assert main(shlex.split(text.splitlines()[1])[1:]) == 0
    assert capsys.readouterr().out == text
    assert {step.equation for step in explain(topic).steps} <= {e.label for e in equations()}


@pytest.mark.parametrize("topic", TOPICS)
def test_latex_is_ascii_and_markdown_has_three_columns(topic):
    rng = random.Random(topic)
    for working in [explain(topic, **random_options(topic, rng)) for _ in range(6)]:
        latex = FORMATS["latex"](working)
        assert latex.isascii()
        assert latex.count("{") == latex.count("}")
        table = FORMATS["markdown"](working).splitlines()[4:]
        assert [row.count("|") for row in table] == [4] * (len(working.steps) + 2)


def test_labels_stay_text():
    working = explain("knn", x="1", y=r"<b>|$\input_%", query="0", k="1")
    assert r"| Predict \<b\>\|\$\\input\_% |" in FORMATS["markdown"](working)
    escaped = r"Predict \textless{}b\textgreater{}\textbar{}\$\textbackslash{}input\_\%:"
    assert escaped in FORMATS["latex"](working)


def test_negative_numbers_and_fractions_are_arguments(capsys):
    command = "explain gradient-step --x -1,2 --y -1,1 --w -.5,-1/2 --eta 1/10 --format latex"
    assert main(command.split()) == 0
    assert r"$z = -\frac{1}{2} + (-\frac{1}{2})(-1) = 0$" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("astrology", "invalid choice"),
        ("split --depth 3", "unrecognized arguments"),
        ("split --left 1,2", "give --right too"),
        ("split --left 1,2 --right 1", "--right needs 2"),
        ("split --left 0,0 --right 1,1", "--left: the counts are all 0"),
        ("split --left -1,2 --right 1,1", "--left: -1 is not a whole number"),
        ("split --criterion chi", "not one of gini, entropy, error"),
        ("gradient-step --eta 1/0", "--eta: '1/0' is not a finite number"),
        ("gradient-step --eta -1", "--eta: -1 is not above 0"),
        ("gradient-step --w 1", "--w needs 2"),
        ("gradient-step --x 1,2 --y 1", "--y needs 2"),
        ("gradient-step --x 1,2 --y 1,2", "must be 0 and 1, or -1 and 1"),
        ("gradient-step --x 1,2;3 --y 0,1", "row 2 has length 1"),
        ("gradient-step --x 1e200 --y 1 --w 0,1e200", "overflows"),
        ("newton-step --x 1,1 --y 0,1", "singular"),
        ("newton-step --x 0,0 --y 0,1", "singular"),
        ("softmax --z 1,nan", "'nan' is not a finite number"),
        ("softmax --z 1,,2", "'' is not a finite number"),
        ("margin --w 1,0,0", "no boundary"),
        ("kernel --x 1e200 --z 1e200 --kernel linear", "overflows"),
        ("knn --k 6", "number of rows, 5"),
        ("knn --p 1/2", "under 1"),
        ("knn --x 1,2 --y a,b", "give --query too"),
        ("naive-bayes --x 1,1,2,3 --y a,a,b,b --query 1", "does not vary in class a"),
        ("naive-bayes --query -1,1", "Counts cannot be negative"),
        ("metrics --matrix 1,2,3,4", "square table"),
    ],
)
def test_bad_input_is_one_line_that_names_the_cause(command, message, capsys):
    assert main(["explain", *command.split()]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err


@pytest.mark.parametrize(
    ("command", "text"), [("", "naive-bayes"), ("--help", "naive-bayes"), ("knn --help", "--query")]
)
def test_help_lists_the_topics_and_their_options(command, text, capsys):
    assert main(["explain", *command.split()]) == 0
    assert text in capsys.readouterr().out
