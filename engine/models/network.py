"""A neural network: layers of weighted sums, each through an activation, by backpropagation."""

import math
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal, cast

import numpy as np

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.data.limits import check_memory
from sketchfit.engine.errors import InputError
from sketchfit.engine.maths.activations import ACTIVATIONS, GAINS, Activation
from sketchfit.engine.models import diagnosis
from sketchfit.engine.models.noise import noise_share
from sketchfit.engine.models.weighted import (
    BATCH,
    COST,
    L1,
    L2,
    RATE,
    SOLVER,
    Cost,
    Minimiser,
    WeightedModel,
    affine,
    baseline_cost,
    fits_in,
    link_for,
    objective_for,
    rescaled,
    working_precision,
)
from sketchfit.engine.prediction.predictor import run_stages
from sketchfit.engine.prediction.stages import Activate, Stage
from sketchfit.engine.settings import Setting
from sketchfit.engine.solvers.backprop import CHUNK, Rows
from sketchfit.engine.solvers.early_stopping import EarlyStopping, EarlyStoppingState
from sketchfit.engine.solvers.objective import Objective
from sketchfit.engine.solvers.optimisers import ADAM, GD, OPTIMISERS, RMSPROP, Optimiser, Rule
from sketchfit.engine.solvers.state import Solver, WeightState
from sketchfit.engine.training.findings import Finding, Fix
from sketchfit.engine.training.learner import Learner
from sketchfit.engine.training.model import PRECISION, TOLERANCE
from sketchfit.engine.training.problem import prepare
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.typedefs import Floats, Ints

MAX_LAYERS = 64
_DESCENDING = {"solver": ("auto", *OPTIMISERS)}
_AUTOMATIC = "chosen from the data"
# Any stronger, and a boundary with no linear part is penalised away before it can be learned.
_STRONGEST_FOR_CLASSES = 5.0


class NeuralNetwork(WeightedModel):
    name = "network"
    views = ("neuron", "network", "warp", "gradients", "surface", "working")
    title = "neural network"
    watchable: ClassVar = {"solver": "adam", "layers": (8, 8), "activation": "tanh", "steps": 2000}

    layers: Annotated[
        tuple[int, ...],
        Setting(
            "Hidden layers",
            "The number of neurons in each hidden layer, such as 8,8.",
            low=1,
            high=16_384,
            live=False,
        ),
    ] = (32, 32)
    activation: Annotated[
        Activation,
        Setting("Activation", "The bend that each neuron gives its weighted sum.", live=False),
    ] = "gelu"
    solver: Annotated[Literal["auto", Optimiser, "lbfgs"], SOLVER] = "auto"
    rate: Annotated[float | None, replace(RATE, when=_DESCENDING)] = None
    batch: Annotated[
        int | None, replace(BATCH, automatic=_AUTOMATIC, group="training", when=_DESCENDING)
    ] = None
    l1: Annotated[float, replace(L1, group="advanced")] = 0.0
    l2: Annotated[float | None, replace(L2, automatic=_AUTOMATIC)] = None
    cost: Annotated[Cost, COST] = "mse"
    early_stopping: Annotated[
        bool,
        Setting(
            "Early stopping",
            "Stop when the held-out cost stops falling, and go back to the best weights.",
            group="advanced",
        ),
    ] = False
    patience: Annotated[
        int,
        Setting(
            "Patience",
            "Steps to wait for a new lowest held-out cost.",
            low=1,
            high=10**6,
            slider=(1, 200),
            group="advanced",
            when={"early_stopping": (True,)},
        ),
    ] = 20
    precision: Annotated[Literal["single", "double"], PRECISION] = "single"
    tol: Annotated[float, TOLERANCE] = 1e-6

    def _bind(self, data: Dataset) -> "NetworkLearner":
        return NetworkLearner(self, data)


class NetworkMinimiser(Minimiser):
    """A network's cost has no known curvature, so these choices are rules of thumb."""

    model: NeuralNetwork

    def first_weights(self) -> Floats:
        """Random, so that neurons differ; sized so that signals neither fade nor grow."""
        weights, random = self.objective.zeros(), np.random.default_rng(self.model.seed)
        layers, gain = self.objective.layers(weights), GAINS[self.model.activation]
        for layer in layers:
            inputs = layer.shape[1] - 1
            deviation = (1 if layer is layers[-1] else gain) / math.sqrt(inputs)
            layer[:, 1:] = deviation * random.standard_normal((len(layer), inputs), np.float32)
            if self.model.activation == "sigmoid" and layer is not layers[0]:
                layer[:, 0] = -0.5 * layer[:, 1:].sum(axis=1)  # its outputs centre on ½, not 0
        # Nothing would ever correct the weights of an input that is always zero.
        layers[0][:, 1:][:, self.objective.columns.size == 0] = 0
        if len(layers) > 1:
            # With few inputs, neurons that all bend at the origin would be too much alike.
            first = layers[0]
            first[:, 0] = gain * random.uniform(-1, 1, len(first)) / math.sqrt(first.shape[1] - 1)
        return weights

    @cached_property
    def least_cost(self) -> float:
        """Not known either. This one is reached by a tenth of a run at the automatic rate."""
        steps = self._usual_steps // 10
        costs = diagnosis.trial_at(self, self.automatic_rule.rate, self.first_weights(), steps)
        return min(baseline_cost(self.objective), *costs)

    @property
    def batch(self) -> int:
        rows = self.objective.rows
        return min(rows, self.model.batch or (16 if rows < 1000 else 32 if rows < 10_000 else 128))

    @cached_property
    def automatic_rule(self) -> Rule:
        kind, beta = OPTIMISERS.index(self.name), self.model.momentum
        widest = max(self.objective.sizes[1:])
        if kind in (ADAM, RMSPROP):
            rate = min(0.01, 0.25 / widest) * (1 if kind == ADAM else 0.5)
        else:
            rate = min(0.2, 0.25 / self.objective.curvature) * min(1, 4 / math.sqrt(widest))
            rate *= min(1, self.batch / 8) * (1 if kind == GD else 2 * (1 - beta))
        return Rule(kind, rate, beta, halving=self._usual_steps * self._updates_a_step / 3)

    @cached_property
    def step_limit(self) -> int:
        usual = self._usual_steps if self.descends else 500
        return usual if self.model.steps is None else self.model.steps

    @property
    def _updates_a_step(self) -> int:
        return math.ceil(self.objective.rows / self.batch)

    @property
    def _usual_steps(self) -> int:
        return min(max(6000 // self._updates_a_step, 20), 1000)

    def _quickest(self) -> str:
        return "adam"


class NetworkLearner(Learner[WeightState]):
    """For regression it learns (y − shift)/spread, and its costs are spread² times smaller."""

    model: NeuralNetwork

    def __init__(self, model: NeuralNetwork, data: Dataset) -> None:
        self.model = model
        self.problem = prepare(
            data, model.scale, dtype=working_precision(model, model.solver != "lbfgs")
        )
        train, test = self.problem.train, self.problem.test
        _check_size((train.x.shape[1], *model.layers, len(self.problem.classes or "y")))
        if model.early_stopping and not len(test.y):
            raise InputError("Early stopping watches held-out rows. Hold some out, such as 20%.")

        self.shift, self.spread = 0.0, 1.0
        if self.problem.classes is not None:
            self.cost_name = "Log loss"
        elif model.scale != "none":
            self.shift, self.spread = float(train.y.mean()), float(train.y.std()) or 1.0
            train, test = (Rows(x, (y - self.shift) / self.spread) for x, y in (train, test))
        objective = objective_for(model, self.problem, train, test, model.layers)
        self.objective = replace(
            objective,
            activation=ACTIVATIONS.index(model.activation),
            l1=model.l1 / self.spread**2,
            l2=self._usual_l2(objective) if model.l2 is None else model.l2 / self.spread**2,
        )
        self.minimiser = NetworkMinimiser(model, self.objective)
        self.step_limit = self.minimiser.step_limit
        self.solver: Solver[Any] = self.minimiser.solver
        if model.early_stopping:
            self.solver = EarlyStopping(self.objective, self.solver, model.patience)

    def _usual_l2(self, objective: Objective) -> float:
        """Noise is what a network should not learn; more inputs and fewer rows make that easier."""
        has_classes = self.problem.classes is not None
        noise = max(noise_share(objective.train, has_classes), 0.01)
        strength = noise * min(objective.sizes[0], 10) ** 2 / 8
        if has_classes:
            strength = min(strength, _STRONGEST_FOR_CLASSES)
        return objective.factor * strength / objective.rows

    def first_weights(self) -> Floats:
        return self.minimiser.first_weights()

    def start(self) -> WeightState:
        state: WeightState = self.solver.start(self.first_weights())
        return state

    def advance(self, state: WeightState, steps: int) -> Floats:
        return self.solver.advance(state, steps) * self.spread**2

    def carry(self, old: "NetworkLearner", state: WeightState) -> WeightState | None:
        weights, dtype = state.weights.astype(float), self.problem.train.x.dtype
        layers = self.objective.layers(weights)
        layers[0][:] = rescaled(layers[0], old.problem, self.problem)
        layers[-1] *= old.spread / self.spread
        layers[-1][:, 0] += (old.shift - self.shift) / self.spread
        if not fits_in(weights, dtype):
            return None
        carried: WeightState = self.solver.start(weights.astype(dtype))
        return carried

    def costs(self, state: WeightState) -> tuple[float, float]:
        train, test = self.objective.cost(state.weights), self.objective.test_cost(state.weights)
        return train * self.spread**2, test * self.spread**2

    def stages(self, state: WeightState) -> tuple[Stage, ...]:
        return (*self._layer_stages(state.weights), link_for(self.problem))

    def _layer_stages(self, weights: Floats) -> list[Stage]:
        *hidden, last = self.objective.layers(weights.astype(float))
        last *= self.spread
        last[:, 0] += self.shift
        bend = Activate(self.model.activation)
        return [*(stage for layer in hidden for stage in (affine(layer), bend)), affine(last)]

    def chosen(self, state: WeightState) -> dict[str, Any]:
        return self.minimiser.chosen() | {"l2": self.objective.l2 * self.spread**2}

    def describe(self, snapshot: Snapshot) -> dict[str, Any]:
        return {"layers": self.objective.sizes, "weights": len(self.objective.zeros())}

    def findings(self, snapshot: Snapshot) -> list[Finding]:
        state = cast(WeightState, snapshot.state)
        if isinstance(state, EarlyStoppingState) and snapshot.outcome == "early-stop":
            message = (
                f"Stopped early: the held-out cost was lowest, {snapshot.costs[1]:.3g}, at step "
                f"{snapshot.step - state.steps_since_best:,}. These are that step's weights."
            )
            return [Finding("early-stop", message)]
        troubles = diagnosis.findings(self.minimiser, snapshot, state)
        dead = self._dead_units(state.weights, snapshot.costs[0]) if snapshot.step else []
        return troubles + dead if snapshot.status == "diverged" else dead + troubles

    @cached_property
    def simpler(self) -> Fix:
        l2, unit = self.objective.l2 * self.spread**2, self.objective.factor * self.spread**2
        return diagnosis.stronger_penalty(l2, unit, least=0.003)

    def _dead_units(self, weights: Floats, cost: float) -> list[Finding]:
        """A ReLU whose sum is negative on every row has no slope, so it can never come back."""
        if self.model.activation != "relu":
            return []
        # A penalty also switches off the units that a good fit has no use for, which is no fault.
        minimiser = self.minimiser
        haste = minimiser.rule.rate / minimiser.automatic_rule.rate if minimiser.descends else 1
        if haste < 10 and cost < 0.5 * baseline_cost(self.objective) * self.spread**2:
            return []
        too_many = np.array(self.model.layers) * (0.5 if haste > 2 else 1)
        # A few rows are enough to show that a healthy network is alive.
        for rows in (200, 5000):
            dead = self._count_dead(weights, rows)
            most_of_a_layer = dead >= too_many
            if not most_of_a_layer.any():
                return []
        if not np.any(most_of_a_layer & (dead > self._dead_at_first)):
            return []
        fix = Fix("Use leaky ReLU", {"activation": "leaky-relu"}, restart=True)
        cause = ""
        if haste > 2:
            fix = diagnosis.rate_fix(minimiser, restart=True)
            cause = f" The rate {minimiser.rule.rate:g} is too high."
        message = (
            f"Dead units: {dead.sum()} of {sum(self.model.layers)} ReLU neurons give 0 on every "
            f"row, so they can no longer learn.{cause}"
        )
        return [Finding("dead-units", message, fix)]

    @cached_property
    def _dead_at_first(self) -> Ints:
        return self._count_dead(self.first_weights(), 5000)

    def _count_dead(self, weights: Floats, most_rows: int) -> Ints:
        signals, stages = self.problem.train.x, self._layer_stages(weights)
        signals = signals[:: 1 + len(signals) // most_rows]
        dead = []
        for first in range(0, len(stages) - 1, 2):
            signals = run_stages(stages[first : first + 2], signals)
            dead.append(np.sum(signals.max(axis=0) <= 0))
        return np.array(dead, int)


def _check_size(sizes: tuple[int, ...]) -> None:
    if len(sizes) - 2 > MAX_LAYERS:
        raise InputError(f"A network may have at most {MAX_LAYERS} hidden layers.")
    weights = sum(units * (1 + inputs) for inputs, units in pairwise(sizes))
    room = 3 * len(sizes) * max(sizes) * CHUNK
    check_memory(16 * weights + room, f"A network of {weights:,} weights", "Use smaller layers.")
