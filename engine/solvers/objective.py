"""The cost that descent, Newton and the rest all minimise, and the test that they have done so.

    cost(θ) = factor · mean loss + l1·‖w‖₁ + l2·‖w‖²        w is θ without the biases

θ is optimal when no weight can lower the cost by moving: every `downhill_slope` is zero.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sketchfit.engine.data.scaling import Summary, summarise
from sketchfit.engine.maths.compiled import compiled
from sketchfit.engine.maths.losses import CURVATURE, SQUARED
from sketchfit.engine.maths.parts import in_parts
from sketchfit.engine.solvers.backprop import (
    Net,
    Rows,
    Span,
    linear_summed_loss,
    scratch_for,
    summed_loss,
)
from sketchfit.engine.solvers.design import Design
from sketchfit.engine.solvers.state import Outcome
from sketchfit.engine.typedefs import Floats

# A summed log loss below log 2 proves that every row is on its right side. Going on to this
# lower value lets the boundary settle in the gap first.
SEPARATED_LOSS = 0.1
# However coarse the arithmetic, a slope above this share of its natural size is not zero.
_COARSEST = 1e-4
_BLOCK = 1000  # rows: the most that a loss takes at once


class Goal(NamedTuple):
    """The cost and its stopping tests, as compiled code takes them."""

    factor: float
    l1: float
    l2: float
    penalised: Floats  # per weight: 0 for a bias, else 1
    slack: Floats  # per weight: the slope that counts as zero; below 0 never to converge
    separated: float  # a cost below this has no finite optimum to go on to


@compiled
def penalise(goal: Goal, weights: Floats, gradient: Floats, rows: int) -> float:
    """Turn the gradient of a loss summed over `rows` into the cost's, and return the penalty.

    |w| has no slope at 0, so L1 is left out of the gradient: each solver has its own way with it.
    """
    number = weights.dtype.type
    share, l1, l2 = number(goal.factor / rows), number(goal.l1), number(goal.l2)
    penalty = number(0)
    for i in range(len(weights)):
        w = goal.penalised[i] * weights[i]
        penalty += l1 * abs(w) + l2 * w * w
        gradient[i] = share * gradient[i] + (l2 + l2) * w
    return np.float64(penalty)


@compiled
def soft_threshold(value: float, threshold: float) -> float:
    """Move toward zero by `threshold`, and stop there: this is how L1 gives exact zeros."""
    return value - max(-threshold, min(threshold, value))


@compiled
def downhill_slope(weight: float, slope: float, l1: float) -> float:
    """The cost's slope with L1 included. At the corner, L1 holds the weight against up to l1."""
    return soft_threshold(slope, l1) if weight == 0 else slope + math.copysign(l1, weight)


@compiled
def is_optimal(goal: Goal, weights: Floats, gradient: Floats) -> bool:
    for i in range(len(weights)):
        slope = downhill_slope(weights[i], gradient[i], goal.l1 * goal.penalised[i])
        if not abs(slope) <= goal.slack[i]:
            return False
    return True


@dataclass(frozen=True, eq=False)
class Objective:
    train: Rows
    test: Rows
    sizes: tuple[int, ...]  # inputs, hidden layers, outputs
    loss: int
    activation: int = 0
    intercept: bool = True
    factor: float = 1.0
    l1: float = 0.0
    l2: float = 0.0
    tol: float = 0.0
    known_columns: Summary | None = None  # of `train.x`, to save a pass over it

    @property
    def rows(self) -> int:
        return len(self.train.y)

    @property
    def is_linear(self) -> bool:
        return len(self.sizes) == 2

    @property
    def can_separate(self) -> bool:
        """Whether perfectly separated classes would leave the cost with no minimum."""
        return self.is_linear and self.loss != SQUARED and not (self.l1 or self.l2)

    @cached_property
    def net(self) -> Net:
        sizes = np.array(self.sizes)
        starts = np.concatenate([[0], np.cumsum(sizes[1:] * (1 + sizes[:-1]))])
        return Net(sizes, starts, self.activation, self.loss, float(self.intercept))

    @cached_property
    def design(self) -> Design:
        return Design(
            self.train.x.astype(float, copy=False), self.train.y, self.intercept, self.origin
        )

    def zeros(self) -> Floats:
        return np.zeros(self.net.starts[-1], self.train.x.dtype)

    def layers(self, weights: Floats) -> list[Floats]:
        """Views of each layer's W [units, 1 + inputs], whose column 0 is the bias."""
        starts = self.net.starts
        return [
            weights[starts[layer] : starts[layer + 1]].reshape(units, -1)
            for layer, units in enumerate(self.sizes[1:])
        ]

    @cached_property
    def columns(self) -> Summary:
        return self.known_columns or summarise(self.train.x)

    @cached_property
    def origin(self) -> Floats:
        """The means of the inputs, if there is an intercept to make up for taking them off."""
        return self.columns.mean * self.intercept

    @cached_property
    def goal(self) -> Goal:
        penalised = self.zeros() + 1
        for layer in self.layers(penalised):
            layer[:, 0] = 0
        slack = self._slack() if self.tol else self.zeros() - 1
        stops = self.can_separate and self.tol
        separated = self.factor * SEPARATED_LOSS / self.rows if stops else 0.0
        return Goal(self.factor, float(self.l1), float(self.l2), penalised, slack, separated)

    def _slack(self) -> Floats:
        """A slope is a mean of input × error, so it is judged against the spread of each.

        Rounding goes by their sizes instead, which are larger when a mean is far from zero.
        """
        sizes, y = self.columns.root_mean_square, self.train.y
        varies = self.intercept & (self.columns.deviation > 0)
        spreads = np.where(varies, self.columns.deviation, sizes)
        y_spread = y_size = 1.0
        if self.loss == SQUARED:
            y_size = math.sqrt(np.mean(y**2)) or 1.0
            y_spread = float(y.std()) if self.intercept and y.min() < y.max() else y_size
        rounding = 20 * float(np.finfo(self.train.x.dtype).eps) * y_size

        def allowed(spread: Floats | float, size: Floats | float) -> Floats:
            natural = y_spread * spread
            floor = np.minimum(rounding * size, _COARSEST * natural)
            return np.asarray(self.factor * np.maximum(self.tol * natural, floor))

        slack = self.zeros()
        slack[:] = allowed(1.0, 1.0)
        first = self.layers(slack)[0]
        first[:, 1:] = allowed(spreads, sizes)
        # The bias's slope leaks into each other slope, times that input's mean.
        first[:, 0] = allowed(np.min(spreads[varies] / sizes[varies], initial=1), 1.0)
        return slack

    def evaluate(self, weights: Floats) -> tuple[float, Floats]:
        """The cost, and the gradient of all of it but L1."""
        gradient = np.zeros_like(weights)
        loss = self._summed_loss(weights, self.train, gradient)
        penalty = penalise(self.goal, weights, gradient, self.rows)
        return self.factor * loss / self.rows + penalty, gradient

    def cost(self, weights: Floats) -> float:
        return self.data_term(weights, self.train) + self.penalty(weights)

    def penalty(self, weights: Floats) -> float:
        return penalise(self.goal, weights, np.zeros_like(weights), 1)

    def test_cost(self, weights: Floats) -> float:
        """The data term on the held-out rows. A penalty says nothing about how well it predicts."""
        return self.data_term(weights, self.test) if len(self.test.y) else math.nan

    def data_term(self, weights: Floats, data: Rows) -> float:
        return self.factor * self._summed_loss(weights, data, weights[:0]) / len(data.y)

    def _summed_loss(self, weights: Floats, data: Rows, gradient: Floats) -> float:
        """Its gradient goes in `gradient`, which is zeros, or empty if not wanted."""
        if not self.is_linear:
            scratch = scratch_for(self.net, weights)
            return summed_loss(self.net, weights, data, Span(0, len(data.y)), scratch, gradient)
        (w,) = self.layers(weights)
        slopes, bias = w[:, 1:].copy(), w[:, 0] * self.intercept

        def loss_and_gradient(rows: slice) -> tuple[float, Floats]:
            part, found = Rows(data.x[rows], data.y[rows]), np.zeros_like(w)
            room = np.empty(len(w) * _BLOCK, w.dtype), np.empty(_BLOCK), np.empty_like(slopes)
            wanted = found if len(gradient) else found[:0]
            return linear_summed_loss(self.loss, slopes, bias, part, room, wanted), found

        losses, gradients = zip(*in_parts(loss_and_gradient, data.x), strict=True)
        if len(gradient):
            (layer,) = self.layers(gradient)
            layer[:] = sum(gradients)
            layer[:, 0] *= self.intercept
        return float(sum(losses))

    def verdict(self, weights: Floats, cost: float, gradient: Floats) -> Outcome | None:
        if cost < self.goal.separated:
            return "separable"
        return "converged" if is_optimal(self.goal, weights, gradient) else None

    @cached_property
    def curvature(self) -> float:
        """L, the most that the slope can change per unit step. Descent is stable below rate 2/L.

        For a linear model it is the largest eigenvalue of XᵀX/m, times the loss's own curvature.
        """
        design = self.design
        if design.terms <= min(design.rows, 1000):
            largest = float(np.linalg.eigvalsh(design.second_moments())[-1])
        else:
            largest = _power_iteration(design.x, float(self.intercept))
        return self.factor * CURVATURE[self.loss] * largest + 2 * self.l2 or 1.0


def _power_iteration(x: Floats, ones: float) -> float:
    """The largest eigenvalue of [1 X]ᵀ[1 X]/m, without forming it."""
    scores = np.random.default_rng(0).normal(size=len(x))
    largest = 0.0
    for _ in range(40):
        scores /= np.linalg.norm(scores) or 1
        scores = (x @ (scores @ x) + ones * scores.sum()) / len(x)
        largest = float(np.linalg.norm(scores))
    return largest
