"""Learning rates from the data's curvature L.

Along the cost's steepest direction a step multiplies the error by 1 − ηL. That shrinks it only
while η < 2/L: at 2/L the weights flip to and fro for ever, and above it they blow up.
"""

import numpy as np

from sketchfit.engine.maths.losses import CURVATURE, SQUARED
from sketchfit.engine.solvers.objective import Objective
from sketchfit.engine.solvers.optimisers import ADAM, MOMENTUM, NESTEROV, RMSPROP, Rule


def stable_limit(objective: Objective, kind: int, beta: float, batch: int) -> float:
    """The largest rate at which descent on a linear model is sure not to blow up."""
    curvature = objective.curvature
    if batch < objective.rows:
        # A small batch can be as steep as its steepest row, and momentum piles up its noise.
        x = objective.train.x
        longest = float(np.einsum("ij,ij->i", x, x, dtype=float).max()) + objective.intercept
        steepest = objective.factor * CURVATURE[objective.loss] * longest + 2 * objective.l2
        curvature += max(steepest - curvature, 0) / batch
        return 2 / curvature * (1 - beta if kind in (MOMENTUM, NESTEROV) else 1)
    boost = {MOMENTUM: 1 + beta, NESTEROV: (1 + beta) / (1 + 2 * beta)}.get(kind, 1.0)
    return 2 / curvature * boost


def safe_rule(objective: Objective, kind: int, beta: float, batch: int, share: float) -> Rule:
    """A rule that converges on a linear model, at this share of the stable limit."""
    limit = stable_limit(objective, kind, beta, batch)
    halving = 20 * objective.rows / batch + 100 if batch < objective.rows else np.inf
    if kind not in (RMSPROP, ADAM):
        return Rule(kind, share * limit, beta, halving=halving)
    # These move a weight by about η whatever its slope, so η is set by how far there is to go.
    # ε then caps the step at that of plain descent, or they would hop about the optimum for ever.
    y = objective.train.y
    distance = float(np.sqrt(y @ y / len(y))) or 1.0 if objective.loss == SQUARED else 5.0
    rate = share * distance / 5
    return Rule(kind, rate, beta, epsilon=2 * rate / limit, halving=halving)
