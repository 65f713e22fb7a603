"""What every solver's state has, and what every solver can do."""

import copy
from dataclasses import dataclass
from typing import Any, Literal, Protocol, Self, TypeVar

import numpy as np

from sketchfit.engine.typedefs import Floats

# Why a solver ended by itself. Only "converged" means that an optimality test held.
Outcome = Literal["converged", "diverged", "separable", "stalled", "early-stop", "inseparable"]


@dataclass(kw_only=True)
class State:
    """Plain numbers and arrays: a copy is a checkpoint, and all that follows can be replayed."""

    step: int = 0
    progress: float = 0.0  # the share of the next step that is already done
    outcome: Outcome | None = None

    def copy(self) -> Self:
        twin = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray | State):
                setattr(twin, name, value.copy())
        return twin

    @property
    def nbytes(self) -> int:
        return sum(getattr(value, "nbytes", 8) for value in vars(self).values())


@dataclass(kw_only=True)
class WeightState(State):
    weights: Floats

    def follow(self, solver: "Solver[Any]", inner: "WeightState", steps: int) -> Floats:
        """Advance a solver that runs inside another, and take on where it has got to."""
        inner.step = self.step
        costs = solver.advance(inner, steps)
        self.step, self.progress, self.outcome = inner.step, inner.progress, inner.outcome
        self.weights = inner.weights
        return costs


SolverState = TypeVar("SolverState", bound=WeightState)


class Solver(Protocol[SolverState]):
    def start(self, weights: Floats) -> SolverState: ...

    def advance(self, state: SolverState, steps: int) -> Floats:
        """Take up to `steps` steps, and return the [train, test] cost after each one taken.

        It returns after a few milliseconds' worth of work, which may be less than a step. Where it
        returns never changes the arithmetic. The test cost is NaN when no rows are held out.
        """
        ...
