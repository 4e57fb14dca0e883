"""Answers to the homeworks, as a student might write them. Each is source text for a function."""

HELPERS = """
import itertools, math, statistics
from collections import Counter
from fractions import Fraction
from math import exp, inf, log, log2, log10, sqrt

def dot(u, v): return sum(a * b for a, b in zip(u, v))
def net(x, w): return w[0] + dot(w[1:], x)
def phi(z): return (1 + math.tanh(z / 2)) / 2
def softplus(z): return max(z, 0) + math.log1p(exp(-abs(z)))
def J(X, y, w): return sum(softplus(net(x, w)) - t * net(x, w) for x, t in zip(X, y))
def grad(X, errors): return [dot(errors, column) for column in zip(*([1, *x] for x in X))]
def errors(X, y, w): return [phi(net(x, w)) - t for x, t in zip(X, y)]
def shares(counts): return [c / sum(counts) for c in counts if c]
def hinges(w, X, y): return [max(0, 1 - t * net(x, w)) for x, t in zip(X, y)]
Phi = statistics.NormalDist().cdf

def I(counts, criterion, ln=log2):
    p = shares(counts)
    return {"gini": 1 - dot(p, p), "entropy": -dot(p, map(ln, p)), "error": 1 - max(p)}[criterion]

def gain(parent, left, right, criterion, ln=log2):
    after = sum(sum(child) * I(child, criterion, ln) for child in (left, right)) / sum(parent)
    return I(parent, criterion, ln) - after

def splits(X, y, criterion):
    "Every split with its gain, with the threshold on a value and not between two."
    def count(labels): return [labels.count(k) for k in range(max(y) + 1)]
    for j in range(len(X[0])):
        for t in sorted({x[j] for x in X})[:-1]:
            left = count([k for x, k in zip(X, y) if x[j] <= t])
            right = count([k for x, k in zip(X, y) if x[j] > t])
            yield round(gain(count(y), left, right, criterion), 10), (j, t, left, right)

def in_place(x, y, w, eta):
    change = eta * (y - (1 if net(x, w) >= 0 else -1))
    x.insert(0, 1)
    for j in range(len(w)):
        w[j] += change * x[j]
    return w
"""

# Each is: the homework and function, the mistake that must be named (if any), and the code.
WRONG = [
    ("perceptron net_input", "a missing intercept", "lambda x, w: dot(x, w[1:])"),
    ("perceptron net_input", None, "lambda x, w: dot(x, w) + w[-1]"),
    ("perceptron unit_step", "> for ≥", "lambda z: 1 if z > 0 else -1"),
    ("perceptron unit_step", "0 for −1", "lambda z: int(z >= 0)"),
    ("perceptron update", "a flipped sign", "lambda x, y, w, eta: in_place(x, y, w, -eta)"),
    ("perceptron update", "half a step", "lambda x, y, w, eta: in_place(x, y, w, eta / 2)"),
    ("perceptron update", None, "lambda x, y, w, eta: in_place(x, y, w, 1)"),
    (
        "perceptron cost",
        "a missing ½",
        "lambda X, y, w: sum((net(x, w) - t) ** 2 for x, t in zip(X, y))",
    ),
    ("logistic logit", "the wrong log base", "lambda p: log10(p / (1 - p))"),
    ("logistic sigmoid", "overflow", "lambda z: 1 / (1 + exp(-z))"),
    ("logistic sigmoid", "overflow", "lambda z: exp(z) / (1 + exp(z))"),
    ("logistic sigmoid", "a flipped sign", "lambda z: 1 / (1 + exp(z))"),
    ("logistic sigmoid", None, "lambda z: round(phi(z), 4)"),
    ("logistic sigmoid", None, "lambda z: [phi(z)]"),
    ("logistic sigmoid", None, "lambda z: str(phi(z))"),
    ("logistic sigmoid", None, "lambda z: math.nan"),
    ("logistic sigmoid", None, "lambda z: None"),
    ("logistic sigmoid", None, "lambda z: itertools.count()"),
    ("logistic cost", "a flipped sign", "lambda X, y, w: -J(X, y, w)"),
    ("logistic cost", "a mean for a sum", "lambda X, y, w: J(X, y, w) / len(y)"),
    (
        "logistic cost",
        "overflow",
        "lambda X, y, w: -sum(log(1 - abs(e)) for e in errors(X, y, w))",
    ),
    (
        "logistic cost",
        "overflow",
        "lambda X, y, w: -sum(log(max(1 - abs(e), 1e-15)) for e in errors(X, y, w))",
    ),
    (
        "logistic gradient",
        "a flipped sign",
        "lambda X, y, w: grad(X, [t - phi(net(x, w)) for x, t in zip(X, y)])",
    ),
    (
        "logistic gradient",
        "a mean for a sum",
        "lambda X, y, w: [g / len(X) for g in grad(X, errors(X, y, w))]",
    ),
    ("logistic gradient", "a missing intercept", "lambda X, y, w: grad(X, errors(X, y, w))[1:]"),
    ("logistic gradient", None, "lambda X, y, w: grad(X[:1], errors(X, y, w))"),
    ("logistic gradient", None, "lambda X, y, w: grad(X, map(round, errors(X, y, w)))"),
    ("regularisation length", "a penalised intercept", "lambda w: sqrt(dot(w, w))"),
    (
        "regularisation l2_cost",
        "a penalised intercept",
        "lambda X, y, w, lam: J(X, y, w) + lam / 2 * dot(w, w)",
    ),
    (
        "regularisation l2_cost",
        "a mean for a sum",
        "lambda X, y, w, lam: J(X, y, w) / len(X) + lam / 2 * dot(w[1:], w[1:])",
    ),
    (
        "regularisation l2_cost_with_c",
        "C on the wrong term",
        "lambda X, y, w, C: J(X, y, w) + C / 2 * dot(w[1:], w[1:])",
    ),
    ("multiclass softmax", "overflow", "lambda z: [exp(a) / sum(map(exp, z)) for a in z]"),
    ("multiclass log_partition", "the wrong log base", "lambda z: log2(sum(map(exp, z)))"),
    (
        "inference standard_errors",
        "a diagonal inverted alone",
        "lambda H: [row[j] ** -0.5 for j, row in enumerate(H)]",
    ),
    (
        "inference wald_test",
        "a missing absolute value",
        "lambda w, se: (w / se, 2 * (1 - Phi(w / se)))",
    ),
    ("inference wald_test", "one tail for two", "lambda w, se: (w / se, Phi(-abs(w / se)))"),
    ("svm hinge_loss", "a missing max", "lambda y, f: 1 - y * f"),
    (
        "svm margin",
        "a penalised intercept",
        "lambda w, X, y: min(t * net(x, w) for x, t in zip(X, y)) / sqrt(dot(w, w))",
    ),
    ("svm slacks", "a missing max", "lambda w, X, y: [1 - t * net(x, w) for x, t in zip(X, y)]"),
    (
        "svm penalty_objective",
        "a penalised intercept",
        "lambda w, X, y, C: dot(w, w) / 2 + C * sum(hinges(w, X, y))",
    ),
    ("kernels rbf_kernel", "a missing square", "lambda x, z, g: exp(-g * math.dist(x, z))"),
    (
        "kernels scale_gamma",
        "the wrong divisor",
        "lambda X: 1 / sum(map(statistics.variance, zip(*X)))",
    ),
    ("trees entropy", "the wrong log base", "lambda c: I(c, 'entropy', log)"),
    ("trees entropy", "a flipped sign", "lambda c: sum(p * log2(p) for p in shares(c))"),
    ("trees entropy", None, "lambda c: -sum(n / sum(c) * log2(n / sum(c)) for n in c)"),
    ("trees classification_error", None, "lambda c: min(c) / sum(c)"),
    ("trees binary_gain", "unweighted children", "lambda p, a, b, c: I(p, c) - I(a, c) - I(b, c)"),
    (
        "trees binary_gain",
        "unweighted children",
        "lambda p, a, b, c: I(p, c) - (I(a, c) + I(b, c)) / 2",
    ),
    ("trees binary_gain", "the wrong log base", "lambda p, a, b, c: gain(p, a, b, c, log)"),
    ("trees best_split", None, "lambda X, y, c: min(splits(X, y, c), default=[0, None])[1]"),
    (
        "trees best_split",
        None,
        "lambda X, y, c: max(splits([x[:1] for x in X], y, c), default=[0, None])[1]",
    ),
    (
        "trees best_split",
        None,
        "lambda X, y, c: (s := max(splits(X, y, c), default=[0, None])[1]) and (s[0], 9, *s[2:])",
    ),
    ("forests majority_vote", "a count for a class", "max"),
    ("forests majority_vote", None, "lambda votes: votes.index(max(votes)) - len(votes)"),
    (
        "knn minkowski",
        "a missing absolute value",
        "lambda a, b, p: sum((u - v) ** p for u, v in zip(a, b)) ** (1 / p)",
    ),
    (
        "knn minkowski",
        "a missing absolute value",
        "lambda a, b, p: sum((v - u) ** p for u, v in zip(a, b)) ** (1 / p)",
    ),
    ("knn nearest", None, "lambda r, k: [r.index(nearest) for nearest in sorted(r)[:k]]"),
    ("knn distance_weights", None, "lambda distances: [min(distances) / r for r in distances]"),
    (
        "bayes posterior",
        "overflow",
        "lambda pi, ln: [a * exp(b) / dot(pi, map(exp, ln)) for a, b in zip(pi, ln)]",
    ),
    (
        "bayes covariance",
        "the wrong divisor",
        "lambda X: [[statistics.covariance(u, v) * (len(X) - 1) / len(X) for v in zip(*X)] "
        "for u in zip(*X)]",
    ),
    ("metrics f1", "the wrong mean", "lambda tp, fp, fn: (tp / (tp + fp) + tp / (tp + fn)) / 2"),
    (
        "metrics roc_area",
        None,
        "lambda y, s: statistics.fmean(a > b for a, t in zip(s, y) if t "
        "for b, u in zip(s, y) if not u)",
    ),
]

CORRECT = [
    ("perceptron update", "in_place"),
    ("logistic sigmoid", "phi"),
    ("logistic logit", "lambda p: 2 * math.atanh(2 * p - 1)"),
    ("logistic cost", "J"),
    ("logistic gradient", "lambda X, y, w: tuple(grad(X, errors(X, y, w)))"),
    ("multiclass softmax", "lambda z: (1 / sum(exp(min(b - a, 700)) for b in z) for a in z)"),
    ("inference wald_test", "lambda w, se: [w / se, 2 * (1 - Phi(abs(w / se)))]"),
    ("svm slacks", "hinges"),
    ("trees gini", "lambda c: sum(Fraction(n * (sum(c) - n), sum(c) ** 2) for n in c)"),
    ("trees entropy", "lambda c: log2(sum(c)) - sum(n * log2(n) for n in c if n) / sum(c)"),
    ("trees binary_gain", "gain"),
    # These three settle ties the other way from the reference.
    ("trees best_split", "lambda X, y, c: max(splits(X, y, c), default=[0, None])[1]"),
    ("forests majority_vote", "lambda votes: max(zip(votes, itertools.count()))[1]"),
    ("knn nearest", "lambda r, k: sorted(range(len(r)), key=lambda i: (r[i], -i))[:k]"),
    ("metrics precision", "lambda tp, fp: tp / (tp + fp) if tp or fp else math.nan"),
    (
        "metrics roc_area",
        "lambda y, s: statistics.fmean((a > b) + (a == b) / 2 for a, t in zip(s, y) if t "
        "for b, u in zip(s, y) if not u)",
    ),
]

# Most of these work only if their arguments are arrays.
CORRECT_IN_NUMPY = [
    ("logistic sigmoid", "lambda z: 1 / (1 + np.exp(-z))"),
    ("perceptron net_input", "lambda x, w: w[0] + (w[1:] * x).sum()"),
    ("perceptron gradient", "lambda X, y, w: ones(X).T @ (ones(X) @ w - y)"),
    ("logistic cost", "lambda X, y, w: np.logaddexp(0, (1 - 2 * y) * (ones(X) @ w)).sum()"),
    ("multiclass softmax", "lambda z: np.exp(z - np.logaddexp.reduce(z))"),
    ("multiclass to_pivot_form", "lambda W, pivot: W - W[pivot]"),
    ("inference standard_errors", "lambda H: np.sqrt(np.diag(np.linalg.inv(H)))"),
    ("forests majority_vote", "np.argmax"),
    ("knn minkowski", "lambda a, b, p: np.linalg.norm(a - b, p)"),
    ("bayes covariance", "lambda X: np.atleast_2d(np.cov(X.T))"),
]

WRONG_IN_NUMPY = [
    (
        "perceptron gradient",
        "a mean for a sum",
        "lambda X, y, w: (X1 := ones(X)).T @ (X1 @ w - y) / X.shape[0]",
    ),
    ("multiclass softmax", "overflow", "lambda z: np.exp(z) / np.exp(z).sum()"),
    (
        "knn minkowski",
        "a missing absolute value",
        "lambda a, b, p: ((a - b) ** p).sum() ** (1 / p)",
    ),
]

NUMPY_HELPERS = """
import numpy as np
def ones(X): return np.column_stack([np.ones(len(X)), X])
"""
