"""An RBF network: a weighted sum of Gaussian bumps, placed where the data is.

    score(x) = b + Σₖ wₖ·exp(−‖x − cₖ‖²/2σ²)

Its first steps are k-means, which settles the centres c. They then fix the width σ, and what is
left is a linear or logistic regression on the bumps, by any of those models' solvers.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, ClassVar, cast

import numpy as np

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.data.limits import check_memory
from sketchfit.engine.maths.kernels import squared_distances
from sketchfit.engine.models import diagnosis
from sketchfit.engine.models.weighted import (
    COST,
    L1,
    L2,
    RATE_SHARE,
    Cost,
    Minimiser,
    WeightedModel,
    affine,
    link_for,
    objective_for,
    working_precision,
)
from sketchfit.engine.prediction.predictor import run_stages
from sketchfit.engine.prediction.stages import Kernel, Stage
from sketchfit.engine.settings import Setting
from sketchfit.engine.solvers.backprop import Rows
from sketchfit.engine.solvers.kmeans import first_centres, move_centres, sample
from sketchfit.engine.solvers.optimisers import OPTIMISERS
from sketchfit.engine.solvers.state import Outcome, WeightState
from sketchfit.engine.training.findings import Finding, Fix
from sketchfit.engine.training.learner import Learner
from sketchfit.engine.training.problem import prepare
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.typedefs import Floats

_MOST_KMEANS_STEPS = 50
# Centres have settled when they move by less than this share of the width.
_SETTLED = 0.01
_ROWS_A_CENTRE = 100  # the most that k-means looks at
_MOVES_AFTER_AN_EDIT = 5


class RBFNetwork(WeightedModel):
    name = "rbf"
    views = ("centres", "bumps", "floor", "surface", "working")
    title = "RBF network"
    watchable: ClassVar = {"solver": "nesterov", "centres": 12, "tol": 1e-6}
    speed = 10

    centres: Annotated[
        int | None,
        Setting(
            "Centres",
            "How many bumps; k-means places them.",
            low=1,
            high=5000,
            slider=(1, 60),
            automatic="chosen from the data",
            live=False,
        ),
    ] = None
    width: Annotated[
        float | None,
        Setting(
            "Width",
            "Each bump's standard deviation, in scaled units.",
            symbol="σ",
            low=1e-100,
            high=1e100,
            slider=(0.02, 5),
            log=True,
            automatic="from the gap between centres",
        ),
    ] = None
    l1: Annotated[float, replace(L1, group="advanced")] = 0.0
    l2: Annotated[float, L2] = 1e-6
    cost: Annotated[Cost, COST] = "mse"
    rate_share: Annotated[float, RATE_SHARE] = 0.5

    def _bind(self, data: Dataset) -> "RbfLearner":
        return RbfLearner(self, data)


@dataclass(kw_only=True)
class RbfState(WeightState):
    centres: Floats  # [centres, features], in scaled units
    width: float
    moves: int = 0  # steps of k-means so far
    inner: WeightState | None = None  # the output weights' solver, once the centres have settled


class RbfLearner(Learner[RbfState]):
    model: RBFNetwork

    def __init__(self, model: RBFNetwork, data: Dataset) -> None:
        self.model, self.problem = model, prepare(data, model.scale)
        self.cost_name = "Cost" if self.problem.classes is None else "Log loss"
        rows = len(self.problem.train.y)
        self.count = model.centres or min(max(round(2 * math.sqrt(rows)), 3), 100)
        check_memory(
            len(data) * self.count, f"{len(data):,} rows of {self.count:,} bumps", "Use fewer."
        )
        # The solver and its limits depend on the shape of the bumps' table, not on its values.
        blank = Rows(np.broadcast_to(0.0, (rows, self.count)), self.problem.train.y)
        self._plan = Minimiser(model, objective_for(model, self.problem, blank, blank))
        self.step_limit = self._plan.step_limit + _MOST_KMEANS_STEPS * (model.steps is None)
        self._sample = sample(
            self.problem.train.x, max(2000, _ROWS_A_CENTRE * self.count), model.seed
        )
        self._last: tuple[bytes, Minimiser] | None = None

    def start(self) -> RbfState:
        centres = first_centres(self._sample, self.count, self.model.seed)
        weights = np.zeros(self._plan.objective.sizes[-1] * (1 + len(centres)))
        return RbfState(weights=weights, centres=centres, width=self._width(centres))

    def advance(self, state: RbfState, steps: int) -> Floats:
        if state.inner is not None:
            return state.follow(self.minimiser(state).solver, state.inner, steps)
        moved, _ = move_centres(self._sample, state.centres)
        distance = float(np.linalg.norm(moved - state.centres, axis=1).max())
        state.centres, state.width = moved, self._width(moved)
        state.step, state.moves = state.step + 1, state.moves + 1
        gap = self._spacing(moved) if self.model.width else state.width
        if distance <= _SETTLED * gap or state.moves >= _MOST_KMEANS_STEPS:
            self._start_weights(state)
        return np.array([self._costs_with_no_weights])

    def _start_weights(self, state: RbfState) -> None:
        minimiser = self.minimiser(state)
        state.weights = state.weights.astype(minimiser.objective.train.x.dtype)
        state.inner = minimiser.solver.start(state.weights)

    def carry(self, old: "RbfLearner", state: RbfState) -> RbfState:
        """The centres follow an edit at once, so the weights keep learning as a user paints."""
        centres, before = state.centres, old.problem
        if before.data is not self.problem.data or self.model.scale != old.model.scale:
            in_user_units = centres * before.scale.divisor + before.scale.shift
            centres = self._follow(self.problem.scale.apply(in_user_units))
        weights = np.zeros(self._plan.objective.sizes[-1] * (1 + len(centres)))
        new = RbfState(weights=weights, centres=centres, width=self._width(centres))
        new.moves = state.moves
        if state.inner is not None:
            same_bumps = centres is state.centres and new.width == state.width
            new.weights = state.weights if same_bumps else self._imitate(old, state, new)
            self._start_weights(new)
        return new

    def _follow(self, centres: Floats) -> Floats:
        """The old centres moved to suit the new rows, unless fresh ones would be much better."""
        fresh, error, fresh_error = self.start().centres, 0.0, 0.0
        for _ in range(_MOVES_AFTER_AN_EDIT):
            centres, error = move_centres(self._sample, centres)
            fresh, fresh_error = move_centres(self._sample, fresh)
        same_count = abs(len(fresh) - len(centres)) <= (0 if self.model.centres else len(fresh) / 5)
        return centres if same_count and error <= 1.3 * fresh_error else fresh

    def _imitate(self, old: "RbfLearner", state: RbfState, new: RbfState) -> Floats:
        """Weights for the new bumps that give the old scores, as nearly as modest weights can."""
        problem = self.problem
        stride = 1 + len(problem.train_rows) // max(2000, 5 * self.count)
        scores = old.predictor(state).scores(problem.data.x[problem.train_rows[::stride]])
        bumps = self.minimiser(new).objective.train.x[::stride]
        x = np.column_stack([np.ones(len(bumps)), bumps])
        # Start from the old weights, if their bumps have only shifted a little.
        w = state.weights.reshape(scores.shape[1], -1).T
        if len(w) != x.shape[1] or np.linalg.norm(scores - x @ w) > np.linalg.norm(scores) / 2:
            w = np.zeros((x.shape[1], scores.shape[1]))
        damped = x.T @ x + 1e-4 * len(x) * np.eye(x.shape[1])
        return (w + np.linalg.solve(damped, x.T @ (scores - x @ w))).T.ravel()

    def costs(self, state: RbfState) -> tuple[float, float]:
        if state.inner is None:
            return self._costs_with_no_weights
        objective = self.minimiser(state).objective
        return objective.cost(state.weights), objective.test_cost(state.weights)

    @cached_property
    def _costs_with_no_weights(self) -> tuple[float, float]:
        """The bumps then do not matter, so there is no need to work them out."""
        train, test = (Rows(x[:, :0].copy(), y) for x, y in self._rows)
        objective = objective_for(self.model, self.problem, train, test)
        return objective.data_term(objective.zeros(), train), objective.test_cost(objective.zeros())

    def bumps(self, state: RbfState) -> Kernel:
        return Kernel("rbf", state.centres, 1 / (2 * state.width**2))

    def stages(self, state: RbfState) -> tuple[Stage, ...]:
        layer = state.weights.reshape(-1, 1 + len(state.centres))
        return self.bumps(state), affine(layer), link_for(self.problem)

    def minimiser(self, state: RbfState) -> Minimiser:
        """The regression on this state's bumps."""
        key, last = state.centres.tobytes(), self._last
        if last is None or last[0] != key:
            dtype = working_precision(self.model, self.model.solver in OPTIMISERS)
            train, test = (
                Rows(run_stages([self.bumps(state)], x).astype(dtype, copy=False), y)
                for x, y in self._rows
            )
            objective = objective_for(self.model, self.problem, train, test)
            self._last = last = key, Minimiser(self.model, objective)
        return last[1]

    def outcome(self, state: RbfState, at_limit: bool) -> Outcome | None:
        if state.inner is None:
            return None
        return diagnosis.outcome(self.minimiser(state), state, at_limit)

    def chosen(self, state: RbfState) -> dict[str, Any]:
        chosen = self.minimiser(state).chosen() if state.inner else {"solver": self._plan.name}
        layout = {"centres": len(state.centres), "width": state.width, "steps": self.step_limit}
        return chosen | layout

    def describe(self, snapshot: Snapshot) -> dict[str, Any]:
        state = cast(RbfState, snapshot.state)
        scale = self.problem.scale
        return {"centres": state.centres * scale.divisor + scale.shift, "width": state.width}

    def findings(self, snapshot: Snapshot) -> list[Finding]:
        state = cast(RbfState, snapshot.state)
        if state.inner is None:
            return []
        minimiser = self.minimiser(state)
        troubles = diagnosis.findings(minimiser, snapshot, state)
        if self.model.width and self.model.width < self._spacing(state.centres) / 6:
            message = (
                f"Too narrow: the bumps are {state.width:.3g} wide but about "
                f"{self._spacing(state.centres):.3g} apart, so between them the model is blank."
            )
            fix = Fix("Choose the width", {"width": None})
            troubles.append(Finding("kernel-too-narrow", message, fix))
        return troubles

    @cached_property
    def simpler(self) -> Fix:
        return diagnosis.penalty_that_cures(self._plan, self.problem, least=0.003)

    @property
    def _rows(self) -> tuple[Rows, Rows]:
        return self.problem.train, self.problem.test

    def _width(self, centres: Floats) -> float:
        # With more features, rows lie further from every centre, so the bumps must reach further.
        reach = min(max(math.sqrt(centres.shape[1] / 2), 1), 2)
        return self.model.width or reach * self._spacing(centres)

    def _spacing(self, centres: Floats) -> float:
        """The mean distance from a centre to its three nearest neighbours."""
        if len(centres) == 1:
            return float(np.sqrt(self.problem.train.x.var(axis=0).sum())) or 1.0
        nearest = np.sort(squared_distances(centres, centres), axis=1)[:, 1:4]
        return float(np.sqrt(nearest).mean()) or 1.0
