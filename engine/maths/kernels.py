"""Kernels: how alike two points are. The meanings are LIBSVM's.

linear       u·v
polynomial   (γ·u·v + coef0)^degree
rbf          exp(−γ‖u − v‖²)
sigmoid      tanh(γ·u·v + coef0)

Each is a function of something that one matrix product gives for every pair of rows at once.
"""

from typing import Literal

import numpy as np

from sketchfit.engine.typedefs import Floats

KernelName = Literal["rbf", "linear", "polynomial", "sigmoid"]

# e⁻¹⁰⁰ is as good as zero. Far below it come the subnormal numbers, which are slow.
LOWEST_EXPONENT = -100.0


def squared_distances(u: Floats, v: Floats) -> Floats:
    """‖u − v‖² for every pair of rows."""
    left, right = factors("rbf", u, v, gamma=-1.0)
    distances: Floats = left @ right.T
    return np.maximum(distances, 0, out=distances)


def kernel_matrix(
    name: KernelName, u: Floats, v: Floats, gamma: float, coef0: float = 0, degree: int = 3
) -> Floats:
    """K(uᵢ, vⱼ) for every pair of rows."""
    left, right = factors(name, u, v, gamma, coef0)
    return to_kernel(name, left @ right.T, degree)


def factors(
    name: KernelName, u: Floats, v: Floats, gamma: float, coef0: float = 0
) -> tuple[Floats, Floats]:
    """L and R, where L·Rᵀ is what stands inside the kernel's brackets."""
    if name == "linear":
        return u, v
    if name != "rbf":
        return _widened(gamma * u, coef0), _widened(v, 1)
    # ‖u − v‖² = ‖u‖² + ‖v‖² − 2u·v. Far from the origin that would cancel every digit.
    origin = np.ones(len(v), v.dtype) @ v / len(v)
    u, v = u - origin, v - origin
    # Shortened by their worst rounding, the squares put a point at no distance from itself.
    short = 1 - (u.shape[1] + 4) * np.finfo(u.dtype).eps
    left = _widened(2 * gamma * u, -gamma * short * np.einsum("ij,ij->i", u, u), -gamma)
    return left, _widened(v, 1, short * np.einsum("ij,ij->i", v, v))


def to_kernel(name: KernelName, products: Floats, degree: int) -> Floats:
    """Turn entries of L·Rᵀ into the kernel's values, in place."""
    if name == "rbf":
        np.exp(products.clip(LOWEST_EXPONENT, 0, out=products), out=products)
    elif name == "sigmoid":
        np.tanh(products, out=products)
    elif name == "polynomial":
        base = products.copy()
        for _ in range(degree - 1):  # many times quicker than `**`
            products *= base
    return products


def _widened(x: Floats, *columns: Floats | float) -> Floats:
    wide = np.empty((len(x), x.shape[1] + len(columns)), x.dtype)
    wide[:, : x.shape[1]] = x
    for j, column in enumerate(columns, x.shape[1]):
        wide[:, j] = column
    return wide
