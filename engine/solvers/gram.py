"""The kernel matrix of some rows, which is too big to keep: worked out a tile at a time."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, get_args

import numpy as np

from sketchfit.engine.maths.compiled import compiled
from sketchfit.engine.maths.exponential import exp
from sketchfit.engine.maths.kernels import LOWEST_EXPONENT, KernelName, factors
from sketchfit.engine.typedefs import Floats, Ints

# A tile of this many values stays in the processor's cache.
_TILE = 2**16
_DEGREE_BITS = 5
MAX_DEGREE = 2**_DEGREE_BITS - 1
_KINDS = get_args(KernelName)
_RBF, _POLYNOMIAL, _SIGMOID = map(_KINDS.index, ("rbf", "polynomial", "sigmoid"))


@dataclass(frozen=True, eq=False)
class Gram:
    name: KernelName
    degree: int
    left: Floats
    right: Floats

    @classmethod
    def of(cls, name: KernelName, x: Floats, gamma: float, coef0: float, degree: int) -> Self:
        return cls(name, degree, *factors(name, x, x, gamma, coef0))

    @property
    def kind(self) -> int:
        return _KINDS.index(self.name)

    def among(self, rows: Ints) -> Self:
        """The part for these rising rows."""
        if len(rows) == len(self.left):
            return self
        return replace(self, left=self.left.take(rows, 0), right=self.right.take(rows, 0))

    def diagonal(self) -> Floats:
        return self._to_kernel(np.einsum("ij,ij->i", self.left, self.right))

    @cached_property
    def largest(self) -> float:
        """No value is further from zero than this."""
        if self.name in ("rbf", "sigmoid"):
            return 1.0
        sizes = replace(self, left=np.abs(self.left), right=np.abs(self.right))
        return float(sizes.diagonal().max())

    def single_rounding(self) -> float:
        """About how far single precision could move an entry of Kβ, where no |β| is above 1."""
        if self.name != "rbf" or not 1e-20 < self.right[:, -1].max() < 1e20:
            return math.inf
        sizes = -2 * self.left[:, -2]  # of the terms that cancel in an exponent
        return float(2.0**-24 * (sizes.max() + (1 + sizes.mean()) * math.sqrt(len(sizes))))

    @property
    def value_work(self) -> float:
        """Roughly the nanoseconds that one value takes."""
        width: int = self.left.shape[1]
        return 0.5 + width / 30

    def work(self, columns: int) -> float:
        """Roughly the nanoseconds that `times` takes for each row."""
        return self.value_work * (20 if self.name == "linear" else columns + 20)

    def times(self, columns: Ints, weights: Floats, rows: Ints | slice = slice(None)) -> Floats:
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
        finish_kernel(self.kind, self.degree, products.reshape(-1))
        return products


@compiled
def finish_kernel(kind: int, degree: int, values: Floats) -> None:
    """`kernels.to_kernel` for compiled code, where eˣ is several times quicker than numpy's."""
    if kind == _RBF:
        for k in range(len(values)):
            power = values[k]
            values[k] = exp(
                0 if power > 0 else LOWEST_EXPONENT if power < LOWEST_EXPONENT else power
            )
    elif kind == _SIGMOID:
        for k in range(len(values)):
            values[k] = 1 - 2 / (exp(2 * values[k]) + 1)
    elif kind == _POLYNOMIAL:
        for k in range(len(values)):
            base, power = values[k], 1.0
            for bit in range(_DEGREE_BITS):
                power *= base if degree >> bit & 1 else 1.0
                base *= base
            values[k] = power
