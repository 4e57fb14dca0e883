from tests.differential.harness import EXACT, Function, Model

X = [[0.0, 1.0, 1.7e9], [2.0, 5.0, 1.7e9 + 1], [1.5, -3.0, 1.7e9 + 3]]
S = [[4.0, 2.0, 1.0], [2.0, 10.0, 3.0], [1.0, 3.0, 7.0]]
COPIED = [[1.0, 1.0, 0.0, 0.5], [1.0, 1.0, 0.0, 0.5], [0.0] * 4, [0.5, 0.5, 0.0, 1.0]]
REPEATED = [[2.0, -1.0, -1.0], [-1.0, 2.0, -1.0], [-1.0, -1.0, 2.0]]
MEANS = [[1.0, 0.0], [0.0, 2.0], [-1.0, -1.0]]
SCORE = ([1.0, -2.0, 0.5], [0.5, 1.0, 2.0], S, 0.3)

SHARED = ("class_count_", "priors_", "class_prior_")
COUNTS = (*SHARED, "feature_count_", "feature_log_prob_")
LINEAR = ("means_", "coef_", "intercept_", "scalings_", "explained_variance_ratio_")
SKEWED = {"priors": [0.2, 0.3, 0.5]}
SMOOTHING = [{}, {"alpha": 0.01, **SKEWED}]
SHRINKAGE = [{}, {"shrinkage": 0.2}, {"shrinkage": 1, **SKEWED}]

ROWS = [
    Function("bayes.posterior", ([0.2, 0.8], [-2000.0, -2001.0])),
    Function("bayes.class_priors", ([3, 5, 100],)),
    Function(
        "bayes.most_probable",
        ([1.0 + 1e-13, 1.0], 1.0),
        ([1.0 + 1e-11, 1.0], 1.0),
        ([0.0, 1.0, 1.0 + 1e-13], 1.0),
        tolerance=EXACT,
    ),
    Function("covariance.mean", (X,)),
    Function("covariance.covariance", (X,), (X[:1],)),
    Function("covariance.pooled_covariance", ([X, S],)),
    Function("covariance.shrink", (S, [1.0, 2.0, 3.0], 0.3)),
    Function("covariance.independent_columns", (S, 3), (S, 2), (COPIED, 4), (COPIED, 1)),
    Function("eigen.eigenpairs", (S,), (REPEATED,), (COPIED,), ([[0.0, 0.0], [0.0, 0.0]],)),
    Function("naive_bayes.gaussian_log_likelihood", ([1.0, 2.0], [0.5, -1.0], [2.0, 0.1])),
    Function("naive_bayes.smoothed_variances", (X, [0.1, 0.2, 0.0])),
    Function("naive_bayes.smoothed_log_probabilities", ([3, 0, 9], 0.5)),
    Function("naive_bayes.multinomial_log_likelihood", ([2, 0.5], [-1.0, -3.0])),
    Function("naive_bayes.bernoulli_log_likelihood", ([2, 0], [-1.0, -3.0], [-0.5, -0.1])),
    Function("naive_bayes.categorical_log_likelihood", ([1, 9], [{0: -2.0, 1: -0.5}, {0: -1.0}])),
    Function("discriminant.quadratic_discriminant", SCORE),
    Function("discriminant.linear_discriminant", SCORE),
    Function("discriminant.fisher_directions", (MEANS, MEANS, [0.2, 0.3, 0.5])),
    Model(
        "naive_bayes.GaussianNB",
        [{}, {"var_smoothing": 0}, {"var_smoothing": 0.1, **SKEWED}],
        attributes=(*SHARED, "theta_", "var_"),
    ),
    Model("naive_bayes.MultinomialNB", SMOOTHING, attributes=COUNTS),
    Model("naive_bayes.BernoulliNB", SMOOTHING, attributes=COUNTS),
    Model(
        "naive_bayes.CategoricalNB",
        SMOOTHING,
        attributes=(*SHARED, "n_categories_", "categories_", "feature_log_prob_"),
    ),
    Model("discriminant.LinearDiscriminantAnalysis", SHRINKAGE, attributes=SHARED + LINEAR),
    Model("discriminant.QuadraticDiscriminantAnalysis", SHRINKAGE, attributes=(*SHARED, "means_")),
]
