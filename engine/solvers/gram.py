"""The kernel matrix of some rows, which is too big to keep: worked out a tile at a time."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sketchfit.engine.maths.compiled import compiled
from sketchfit.engine.maths.exponential import exp
from sketchfit.engine.maths.kernels import LOWEST_EXPONENT, KernelName, factors, to_kernel
from sketchfit.engine.typedefs import Floats, Ints

# A tile of this many values stays in the processor's cache.
_TILE = 2**16


@dataclass(frozen=True, eq=False)
class Gram:
    name: KernelName
    degree: int
    left: Floats
    right: Floats

    @classmethod
    def of(cls, name: KernelName, x: Floats, gamma: float, coef0: float, degree: int) -> Self:
        return cls(name, degree, *factors(name, x, x, gamma, coef0))

    def among(self, rows: Ints) -> Self:
        """The part for these rising rows."""
        if len(rows) == len(self.left):
            return self
        return replace(self, left=self.left.take(rows, 0), right=self.right.take(rows, 0))

    def diagonal(self) -> Floats:
        return self._to_kernel(np.einsum("ij,ij->i", self.left, self.right))

    def block(self, rows: Ints) -> Floats:
        return self._to_kernel(self.left.take(rows, 0) @ self.right.take(rows, 0).T)

    def work(self, columns: int) -> float:
        """Roughly the nanoseconds that `times` takes for each row."""
        width = self.left.shape[1]
        return width if self.name == "linear" else columns * (0.5 + width / 40)

    def times(self, columns: Ints, weights: Floats, rows: slice = slice(None)) -> Floats:
        """K[rows, columns] · weights"""
        left, right = self.left[rows], self.right.take(columns, 0)
        if self.name == "linear":
            return left @ (weights @ right)
        sums, height = np.empty(len(left)), max(64, _TILE // max(1, len(columns)))
        for first in range(0, len(left), height):
            tile = self._to_kernel(right @ left[first : first + height].T)
            np.dot(weights, tile, out=sums[first : first + height])
        return sums

    def _to_kernel(self, products: Floats) -> Floats:
        if self.name != "rbf":
            return to_kernel(self.name, products, self.degree)
        _exponentiate(products.reshape(-1))
        return products


@compiled
def _exponentiate(values: Floats) -> None:
    """Most of training is spent here, and numpy's `exp` is several times slower."""
    for k in range(len(values)):
        value = values[k]
        values[k] = exp(0.0 if value > 0 else LOWEST_EXPONENT if value < LOWEST_EXPONENT else value)
