"""Matrix products for compiled code: a loop when tiny, where calling BLAS costs more, else BLAS.

Throughout, W is [units, inputs], A is [inputs, rows] and Z or Δ is [units, rows].
"""

import numpy as np

from sketchfit.engine.maths.compiled import compiled, compiled_with_arrays
from sketchfit.engine.typedefs import Floats

_TINY = 40  # entries of W


@compiled_with_arrays
def _blas(left: Floats, right: Floats, out: Floats) -> None:
    np.dot(left, right, out)


@compiled
def product(w: Floats, a: Floats, z: Floats) -> None:
    """Z = WA"""
    if w.size > _TINY:
        _blas(w, a, z)
        return
    for unit in range(w.shape[0]):
        weight = w[unit, 0]
        for row in range(a.shape[1]):
            z[unit, row] = weight * a[0, row]
        for j in range(1, w.shape[1]):
            weight = w[unit, j]
            for row in range(a.shape[1]):
                z[unit, row] += weight * a[j, row]


@compiled
def product_transposed(delta: Floats, a: Floats, w: Floats) -> None:
    """W = ΔAᵀ"""
    if w.size > 3 * _TINY:
        _blas(delta, a.T, w)
        return
    for unit in range(w.shape[0]):
        for j in range(w.shape[1]):
            total = w.dtype.type(0)
            for row in range(a.shape[1]):
                total += delta[unit, row] * a[j, row]
            w[unit, j] = total
