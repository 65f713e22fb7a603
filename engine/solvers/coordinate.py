"""Coordinate descent: minimise over one weight at a time, exactly. One step visits each once.

For a quadratic cost with curvature H and gradient g, the best value of weight j alone is

    wⱼ ← soft_threshold(wⱼ − gⱼ/Hⱼⱼ, l1/Hⱼⱼ)          then g ← g + H[j]·(the change in wⱼ)

For least squares H = (2/m)·XᵀX + 2·l2·I, so once XᵀX is formed no step looks at the rows again.

On closely correlated terms it zigzags for millions of steps, so it now and then takes a `shortcut`.
"""

import math
from typing import NamedTuple

import numpy as np

from sketchfit.engine.maths.compiled import compiled
from sketchfit.engine.solvers.objective import Goal, Objective, is_optimal, soft_threshold
from sketchfit.engine.solvers.state import WeightState
from sketchfit.engine.typedefs import Floats

_WORK = 1e7
SWEEPS_TO_A_SHORTCUT = 200
_SHORTCUT_WORK = 1e9


class Quadratic(NamedTuple):
    """constant + slope·w + ½·wᵀ·curvature·w"""

    curvature: Floats
    slope: Floats
    constant: float


NO_ROWS = Quadratic(np.empty((0, 0)), np.empty(0), math.nan)


class CoordinateDescent:
    """The intercept is not a coordinate: for any w the best one is mean(y) − mean(X)·w."""

    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        design, factor = objective.design, objective.factor
        y = design.y - design.y_mean
        self.train = _mean_square(design.gram, design.moments(y), y, factor)
        self.train.curvature[np.diag_indices(design.terms)] += 2 * objective.l2
        self.test = NO_ROWS
        if len(objective.test.y):
            x, y = objective.test.x - design.means, objective.test.y - design.y_mean
            self.test = _mean_square(x.T @ x, y @ x, y, factor)
        goal = objective.goal
        self.goal = goal._replace(penalised=goal.penalised[1:], slack=goal.slack[1:])

    def start(self, weights: Floats) -> WeightState:
        return WeightState(weights=weights)

    def advance(self, state: WeightState, steps: int) -> Floats:
        design, w = self.objective.design, state.weights[1:]
        self.take_any_shortcut(state.step, w)
        since = state.step % SWEEPS_TO_A_SHORTCUT
        affordable = max(1, int(_WORK / (len(w) + 10) ** 2))
        costs = np.empty((min(steps, affordable, SWEEPS_TO_A_SHORTCUT - since), 2))
        done, optimal = minimise(self.train, self.test, self.goal, w, np.empty_like(w), costs)
        state.weights[0] = design.y_mean - design.means @ w
        state.step += done
        state.outcome = "converged" if optimal else None
        return costs[:done]

    def take_any_shortcut(self, step: int, w: Floats) -> bool:
        if due := step > 0 and step % SWEEPS_TO_A_SHORTCUT == 0:
            shortcut(self.train, self.goal, w)
        return due


def _mean_square(gram: Floats, moments: Floats, y: Floats, factor: float) -> Quadratic:
    share = factor / len(y)
    return Quadratic(2 * share * gram, -2 * share * moments, factor * float(np.mean(y**2)))


def shortcut(quadratic: Quadratic, goal: Goal, w: Floats) -> None:
    """While no weight changes sign, l1·|w| is linear and the cost is a plain parabola.

    Head for its bottom. If a weight reaches zero on the way, leave it there and aim again.
    """
    h, l1, work = quadratic.curvature, goal.l1 * goal.penalised, 0
    while True:
        free = np.flatnonzero(((w != 0) | (l1 == 0)) & (h.diagonal() > 0))
        work += (len(free) + 100) ** 3
        if not len(free) or work > _SHORTCUT_WORK:
            return
        slope = (quadratic.slope + h @ w + l1 * np.sign(w))[free]
        # Where terms depend on each other there is no bottom; a trace of curvature makes one.
        move = -np.linalg.solve(h[np.ix_(free, free)] + np.diag(1e-12 * h[free, free]), slope)
        if not slope @ move < 0:
            return
        crosses = (l1[free] > 0) & (w[free] * (w[free] + move) < 0)
        shares = np.divide(-w[free], move, out=np.ones(len(free)), where=crosses)
        w[free] += shares.min() * move
        if not crosses.any():
            return
        w[free[shares.argmin()]] = 0


@compiled
def minimise(
    train: Quadratic, test: Quadratic, goal: Goal, w: Floats, gradient: Floats, costs: Floats
) -> tuple[int, bool]:
    """Sweep until optimal or `costs` is full. Return the number of sweeps, and which it was."""
    h = train.curvature
    _evaluate(train, w, gradient)
    for sweep in range(len(costs)):
        length = 0.0
        for j in range(len(w)):
            best = 0.0
            if h[j, j] > 0:
                threshold = goal.l1 * goal.penalised[j] / h[j, j]
                best = soft_threshold(w[j] - gradient[j] / h[j, j], threshold)
            change, w[j] = best - w[j], best
            length += abs(best)
            if change != 0:
                for k in range(len(w)):
                    gradient[k] += change * h[j, k]
        costs[sweep, 1] = _evaluate(test, w, gradient) if len(test.slope) else math.nan
        # A fresh gradient keeps rounding from building up.
        costs[sweep, 0] = _evaluate(train, w, gradient) + goal.l1 * length
        if is_optimal(goal, w, gradient):
            return sweep + 1, True
    return len(costs), False


@compiled
def _evaluate(quadratic: Quadratic, w: Floats, gradient: Floats) -> float:
    """Return the quadratic's value at w, and set its gradient."""
    for k in range(len(w)):
        gradient[k] = quadratic.slope[k]
    for j in range(len(w)):
        if w[j] != 0:
            for k in range(len(w)):
                gradient[k] += w[j] * quadratic.curvature[j, k]
    value = quadratic.constant
    for j in range(len(w)):
        value += 0.5 * w[j] * (quadratic.slope[j] + gradient[j])
    return max(value, 0.0)
