"""Kernels: how alike two points are. The meanings are LIBSVM's.

linear       u·v
polynomial   (γ·u·v + coef0)^degree
rbf          exp(−γ‖u − v‖²)
sigmoid      tanh(γ·u·v + coef0)
"""

from typing import Literal

import numpy as np

from sketchfit.engine.typedefs import Floats

KernelName = Literal["rbf", "linear", "polynomial", "sigmoid"]


def squared_distances(u: Floats, v: Floats) -> Floats:
    """‖u − v‖² = ‖u‖² + ‖v‖² − 2u·v for every pair of rows, as one matrix product."""
    # Far from the origin that subtraction would cancel every digit, so move the origin.
    origin = v.mean(axis=0)
    u, v = u - origin, v - origin
    left = np.column_stack([u, np.einsum("ij,ij->i", u, u), np.ones(len(u), u.dtype)])
    right = np.column_stack([-2 * v, np.ones(len(v), v.dtype), np.einsum("ij,ij->i", v, v)])
    distances: Floats = left @ right.T
    return np.maximum(distances, 0, out=distances)


def kernel_matrix(
    name: KernelName, u: Floats, v: Floats, gamma: float, coef0: float = 0, degree: int = 3
) -> Floats:
    """K(uᵢ, vⱼ) for every pair of rows."""
    if name == "rbf":
        values = squared_distances(u, v)
        values *= -gamma
        return np.exp(values, out=values)
    values = u @ v.T
    if name == "linear":
        return values
    values = gamma * values + coef0
    return np.tanh(values) if name == "sigmoid" else values**degree
