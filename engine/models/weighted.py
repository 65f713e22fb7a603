"""What the models that learn weights share: a solver, a rate, penalties, and one objective."""

import math
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np

from sketchfit.engine.errors import InputError
from sketchfit.engine.maths.losses import LOGISTIC, SOFTMAX, SQUARED
from sketchfit.engine.prediction.stages import Affine, Link
from sketchfit.engine.settings import Setting
from sketchfit.engine.solvers.backprop import Rows
from sketchfit.engine.solvers.coordinate import CoordinateDescent
from sketchfit.engine.solvers.descent import Descent
from sketchfit.engine.solvers.lbfgs import Lbfgs
from sketchfit.engine.solvers.least_squares import LeastSquares
from sketchfit.engine.solvers.newton import Newton
from sketchfit.engine.solvers.objective import Objective
from sketchfit.engine.solvers.optimisers import OPTIMISERS, Optimiser, Rule
from sketchfit.engine.solvers.rates import safe_rule
from sketchfit.engine.solvers.state import Solver
from sketchfit.engine.training.model import Model
from sketchfit.engine.training.problem import Problem
from sketchfit.engine.typedefs import Floats

AnySolver = Literal["auto", Optimiser, "closed-form", "coordinate", "newton", "lbfgs"]
Cost = Literal["mse", "half-mse", "half-sse"]

DESCENDING = {"solver": OPTIMISERS}
SOLVER = Setting(
    "Solver",
    "How the weights are found. auto takes the quickest way to the optimum.",
    group="training",
)
RATE = Setting(
    "Learning rate",
    "How far each update moves the weights down the slope.",
    symbol="η",
    positive=True,
    high=1e9,
    slider=(1e-4, 10),
    log=True,
    automatic="chosen from the data",
    group="training",
    when=DESCENDING,
)
BATCH = Setting(
    "Batch size",
    "Rows behind each update. 1 is stochastic descent.",
    low=1,
    high=10**9,
    slider=(1, 1000),
    log=True,
    automatic="all the rows",
    group="advanced",
    when=DESCENDING,
)
L2 = Setting(
    "L2 penalty",
    "Ridge: adds this times the sum of squared weights to the cost, which keeps them small.",
    symbol="λ₂",
    low=0,
    high=1e15,
    slider=(1e-6, 10),
    log=True,
)
L1 = replace(
    L2,
    label="L1 penalty",
    help="Lasso: adds this times the sum of absolute weights, which sets some exactly to zero.",
    symbol="λ₁",
)
COST = Setting(
    "Cost",
    "The mean squared error, or half of it or of the sum, to match your course's numbers.",
    group="advanced",
    when={"task": ("regression",)},
)
RATE_SHARE = Setting(
    "Automatic rate",
    "The automatic learning rate, as a share of the largest stable one.",
    positive=True,
    high=0.9,
    slider=(0.01, 0.9),
    group="hidden",
    when=DESCENDING,
)

# Automatic step limits keep a run to about this many multiplications.
_MOST_WORK = 2e10
# Close enough to an optimum to stand in for it.
FINE_TOLERANCE = 1e-9


class WeightedModel(Model):
    solver: Annotated[AnySolver, SOLVER] = "auto"
    rate: Annotated[float | None, RATE] = None
    batch: Annotated[int | None, BATCH] = None
    momentum: Annotated[
        float,
        Setting(
            "Momentum",
            "The share of its velocity that an update keeps.",
            symbol="β",
            low=0,
            high=0.999,
            slider=(0, 0.99),
            group="advanced",
            when={"solver": ("momentum", "nesterov", "adam")},
        ),
    ] = 0.9
    l1: Annotated[float, L1] = 0.0

    if TYPE_CHECKING:  # the models that have these declare them, each with its own default
        l2: float | None
        cost: Cost
        rate_share: float


class Minimiser:
    """A linear objective, and the solver, rate and step limit that a model's settings ask for."""

    def __init__(self, model: WeightedModel, objective: Objective) -> None:
        self.model, self.objective = model, objective
        self.name: str = self._quickest() if model.solver == "auto" else model.solver
        self.descends = self.name in OPTIMISERS
        if self.name in ("closed-form", "coordinate") and objective.loss != SQUARED:
            raise InputError(f"The {self.name} solver is for regression. Use newton or lbfgs.")
        if self.name == "closed-form" and objective.l1:
            raise InputError("An L1 penalty has no closed form. Use the coordinate solver.")

    @cached_property
    def solver(self) -> Solver[Any]:
        if self.descends:
            return Descent(self.objective, self.rule, self.batch, self.model.seed)
        solvers: dict[str, Any] = {
            "closed-form": LeastSquares,
            "coordinate": CoordinateDescent,
            "newton": Newton,
            "lbfgs": Lbfgs,
        }
        solver: Solver[Any] = solvers[self.name](self.objective)
        return solver

    @property
    def batch(self) -> int:
        return min(self.model.batch or self.objective.rows, self.objective.rows)

    @cached_property
    def automatic_rule(self) -> Rule:
        kind, model = OPTIMISERS.index(self.name), self.model
        return safe_rule(self.objective, kind, model.momentum, self.batch, model.rate_share)

    @cached_property
    def rule(self) -> Rule:
        if self.model.rate is None:
            return self.automatic_rule
        return Rule(OPTIMISERS.index(self.name), self.model.rate, self.model.momentum)

    @cached_property
    def step_limit(self) -> int:
        if self.model.steps is not None:
            return self.model.steps
        if not self.descends:
            return {"coordinate": 1_000_000, "lbfgs": 10_000}.get(self.name, 200)
        rows = self.objective.rows
        affordable = int(_MOST_WORK / (rows * (len(self.objective.zeros()) + 40)))
        return max(1000, min(affordable, 1_000_000)) if self.batch == rows else 1000

    @cached_property
    def optimum(self) -> Floats:
        return self.solved[1].astype(self.objective.train.x.dtype)

    @cached_property
    def solved(self) -> tuple[Objective, Floats]:
        """A linear objective in double precision, and its best weights, found the quickest way."""
        train, test = (
            Rows(x.astype(float, copy=False), y)
            for x, y in (self.objective.train, self.objective.test)
        )
        objective = replace(self.objective, train=train, test=test, tol=FINE_TOLERANCE)
        quickest = Minimiser(self.model.changed(solver="auto", steps=None), objective)
        state = quickest.solver.start(objective.zeros())
        while not state.outcome and state.step < min(quickest.step_limit, 20_000):
            quickest.solver.advance(state, 1000)
        return objective, state.weights

    @cached_property
    def least_cost(self) -> float:
        return self.objective.cost(self.optimum)

    def chosen(self) -> dict[str, Any]:
        chosen = {"solver": self.name, "steps": self.step_limit}
        return chosen | ({"rate": self.rule.rate, "batch": self.batch} if self.descends else {})

    def _quickest(self) -> str:
        objective = self.objective
        if objective.loss == SQUARED:
            return "coordinate" if objective.l1 else "closed-form"
        # Newton takes a tenth of the steps, but each is as many times dearer as there are weights.
        weights = len(objective.zeros())
        hessian_work = (objective.rows + 10 * weights) * weights**2
        return "newton" if hessian_work < (2e9 if objective.l1 else 5e7) else "lbfgs"


def objective_for(
    model: WeightedModel, problem: Problem, train: Rows, test: Rows, hidden: tuple[int, ...] = ()
) -> Objective:
    """The loss, the outputs and the cost that the model's settings and the task call for."""
    dtype = train.x.dtype
    if dtype == np.float32 and not (
        fits_in(problem.summary.size, dtype) and fits_in(train.y, dtype)
    ):
        raise InputError("These values are too large for single precision. Use --precision double.")
    count = 0 if problem.classes is None else len(problem.classes)
    loss = SQUARED if not count else LOGISTIC if count == 2 else SOFTMAX
    factor = 1.0 if count else {"mse": 1, "half-mse": 0.5, "half-sse": len(train.y) / 2}[model.cost]
    return Objective(
        train,
        test,
        (train.x.shape[1], *hidden, count if count > 2 else 1),
        loss,
        factor=float(factor),
        l1=model.l1,
        l2=model.l2 or 0.0,
        tol=model.tol,
        known_columns=problem.summary if train.x is problem.train.x else None,
    )


def working_precision(model: WeightedModel, descends: bool) -> type[np.floating[Any]]:
    """Only descent can work in single precision; the other solvers need the digits."""
    return np.float32 if descends and model.precision == "single" else np.float64


def fits_in(values: Floats, dtype: np.dtype[np.floating[Any]]) -> bool:
    """Whether these can be squared and summed in this precision."""
    return bool(np.abs(values).max() <= float(np.finfo(dtype).max) ** 0.4)


def affine(layer: Floats) -> Affine:
    return Affine(layer[:, 1:].astype(float), layer[:, 0].astype(float))


def link_for(problem: Problem) -> Link:
    if problem.classes is None:
        return Link("identity")
    return Link("sigmoid" if len(problem.classes) == 2 else "softmax")


def rescaled(layer: Floats, old: Problem, new: Problem) -> Floats:
    """A first layer for the new scaling that gives the same sums as `layer` did under the old."""
    slopes = layer[:, 1:] / old.scale.divisor
    bias = layer[:, 0] + slopes @ (new.scale.shift - old.scale.shift)
    # A term that has become constant is zero from now on, so nothing would ever correct its weight.
    idle = new.constant & ~new.train.x[0].astype(bool)
    return np.column_stack([bias, slopes * new.scale.divisor * ~idle])


def baseline_cost(objective: Objective) -> float:
    """The cost of always giving the same best guess: a yardstick for what is a large cost."""
    y = objective.train.y
    if objective.loss == SQUARED:
        return objective.factor * float(y.var())
    shares = np.bincount(y.astype(np.intp)) / len(y)
    return -sum(share * math.log(share) for share in shares if share)
