"""eˣ as plain arithmetic, which the compiler can run on many numbers at once.

The C library's `exp` takes one number at a time, and would be most of a small network's cost.
"""

import math

import numpy as np

from sketchfit.engine.maths.compiled import compiled

_LN2 = math.log(2)
_TAYLOR = tuple(1 / math.factorial(power) for power in range(12, -1, -1))


@compiled
def exp(x: float) -> float:
    """eˣ = 2ᵏ·eʳ, with k whole and r small enough for a short Taylor series. |x| is held to 700."""
    x = -700.0 if x < -700.0 else 700.0 if x > 700.0 else x
    k = np.floor(x * (1 / _LN2) + 0.5)
    r = x - k * _LN2
    series = 0.0
    for coefficient in _TAYLOR:
        series = series * r + coefficient
    two_to_the_k: float = np.int64((np.int64(np.int32(k)) + 1023) << 52).view(np.float64)
    return series * two_to_the_k
