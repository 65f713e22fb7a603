"""One machine's dual problem (see `smo`), and what can be read from its β and residuals r."""

import math
from dataclasses import dataclass

import numpy as np

from sketchfit.engine.solvers.smo import mark_directions
from sketchfit.engine.typedefs import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Dual:
    rows: Ints  # which training rows it learns from
    span: slice  # where its variables are, among those of every machine
    y: Floats
    low: Floats
    high: Floats
    C: float  # infinite for a hard margin
    epsilon: float

    def directions(self, beta: Floats, residuals: Floats) -> Floats:
        """Two rows: each residual as it counts if its β is to rise, and if it is to fall."""
        both = np.empty((2, len(beta)))
        mark_directions(beta, self.low, self.high, self.epsilon, both[0], both[1])
        both += residuals
        return both

    def violation(self, beta: Floats, residuals: Floats) -> float:
        """How far the worst pair is from the optimality (KKT) conditions."""
        rising, falling = self.directions(beta, residuals)
        return float(rising.max() - falling.min())

    def free(self, beta: Floats) -> Bools:
        """The support vectors that lie exactly on the margin."""
        free: Bools = (beta != 0) & (np.abs(beta) < self.C)
        return free

    def bias(self, beta: Floats, residuals: Floats) -> float:
        """b puts the free support vectors on the margin. With none, it is mid-way in its range."""
        rising, falling = self.directions(beta, residuals)
        free = self.free(beta)
        return float(rising[free].mean() if free.any() else (rising.max() + falling.min()) / 2)

    def squared_norm(self, beta: Floats, residuals: Floats) -> float:
        """‖w‖² = βᵀKβ"""
        return float(beta @ (self.y - residuals))

    def objective(self, beta: Floats, residuals: Floats) -> float:
        linear = self.y @ beta - self.epsilon * np.abs(beta).sum()
        return self.squared_norm(beta, residuals) / 2 - float(linear)

    def slacks(self, beta: Floats, residuals: Floats) -> Floats:
        """ξ: how far each row is on the wrong side of its margin, or outside the tube."""
        errors = residuals - self.bias(beta, residuals)
        too_low = np.where(self.high > 0, errors, 0)
        too_high = np.where(self.low < 0, -errors, 0)
        return np.maximum(np.maximum(too_low, too_high) - self.epsilon, 0)

    def primal(self, beta: Floats, residuals: Floats) -> float:
        """½‖w‖² + C·Σξ. A hard margin allows no slack, so w is stretched until there is none."""
        half_norm, slacks = self.squared_norm(beta, residuals) / 2, self.slacks(beta, residuals)
        if math.isfinite(self.C):
            return half_norm + self.C * float(slacks.sum())
        nearest = 1 - float(slacks.max())
        return half_norm / nearest**2 if nearest > 0 else math.inf

    def widest_margin(self, beta: Floats, residuals: Floats) -> float:
        """No separator keeps every point further away than this.

        2w/Σα joins a point of one class's convex hull to a point of the other's.
        """
        total = float(np.abs(beta).sum())
        return math.sqrt(max(self.squared_norm(beta, residuals), 0)) / total if total else math.inf

    def stretch(self, beta: Floats, residuals: Floats, factor: float) -> None:
        """Multiply β, in place. The residuals follow without any kernel values."""
        beta *= factor
        residuals[:] = self.y - factor * (self.y - residuals)
