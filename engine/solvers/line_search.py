"""What Newton and L-BFGS share: pick a direction d, then halve the step until the cost falls.

θ ← θ + t·d     for the first t in 1, ½, ¼, … with  cost(θ + t·d) ≤ cost(θ) + 10⁻⁴·t·(slope along d)
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sketchfit.engine.maths.losses import SQUARED
from sketchfit.engine.solvers.objective import Objective
from sketchfit.engine.solvers.state import WeightState
from sketchfit.engine.typedefs import Floats

# Near the optimum a real gain is smaller than the rounding in the cost.
_ROUNDING = 1e-13
# A log loss this high is all straight lines, with no curvature to go by. Zero weights do better.
_LOST = 10.0


@dataclass(kw_only=True)
class SearchState(WeightState):
    cost: float
    gradient: Floats


def step_along(
    objective: Objective,
    state: SearchState,
    direction: Floats,
    slope: float,
    project: Callable[[Floats], Floats] = lambda weights: weights,
) -> Floats:
    """Take one step and return its costs. With no way down from here, the run has stalled."""
    if objective.is_linear and objective.loss != SQUARED and state.cost > _LOST:
        direction, slope = -state.weights, 0.0
    moved = False
    for halvings in range(60):
        length = 0.5**halvings
        weights = project(state.weights + length * direction)
        cost, gradient = objective.evaluate(weights)
        if cost <= state.cost * (1 + _ROUNDING) + 1e-4 * length * slope:
            moved = not np.array_equal(weights, state.weights)
            state.weights, state.cost, state.gradient = weights, cost, gradient
            break
    state.step += 1
    state.outcome = objective.verdict(state.weights, state.cost, state.gradient)
    if not moved and not state.outcome and objective.tol:
        state.outcome = "stalled"
    return np.array([[state.cost, objective.test_cost(state.weights)]])
