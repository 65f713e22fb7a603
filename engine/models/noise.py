"""How noisy the data is, found without training, to choose how strongly to penalise a network."""

import numpy as np

from sketchfit.engine.maths.kernels import squared_distances
from sketchfit.engine.solvers.backprop import Rows
from sketchfit.engine.solvers.kmeans import sample

_MOST_ROWS = 500
_NEIGHBOURS = 3


def noise_share(train: Rows, has_classes: bool) -> float:
    """The share of the target's variance that a row's nearest neighbours leave unexplained."""
    rows = sample(np.arange(len(train.y)), _MOST_ROWS, seed=0)
    x, y = train.x[rows].astype(float), train.y[rows, None]
    if has_classes:
        y = (y == np.unique(y)).astype(float)
    count, variance = min(_NEIGHBOURS, len(rows) - 1), float(y.var(axis=0).sum())
    if not variance:
        return 0.0
    distances = squared_distances(x, x)
    np.fill_diagonal(distances, np.inf)
    guesses = np.zeros_like(y)
    for _ in range(count):
        nearest = distances.argmin(axis=1)
        guesses += y[nearest] / count
        distances[np.arange(len(rows)), nearest] = np.inf
    # The neighbours' own noise makes the error 1 + 1/count times too large.
    error = float(((guesses - y) ** 2).sum()) / len(rows) / (1 + 1 / count)
    return min(error / variance, 1.0)
