"""The update rules of descent. With gradient g and rate η:

gd          θ ← θ − η·g
momentum    v ← βv + g;              θ ← θ − η·v
nesterov    v ← βv + g;              θ ← θ − η·(g + βv)
rmsprop     s ← ρs + (1 − ρ)g²;      θ ← θ − η·g/(√s + ε)
adam        v ← βv + (1 − β)g;  s ← ρs + (1 − ρ)g²;  θ ← θ − η·v̂/(√ŝ + ε)
            where v̂ = v/(1 − βᵗ) and ŝ = s/(1 − ρᵗ) undo their start from zero

An L1 penalty follows as a soft threshold, by as much as a steady slope of l1 would move a weight.
"""

from typing import Literal, NamedTuple, get_args

import numpy as np

from sketchfit.engine.maths.compiled import compiled
from sketchfit.engine.solvers.objective import Goal, soft_threshold
from sketchfit.engine.typedefs import Floats

Optimiser = Literal["gd", "momentum", "nesterov", "rmsprop", "adam"]
OPTIMISERS: tuple[Optimiser, ...] = get_args(Optimiser)
GD, MOMENTUM, NESTEROV, RMSPROP, ADAM = range(len(OPTIMISERS))

RMSPROP_RHO, ADAM_RHO = 0.9, 0.999
# Averages that die away pass through subnormal numbers, which processors are very slow with.
_NEGLIGIBLE = 1e-30


class Rule(NamedTuple):
    kind: int
    rate: float  # η
    beta: float = 0.9
    epsilon: float = 1e-8
    halving: float = np.inf  # η/(1 + t/halving) after t updates, to quieten mini-batch noise


@compiled
def update(
    rule: Rule, goal: Goal, t: int, theta: Floats, gradient: Floats, v: Floats, s: Floats
) -> None:
    """Make update number t, counting from 1."""
    # Constants take the weights' precision, or single-precision training would run in double.
    number = theta.dtype.type
    rate = rule.rate / (1 + (t - 1) / rule.halving)
    eta, beta, l1, tiny = number(rate), number(rule.beta), number(goal.l1), number(_NEGLIGIBLE)
    one, zero, penalised = number(1), number(0), goal.penalised
    if rule.kind == GD:
        for i in range(len(theta)):
            theta[i] = soft_threshold(theta[i] - eta * gradient[i], eta * l1 * penalised[i])
    elif rule.kind in (MOMENTUM, NESTEROV):
        threshold = eta * l1 / (one - beta)
        for i in range(len(theta)):
            v[i] = (beta * v[i] if abs(v[i]) > tiny else zero) + gradient[i]
            direction = gradient[i] + beta * v[i] if rule.kind == NESTEROV else v[i]
            theta[i] = soft_threshold(theta[i] - eta * direction, threshold * penalised[i])
    else:
        # RMSProp is Adam with no averaging of g and no correction.
        adam = rule.kind == ADAM
        beta, rho = beta if adam else zero, number(ADAM_RHO if adam else RMSPROP_RHO)
        v_correction = number(1 / (1 - rule.beta**t)) if adam else one
        s_correction = number(1 / (1 - ADAM_RHO**t)) if adam else one
        epsilon = number(rule.epsilon)
        for i in range(len(theta)):
            g = gradient[i]
            v[i] = (beta * v[i] if abs(v[i]) > tiny else zero) + (one - beta) * g
            s[i] = (rho * s[i] if s[i] > tiny else zero) + (one - rho) * g * g
            step = eta / (np.sqrt(s_correction * s[i]) + epsilon)
            moved = theta[i] - step * v_correction * v[i]
            moved = soft_threshold(moved, step * l1 * penalised[i])
            theta[i] = zero if abs(moved) < tiny else moved
