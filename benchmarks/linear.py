"""Least squares, lasso and logistic regression.

Sketchfit standardises inside `fit`. The peers are handed standardised rows, off the clock, so that
both sides minimise the same cost.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn import linear_model
from sklearn.metrics import log_loss

from benchmarks.harness import Row, compare
from sketchfit.engine import LinearRegression, LogisticRegression
from sketchfit.engine.typedefs import Floats

L1 = 0.1


def table(rows: int, columns: int) -> tuple[Floats, Floats]:
    """Correlated, standardised columns, and a noisy sum of half of them."""
    random = np.random.default_rng(0)
    mixing = np.eye(columns) + random.normal(size=(columns, columns)) / (2 * columns**0.5)
    x = random.normal(size=(rows, columns)) @ mixing
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    weights = random.normal(size=columns) * (np.arange(columns) % 2)
    return x, x @ weights + random.logistic(size=rows)


def rows() -> Iterator[Row]:
    yield from _fits(200_000, 50, targets=(5, 2, 4))
    yield from _fits(500, 10, targets=(1, 1, 1))

    x, y = table(200_000, 50)
    yield compare(
        "least squares, 200,000 × 50",
        lambda: LinearRegression().fit(x, y),
        {"XᵀX alone": lambda: x.T @ x},
        target=0.5,
    )
    x, y = table(20_000, 50)
    labels = np.digitize(y, np.quantile(y, np.arange(1, 10) / 10))
    yield _logistic("logistic, 10 classes, 20,000 × 50", x, labels, target="")


def _fits(rows: int, columns: int, targets: tuple[float, float, float]) -> Iterator[Row]:
    x, y = table(rows, columns)
    size = f"{rows:,} × {columns}"

    def mse(fitted: Any) -> str:
        return f"MSE {np.mean((fitted.predict(x) - y) ** 2):.6f}"

    yield compare(
        f"least squares, {size}",
        lambda: LinearRegression().fit(x, y),
        {"scikit-learn": lambda: linear_model.LinearRegression().fit(x, y)},
        targets[0],
        mse,
    )
    lasso = partial(linear_model.Lasso, alpha=L1 / 2, tol=1e-8)
    yield compare(
        f"lasso, {size}",
        lambda: LinearRegression(l1=L1).fit(x, y),
        {
            "scikit-learn": lambda: lasso().fit(x, y),
            "scikit-learn, Gram": lambda: lasso(precompute=True).fit(x, y),
            "scikit-learn, LARS": lambda: linear_model.LassoLars(alpha=L1 / 2).fit(x, y),
        },
        targets[1],
        mse,
    )
    yield _logistic(f"logistic, {size}", x, (y > 0) * 1, targets[2])


def _logistic(work: str, x: Floats, labels: Any, target: float | str) -> Row:
    peers = {
        f"scikit-learn, {solver}": partial(
            linear_model.LogisticRegression(C=np.inf, solver=solver, tol=1e-8, max_iter=1000).fit,
            *(x, labels),
        )
        for solver in ("lbfgs", "newton-cholesky")
    }
    return compare(
        work,
        lambda: LogisticRegression(tol=1e-8).fit(x, labels),
        dict(peers),
        target,
        lambda fitted: f"log loss {log_loss(labels, fitted.predict_proba(x)):.8f}",
    )
