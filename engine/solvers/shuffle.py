"""The order of the rows in a pass, as a pure function, so that any pass can be replayed."""

import numpy as np

from sketchfit.engine.maths.compiled import compiled
from sketchfit.engine.typedefs import Ints

_MIXER = np.uint64(0x9E3779B97F4A7C15)


@compiled
def shuffled(seed: int, step: int, count: int, first: int, picked: Ints) -> None:
    """Fill `picked` from position `first` of a shuffle of 0 … count−1 that (seed, step) fixes.

    Adding a key, multiplying by an odd number and folding the high bits down each permute the
    numbers of a given bit length. Repeating until the result is below `count` permutes those.
    """
    bits = np.uint64(2)
    while np.uint64(1) << bits < np.uint64(count):
        bits += np.uint64(1)
    mask, half = (np.uint64(1) << bits) - np.uint64(1), bits >> np.uint64(1)
    key = (np.uint64(seed) * _MIXER + np.uint64(step + 1)) * _MIXER
    key = (key ^ key >> np.uint64(32)) * _MIXER
    for i in range(len(picked)):
        row = np.uint64(first + i)
        while True:
            for part in range(8, 48, 13):
                row = (row + (key >> np.uint64(part))) * _MIXER & mask
                row ^= row >> half
            if row < np.uint64(count):
                break
        picked[i] = row
