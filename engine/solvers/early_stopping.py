"""Early stopping: run another solver until the held-out cost stops falling; keep its best step."""

from dataclasses import dataclass
from typing import Any

from sketchfit.engine.solvers.objective import Objective
from sketchfit.engine.solvers.state import Solver, WeightState
from sketchfit.engine.typedefs import Floats


@dataclass(kw_only=True)
class EarlyStoppingState(WeightState):
    inner: WeightState
    best_weights: Floats
    best_cost: float
    steps_since_best: int = 0


class EarlyStopping:
    def __init__(self, objective: Objective, solver: Solver[Any], patience: int) -> None:
        self.objective, self.solver, self.patience = objective, solver, patience

    def start(self, weights: Floats) -> EarlyStoppingState:
        return EarlyStoppingState(
            weights=weights,
            inner=self.solver.start(weights),
            best_weights=weights.copy(),
            best_cost=self.objective.test_cost(weights),
        )

    def advance(self, state: EarlyStoppingState, steps: int) -> Floats:
        costs = state.follow(self.solver, state.inner, 1)
        if not len(costs):
            return costs
        state.steps_since_best += 1
        if costs[0, 1] < state.best_cost:
            state.best_weights, state.best_cost = state.weights.copy(), float(costs[0, 1])
            state.steps_since_best = 0
        elif state.steps_since_best >= self.patience and state.outcome != "diverged":
            state.weights, state.outcome = state.best_weights, "early-stop"
            costs[0] = self.objective.cost(state.weights), state.best_cost
        return costs
