"""The convex models against scikit-learn and statsmodels, on seeded random problems."""

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn import linear_model, metrics
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from sketchfit.engine import LinearRegression, LogisticRegression

SEEDS = range(12)
DESCENT = ["gd", "momentum", "nesterov", "rmsprop", "adam"]


def awkward(seed, classes=0, wide=False):
    """Correlated columns of odd scales and offsets, duplicate rows, and unbalanced classes."""
    random = np.random.default_rng(seed)
    rows, columns = (12, random.integers(15, 30)) if wide else (200, random.integers(1, 7))
    x = random.normal(size=(rows, columns)) + 0.7 * random.normal(size=(rows, 1))
    scores = x @ random.normal(size=(columns, classes or 1)) / np.sqrt(columns)
    if classes:
        y = np.argmax(
            0.6 * (scores - np.arange(classes)) + random.gumbel(size=scores.shape), axis=1
        )
        y[:classes] = np.arange(classes)
    else:
        y = (scores[:, 0] + random.normal(size=rows) + 5) * 10 ** random.uniform(-3, 3)
    x = (x + random.normal(0, 20, columns)) * 10 ** random.uniform(-4, 4, columns)
    twice = np.concatenate([np.arange(rows), random.integers(rows, size=rows // 4)])
    return x[twice], y[twice]


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("seed", SEEDS)
def test_least_squares_and_its_likelihood(seed, intercept):
    x, y = awkward(seed)
    report = LinearRegression(no_intercept=not intercept).fit(x, y).report
    referee = sm.OLS(y, sm.add_constant(x) if intercept else x).fit(method="qr")
    np.testing.assert_allclose(report["coefficients"][0], referee.params, rtol=1e-7)
    np.testing.assert_allclose(report["std_errors"][0], referee.bse, rtol=1e-6)
    assert report["log_likelihood"] == pytest.approx(referee.llf)
    assert report["sigma"] == pytest.approx(referee.scale**0.5)
    assert report.get("r2_uncentred", report["metrics"]["train"]["r2"]) == pytest.approx(
        referee.rsquared
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_wide_data_gets_the_shortest_answer(seed):
    x, y = awkward(seed, wide=True)
    scaler = StandardScaler().fit(x)
    shortest = np.linalg.lstsq(scaler.transform(x), y - y.mean(), rcond=1e-10)[0]
    fitted = LinearRegression().fit(x, y)
    np.testing.assert_allclose(
        fitted.report["coefficients"][0][1:], shortest / scaler.scale_, rtol=1e-6
    )
    assert [finding.code for finding in fitted.findings] == ["collinear"]
    assert "std_errors" not in fitted.report


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_ridge_lasso_and_elastic_net_by_every_solver(seed, wide):
    x, y = awkward(seed, wide=wide)
    l1, l2 = [(0, 0.1), (0.2 * y.std(), 0), (0.1 * y.std(), 0.05)][seed % 3]
    scaler = StandardScaler().fit(x)
    if l1:
        alpha = l1 / 2 + l2
        referee = linear_model.ElasticNet(alpha, l1_ratio=l1 / 2 / alpha, tol=1e-13, max_iter=10**6)
    else:
        referee = linear_model.Ridge(l2 * len(y), solver="svd")
    expected = referee.fit(scaler.transform(x), y).coef_
    for solver in ["auto", "coordinate", "newton", "lbfgs", *DESCENT]:
        report = LinearRegression(solver=solver, l1=l1, l2=l2).fit(x, y).report
        weights = report["coefficients"][0][1:] * scaler.scale_
        assert report["status"] == "converged", solver
        np.testing.assert_allclose(weights, expected, atol=1e-6 * y.std(), err_msg=solver)
        assert np.array_equal(weights == 0, expected == 0), solver


@pytest.mark.parametrize("classes", [2, 3, 4])
@pytest.mark.parametrize("seed", SEEDS[:6])
def test_logistic_coefficients_and_standard_errors(seed, classes):
    x, y = awkward(seed, classes)
    # The referee's baseline is its first class; with more than two, ours is the last.
    recoded, sizes = (y + (classes > 2)) % classes, np.concatenate([[1], x.std(axis=0)])
    referee = sm.MNLogit(recoded, sm.add_constant(x) / sizes).fit(disp=False, tol=1e-12)
    for solver in ("newton", "lbfgs"):
        report = LogisticRegression(solver=solver).fit(x, y).report
        np.testing.assert_allclose(report["coefficients"] * sizes, referee.params.T, atol=1e-5)
        np.testing.assert_allclose(report["std_errors"] * sizes, referee.bse.T, rtol=1e-6)
        assert report["log_likelihood"] == pytest.approx(referee.llf)


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("seed", SEEDS[:6])
def test_penalised_logistic_by_every_solver(seed, wide):
    x, y = awkward(seed, 2 + seed % 2, wide)
    l1, l2 = [(0, 0.02), (0.03, 0), (0.02, 0.01)][seed % 3]
    strength, scaled = l1 + 2 * l2, StandardScaler().fit_transform(x)
    referee = linear_model.LogisticRegression(
        C=1 / (len(y) * strength),
        l1_ratio=l1 / strength,
        solver="saga",
        tol=1e-9,
        max_iter=10**5,
        random_state=0,
    ).fit(scaled, y)
    for solver in ["newton", "lbfgs", *DESCENT]:
        fitted = LogisticRegression(solver=solver, l1=l1, l2=l2).fit(x, y)
        assert fitted.status == "converged", solver
        np.testing.assert_allclose(
            fitted.predict_proba(x), referee.predict_proba(scaled), atol=1e-5, err_msg=solver
        )


@pytest.mark.parametrize("solver", DESCENT)
@pytest.mark.parametrize("batch", [1, 16])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_mini_batches_at_the_automatic_rate_come_close(solver, batch, classes):
    x, y = awkward(3, classes)
    x[0] += 15 * x.std(axis=0)  # one row far steeper than the rest
    model = LogisticRegression if classes else LinearRegression
    best, noisy = model().fit(x, y), model(solver=solver, batch=batch).fit(x, y)
    assert noisy.costs[0] == pytest.approx(best.costs[0], rel=0.01)
    assert noisy.findings == []


def test_polynomial_terms_with_interactions():
    random = np.random.default_rng(0)
    x, y = random.normal(2, 3, (80, 3)), random.normal(size=80)
    report = LinearRegression(degree=3).fit(x, y).report
    referee = sm.OLS(y, PolynomialFeatures(3).fit_transform(x)).fit()
    assert report["terms"][:7] == ["1", "x1", "x2", "x3", "x1^2", "x1*x2", "x1*x3"]
    np.testing.assert_allclose(report["coefficients"][0], referee.params, rtol=1e-8)
    np.testing.assert_allclose(report["std_errors"][0], referee.bse, rtol=1e-8)


@pytest.mark.parametrize(
    ("settings", "curve", "expected"),
    [
        (
            {"basis": "sine", "harmonics": 2, "period": 2 * np.pi},
            lambda x: 3 * np.sin(2 * x),
            [0, 0, 3],
        ),
        ({"harmonics": 1, "period": 2 * np.pi}, lambda x: 1 + 2 * np.cos(x), [1, 0, 2]),
        ({"centres": 2, "width": 2}, lambda x: np.exp(-((x - 7) ** 2) / 8), [0, 0, 1]),
        ({"formula": "sin(x), x*log(x)"}, lambda x: 2 - np.sin(x) + x * np.log(x), [2, -1, 1]),
        ({"log_target": True}, lambda x: np.exp(1 + 0.5 * x), [1, 0.5]),
    ],
)
def test_each_basis_recovers_its_own_curve(settings, curve, expected):
    x = np.linspace(1, 7, 40)
    fitted = LinearRegression(**settings).fit(x, curve(x))
    np.testing.assert_allclose(fitted.report["coefficients"][0], expected, atol=1e-9)
    np.testing.assert_allclose(fitted.predict(x + 0.05), curve(x + 0.05), atol=1e-9)


@pytest.mark.parametrize("classes", [2, 4])
def test_classification_metrics(classes):
    x, y = awkward(2, classes)
    fitted = LogisticRegression().fit(x, y)
    called, chances = fitted.predict(x), fitted.predict_proba(x)
    averaging = {"average": "binary" if classes == 2 else "macro", "zero_division": 0}
    found = dict(fitted.metrics["train"])
    assert found.pop("confusion") == metrics.confusion_matrix(y, called).tolist()
    assert found == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(y, called),
            "precision": metrics.precision_score(y, called, **averaging),
            "recall": metrics.recall_score(y, called, **averaging),
            "auc": metrics.roc_auc_score(
                y, chances[:, 1] if classes == 2 else chances, multi_class="ovr"
            ),
            "log_loss": metrics.log_loss(y, chances),
        }
    )


def test_regression_metrics():
    x, y = awkward(2)
    fitted = LinearRegression(l2=0.5).fit(x, y)
    referees = {
        "mse": metrics.mean_squared_error,
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "r2": metrics.r2_score,
    }
    expected = {name: score(y, fitted.predict(x)) for name, score in referees.items()}
    assert fitted.metrics["train"] == pytest.approx(expected)


def test_a_long_table_gives_the_same_fit_on_any_number_of_cores(monkeypatch):
    random = np.random.default_rng(0)
    x = random.normal(3, 2, (110_001, 20))
    y = x @ random.normal(size=20) + random.logistic(size=len(x))
    labels, found = y > np.median(y), []
    for cores in (1, 3):
        monkeypatch.setattr("sketchfit.engine.maths.parts.cores", cores)
        fits = LinearRegression().fit(x, y), LogisticRegression().fit(x, labels)
        found.append([fitted.report["coefficients"][0] for fitted in fits])
    assert found[0] == found[1]
    ones = sm.add_constant(x)
    assert found[0][0] == pytest.approx(sm.OLS(y, ones).fit().params, rel=1e-8)
    assert found[0][1] == pytest.approx(sm.Logit(labels, ones).fit(disp=0).params, abs=1e-5)
