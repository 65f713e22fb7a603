"""k-means: place k centres so that every row has one near it.

    minimise  Σᵢ ‖xᵢ − its nearest centre‖²            x is [rows, features]

k-means++ picks the first centres from the rows, each with a chance in proportion to its squared
distance from those already picked. Each step then moves every centre to the mean of its rows.
"""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from sketchfit.engine.maths.compiled import compiled
from sketchfit.engine.typedefs import Floats

Number = TypeVar("Number", bound=np.generic)


def sample(x: NDArray[Number], most: int, seed: int) -> NDArray[Number]:
    """At most this many rows: a few hundred a centre place the centres as well as millions do."""
    if len(x) <= most:
        return x
    return x[np.sort(np.random.default_rng(seed).choice(len(x), most, replace=False))]


def first_centres(x: Floats, count: int, seed: int) -> Floats:
    """Up to `count` centres: fewer if there are fewer distinct rows."""
    draws = np.random.default_rng(seed).random(count)
    picked, distances = [int(draws[0] * len(x))], np.full(len(x), np.inf)
    for draw in draws[1:]:
        _lower_distances(x, x[picked[-1]], distances)
        running = np.cumsum(distances)
        if running[-1] == 0:
            break
        picked.append(int(np.searchsorted(running, draw * running[-1], side="right")))
    return x[picked]


def move_centres(x: Floats, centres: Floats) -> tuple[Floats, float]:
    """One step of Lloyd's algorithm, and the sum of squared distances before it.

    A centre that no row is nearest to stays where it is.
    """
    sums, counts = np.zeros_like(centres), np.zeros(len(centres))
    total = _add_to_nearest(x, centres.T.copy(), np.empty(len(centres)), sums, counts)
    return np.divide(sums, counts[:, None], out=centres.copy(), where=counts[:, None] > 0), total


@compiled
def _lower_distances(x: Floats, centre: Floats, distances: Floats) -> None:
    for i in range(len(x)):
        distance = 0.0
        for j in range(len(centre)):
            distance += (x[i, j] - centre[j]) ** 2
        distances[i] = min(distances[i], distance)


@compiled
def _add_to_nearest(
    x: Floats, by_feature: Floats, distances: Floats, sums: Floats, counts: Floats
) -> float:
    """`by_feature` is the centres as [features, centres], so that the inner loop vectorises."""
    total = 0.0
    for i in range(len(x)):
        for k in range(len(distances)):
            distances[k] = 0
        for j in range(x.shape[1]):
            value = x[i, j]
            for k in range(len(distances)):
                distances[k] += (value - by_feature[j, k]) ** 2
        nearest, least = 0, distances[0]
        for k in range(1, len(distances)):
            if distances[k] < least:
                nearest, least = k, distances[k]
        total += least
        counts[nearest] += 1
        for j in range(x.shape[1]):
            sums[nearest, j] += x[i, j]
    return total
