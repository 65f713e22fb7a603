"""k-means: place k centres so that every row has one near it.

    minimise  Σᵢ ‖xᵢ − its nearest centre‖²            x is [rows, features]

k-means++ picks the first centres from the rows, each with a chance in proportion to its squared
distance from those already picked. Each step then moves every centre to the mean of its rows.
"""

import numpy as np

from sketchfit.engine.maths.compiled import compiled
from sketchfit.engine.maths.kernels import squared_distances
from sketchfit.engine.typedefs import Floats, Ints

_BLOCK = 2**17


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


def move_centres(x: Floats, centres: Floats) -> Floats:
    """One step of Lloyd's algorithm. A centre that no row is nearest to stays where it is."""
    sums, counts = np.zeros_like(centres), np.zeros(len(centres))
    rows = max(64, _BLOCK // len(centres))
    for first in range(0, len(x), rows):
        block = x[first : first + rows]
        _add_to_nearest(block, squared_distances(block, centres).argmin(axis=1), sums, counts)
    return np.divide(sums, counts[:, None], out=centres.copy(), where=counts[:, None] > 0)


@compiled
def _lower_distances(x: Floats, centre: Floats, distances: Floats) -> None:
    for i in range(len(x)):
        distance = 0.0
        for j in range(len(centre)):
            distance += (x[i, j] - centre[j]) ** 2
        distances[i] = min(distances[i], distance)


@compiled
def _add_to_nearest(x: Floats, nearest: Ints, sums: Floats, counts: Floats) -> None:
    for i in range(len(x)):
        counts[nearest[i]] += 1
        for j in range(x.shape[1]):
            sums[nearest[i], j] += x[i, j]
