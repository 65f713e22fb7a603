"""Gradient descent, for every model that has weights.

One step is one pass over the m training rows, `batch` rows at a time:

    for each batch:   g = the cost's gradient on that batch;   θ ← update(θ, g)

With the whole data as the batch, the pass that finds g also finds the cost and shows whether θ is
optimal. So there the update comes first, from the last pass's g, and all three describe the new θ.
With mini-batches, a step's cost is the mean over its batches, each measured before its update.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sketchfit.engine.maths.compiled import compiled
from sketchfit.engine.solvers.backprop import (
    CHUNK,
    Net,
    Rows,
    Scratch,
    Span,
    scratch_for,
    summed_loss,
)
from sketchfit.engine.solvers.objective import Goal, Objective, is_optimal, penalise
from sketchfit.engine.solvers.optimisers import Rule, update
from sketchfit.engine.solvers.state import Outcome, WeightState
from sketchfit.engine.typedefs import Floats

# The work to do before returning to the caller.
_NANOSECONDS = 4e6
# A cost this many times its start has diverged.
_BLOW_UP = 1e6

_OUTCOMES: tuple[Outcome | None, ...] = (None, "converged", "separable", "diverged")
_RUNNING, _CONVERGED, _SEPARABLE, _DIVERGED = range(len(_OUTCOMES))


@dataclass(kw_only=True)
class DescentState(WeightState):
    gradient: Floats
    velocity: Floats  # v
    squares: Floats  # s
    ceiling: float  # the cost that counts as divergence
    updates: int = 0  # t
    position: int = 0  # rows done in this pass
    pass_cost: float = 0.0  # their share of its cost
    optimal: bool = True  # whether every batch so far in this pass found θ optimal


class Descent:
    def __init__(self, objective: Objective, rule: Rule, batch: int, seed: int) -> None:
        self.objective, self.rule, self.seed = objective, rule, seed
        self.batch = min(batch, objective.rows)
        self._scratch = scratch_for(objective.net, objective.zeros())
        # The work is estimated, not timed, so that it is the same whenever a step is replayed.
        weights = int(objective.net.starts[-1])
        each_row = 10 + 5 * sum(objective.sizes[1:]) + objective.sizes[0] + weights / 20
        self._budget = max(1, int(_NANOSECONDS / (each_row + (500 + weights) / self.batch)))

    def start(self, weights: Floats) -> DescentState:
        objective = self.objective
        if self.batch == objective.rows:
            cost, gradient = objective.evaluate(weights)
        else:
            some_rows = Rows(objective.train.x[:CHUNK], objective.train.y[:CHUNK])
            cost = objective.data_term(weights, some_rows) + objective.penalty(weights)
            gradient = objective.zeros()
        usual_cost = objective.factor * (float(np.mean(objective.train.y**2)) or 1.0)
        return DescentState(
            weights=weights,
            gradient=gradient,
            velocity=objective.zeros(),
            squares=objective.zeros(),
            ceiling=_BLOW_UP * max(cost, usual_cost),
        )

    def advance(self, state: DescentState, steps: int) -> Floats:
        objective, budget = self.objective, self._budget
        # Returning between steps lets the caller take a checkpoint.
        steps = 1 if state.position else min(steps, max(1, budget // objective.rows))
        costs = np.empty((steps, 2))
        done, outcome, state.updates, state.position, state.pass_cost, state.optimal = _descend(
            _Task(objective.net, objective.goal, self.rule, objective.train, objective.test),
            _Plan(self.batch, self.seed, state.step, budget, state.ceiling),
            (state.weights, state.gradient, state.velocity, state.squares),
            (state.updates, state.position, state.pass_cost, state.optimal),
            self._scratch,
            costs,
        )
        state.step += done
        state.progress = state.position / objective.rows
        state.outcome = _OUTCOMES[outcome]
        return costs[:done]


class _Task(NamedTuple):
    net: Net
    goal: Goal
    rule: Rule
    train: Rows
    test: Rows


class _Plan(NamedTuple):
    batch: int
    seed: int
    first_step: int
    budget: int  # rows
    ceiling: float


@compiled
def _descend(
    task: _Task,
    plan: _Plan,
    vectors: tuple[Floats, Floats, Floats, Floats],
    counters: tuple[int, int, float, bool],
    scratch: Scratch,
    costs: Floats,
) -> tuple[int, int, int, int, float, bool]:
    net, goal, rule, train, test = task
    theta, gradient, v, s = vectors
    t, position, cost, optimal = counters
    m, batch = len(train.y), plan.batch
    whole = batch == m
    done, outcome, budget = 0, _RUNNING, plan.budget
    while done < len(costs) and outcome == _RUNNING and budget > 0:
        if whole and position == 0:
            t += 1
            update(rule, goal, t, theta, gradient, v, s)

        # One chunk of one batch.
        batch_start = position - position % batch
        batch_size = min(batch, m - batch_start)
        rows = min(CHUNK, batch_start + batch_size - position)
        seed, step = -1 if whole else plan.seed, plan.first_step + done
        span = Span(position, position + rows, seed, step, position > batch_start)
        cost += goal.factor * summed_loss(net, theta, train, span, scratch, gradient) / m
        position += rows
        budget -= rows

        if position == batch_start + batch_size:
            cost += penalise(goal, theta, gradient, batch_size) * batch_size / m
            optimal = optimal and is_optimal(goal, theta, gradient)
            if not whole:
                t += 1
                update(rule, goal, t, theta, gradient, v, s)

        if position == m:
            costs[done, 0], costs[done, 1] = cost, math.nan
            if len(test.y):
                span = Span(0, len(test.y), -1, 0, False)
                test_loss = summed_loss(net, theta, test, span, scratch, gradient[:0])
                costs[done, 1] = goal.factor * test_loss / len(test.y)
            if not (cost <= plan.ceiling and _is_finite(theta)):
                outcome = _DIVERGED
            elif cost < goal.separated:
                outcome = _SEPARABLE
            elif optimal:
                outcome = _CONVERGED
            done, position, cost, optimal = done + 1, 0, 0.0, True
    return done, outcome, t, position, cost, optimal


@compiled
def _is_finite(values: Floats) -> bool:
    total = 0.0
    for i in range(len(values)):
        total += values[i] * values[i]
    return total < math.inf
