"""Five-fold sweeps, beside GridSearchCV over a pipeline that scales inside each fold."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn import linear_model, svm
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import Row, compare
from benchmarks.linear import table
from sketchfit.engine import SVM, LogisticRegression
from sketchfit.engine.data.arrays import dataset_from
from sketchfit.engine.experiments.sweep import Sweep
from sketchfit.engine.experiments.sweep_axes import Axis, variables
from sketchfit.engine.training.model import Model


def rows() -> Iterator[Row]:
    grid = {"C": [0.1, 1, 10], "gamma": [0.01, 0.1, 1]}
    for count in (300, 3000):
        yield _race("SVM, 9 settings", SVM(), grid, svm.SVC(), grid, count)
    count, penalties = 100_000, [1e-5, 1e-4, 1e-3, 1e-2, 1e-1]
    strengths = {"C": [1 / (2 * l2 * 0.8 * count) for l2 in penalties]}
    ours, peer = LogisticRegression(tol=1e-4), linear_model.LogisticRegression()
    yield _race("logistic, 5 settings", ours, {"l2": penalties}, peer, strengths, count)


def _race(
    work: str, model: Model, grid: dict[str, Any], peer: Any, peer_grid: dict[str, Any], count: int
) -> Row:
    x, y = table(count, 10)
    labels = np.where(y > 0, 1, 0)
    data = dataset_from(x, labels, "classification")
    axes = [Axis(variables(model)[name], tuple(values)) for name, values in grid.items()]
    search = GridSearchCV(
        Pipeline([("scale", StandardScaler()), ("model", peer)]),
        {f"model__{name}": values for name, values in peer_grid.items()},
        refit=False,
        return_train_score=True,
    )
    return compare(
        f"sweep: {work}, {count:,} × 10",
        lambda: Sweep(model, data, axes).run().report["best"]["validation"],
        {"scikit-learn": lambda: search.fit(x, labels).best_score_},
        accuracy=lambda score: f"{score:.1%}",
    )
