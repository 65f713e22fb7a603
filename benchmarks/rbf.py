"""The RBF network, beside the same model put together from scikit-learn's parts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import make_classification, make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import scale

from benchmarks.harness import Row, compare
from sketchfit.engine import RBFNetwork
from sketchfit.engine.typedefs import Floats

L2 = 1e-5


def rows() -> Iterator[Row]:
    yield _race(*make_classification(500, 10, n_informative=6, random_state=0), 30, target=1)
    yield _race(*make_moons(5000, noise=0.25, random_state=0), 30)
    yield _race(*make_classification(50_000, 20, n_informative=10, random_state=0), 100)


def _race(x: Floats, y: Any, centres: int, target: float | str = "") -> Row:
    x, model = scale(x), RBFNetwork(centres=centres, l2=L2, tol=1e-6)
    width = model.fit(x, y).report["width"]
    return compare(
        f"RBF network, {len(x):,} × {x.shape[1]}, {centres} centres",
        lambda: model.fit(x, y),
        {"scikit-learn": lambda: _FromParts(x, y, centres, width)},
        target,
        lambda fitted: f"{np.mean(fitted.predict(x) == y):.1%}",
    )


class _FromParts:
    def __init__(self, x: Floats, y: Any, centres: int, width: float) -> None:
        self.centres = KMeans(centres, random_state=0).fit(x).cluster_centers_
        self.gamma = 1 / (2 * width**2)
        output = LogisticRegression(C=1 / (2 * L2 * len(x)), solver="newton-cholesky", tol=1e-6)
        self.output = output.fit(rbf_kernel(x, self.centres, self.gamma), y)

    def predict(self, x: Floats) -> Any:
        return self.output.predict(rbf_kernel(x, self.centres, self.gamma))
