"""The SVM beside scikit-learn's, and beside scikit-learn-intelex where that is installed."""

from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.datasets import load_digits, make_classification, make_friedman1, make_moons
from sklearn.preprocessing import scale
from sklearn.svm import SVC, SVR

from benchmarks.harness import Row, compare, timed
from sketchfit.engine import SVM
from sketchfit.engine.prediction.grid import scores_on_grid
from sketchfit.engine.typedefs import Floats

_JUDGED_ROWS = 2000


def rows() -> Iterator[Row]:
    large = [_moons(5000), _moons(20_000), _table(10_000, 50)]
    yield _race("RBF SVM", *_moons(500), target=3)
    yield _race("RBF SVM", *_table(500, 10), target=1)
    for x, y in large:
        yield _race("RBF SVM", x, y, target=5)
        if find_spec("sklearnex"):
            yield _race("RBF SVM", x, y, 2, peer=import_module("sklearnex.svm").SVC)
    yield _race("RBF SVM, C = 100", *large[0], C=100)
    yield _race("linear SVM", *_table(3000, 20), kernel="linear")
    yield _race("RBF SVM, 10 classes", *load_digits(return_X_y=True))
    yield _race("SVR", *make_friedman1(5000, noise=1, random_state=0), peer=SVR)
    yield _added_point(*large[0])
    for x, y in large[0], _table(3000, 200):
        yield _predict(x, y)


def _moons(count: int) -> tuple[Floats, Any]:
    x, y = make_moons(count, noise=0.3, random_state=0)
    return scale(x), y


def _table(count: int, columns: int) -> tuple[Floats, Any]:
    x, y = make_classification(count, columns, n_informative=columns // 2, random_state=0)
    return scale(x), y


def _race(
    name: str, x: Floats, y: Any, target: float | str = "", peer: Any = SVC, **settings: Any
) -> Row:
    x, model = scale(x), SVM(**settings)
    library = "scikit-learn" if peer in (SVC, SVR) else "scikit-learn-intelex"

    def accuracy(fitted: Any) -> str:
        predicted, answers = fitted.predict(x[:_JUDGED_ROWS]), y[:_JUDGED_ROWS]
        if peer is SVR:
            return f"RMSE {np.sqrt(np.mean((predicted - answers) ** 2)):.3f}"
        return f"{np.mean(predicted == answers):.1%}"

    return compare(
        f"{name}, {len(x):,} × {x.shape[1]}",
        lambda: model.fit(x, y),
        {library: lambda: peer(**settings).fit(x, y)},
        target,
        accuracy,
    )


def _added_point(x: Floats, y: Any) -> Row:
    """The slowest of several points, some of them deep in the wrong class."""
    trained, axis = SVM().start(x, y).advance(), np.linspace(-3, 3, 200)

    def seconds(row: int) -> float:
        def add_and_redraw() -> Floats:
            run = trained.branch()
            run.change(data=run.data.add(x[row], row % 2))
            return scores_on_grid(run.advance().now().predictor, x[0], (0, 1), axis, axis)

        return timed(add_and_redraw)[0]

    work = f"SVM, {len(x):,} points: add one, converge, score a 200 × 200 grid"
    return Row(work, max(map(seconds, range(6))), target="50 ms")


def _predict(x: Floats, y: Any) -> Row:
    ours, theirs = SVM().fit(x, y), SVC().fit(x, y)
    return compare(
        f"predict, RBF SVM, {len(x):,} × {x.shape[1]}",
        lambda: ours.predict(x),
        {"scikit-learn": lambda: theirs.predict(x)},
        accuracy=lambda predicted: f"{np.mean(predicted == y):.1%}",
    )
