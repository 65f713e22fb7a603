"""What linear and logistic regression share: a weighted sum of basis terms."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Literal, cast

import numpy as np

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.data.limits import MAX_COLUMNS, check_memory
from sketchfit.engine.errors import InputError
from sketchfit.engine.maths import bases, formulas
from sketchfit.engine.maths.parts import cores_kept_for_parts
from sketchfit.engine.models import diagnosis
from sketchfit.engine.models.weighted import (
    L2,
    RATE_SHARE,
    Minimiser,
    WeightedModel,
    affine,
    fits_in,
    link_for,
    objective_for,
    rescaled,
    working_precision,
)
from sketchfit.engine.prediction.predictor import run_stages
from sketchfit.engine.prediction.stages import Stage
from sketchfit.engine.settings import Setting
from sketchfit.engine.solvers.backprop import Rows
from sketchfit.engine.solvers.optimisers import OPTIMISERS
from sketchfit.engine.solvers.state import Outcome, WeightState
from sketchfit.engine.training.findings import Finding, Fix
from sketchfit.engine.training.learner import Learner
from sketchfit.engine.training.problem import Columns, prepare
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.typedefs import Floats

_WAVES = {"basis": ("fourier", "sine")}
_BUMPS = {"basis": ("gaussian",)}


class BasisModel(WeightedModel):
    basis: Annotated[
        Literal["none", "polynomial", "fourier", "sine", "gaussian", "formula"],
        Setting("Basis", "The terms that are made from the features, each to get a weight."),
    ] = "none"
    degree: Annotated[
        int,
        Setting(
            "Degree",
            "The highest power, counting products of features.",
            low=1,
            high=40,
            slider=(1, 15),
            when={"basis": ("polynomial",)},
        ),
    ] = 2
    harmonics: Annotated[
        int,
        Setting(
            "Harmonics",
            "How many waves: the k-th repeats k times in a period.",
            low=1,
            high=2000,
            slider=(1, 40),
            when=_WAVES,
        ),
    ] = 5
    period: Annotated[
        float | None,
        Setting(
            "Period",
            "The length of the slowest wave, in the feature's units.",
            symbol="T",
            positive=True,
            automatic="the span of the data",
            when=_WAVES,
        ),
    ] = None
    centres: Annotated[
        int,
        Setting(
            "Bumps",
            "How many Gaussian bumps to spread along each feature.",
            low=1,
            high=2000,
            slider=(1, 40),
            when=_BUMPS,
        ),
    ] = 8
    width: Annotated[
        float | None,
        Setting(
            "Bump width",
            "Each bump's standard deviation, in the feature's units.",
            symbol="σ",
            positive=True,
            automatic="the gap between bumps",
            when=_BUMPS,
        ),
    ] = None
    formula: Annotated[
        str,
        Setting(
            "Terms",
            "Your own terms over the column names, such as sin(x), x*log(x).",
            when={"basis": ("formula",)},
        ),
    ] = ""
    l2: Annotated[float, L2] = 0.0
    no_intercept: Annotated[
        bool, Setting("No intercept", "Leave out the constant term.", live=False, group="advanced")
    ] = False
    initial_weights: Annotated[
        tuple[float, ...] | None,
        Setting(
            "Starting weights",
            "The coefficients to start from, in your own units and in the order they are reported.",
            low=-1e30,
            high=1e30,
            automatic="zero",
            live=False,
            group="advanced",
        ),
    ] = None
    rate_share: Annotated[float, RATE_SHARE] = 0.5

    def terms(self, columns: Columns) -> list[bases.Term]:
        """A category's indicators are terms as they stand; a basis expands the numbers."""
        names, numeric = columns.names, columns.numeric
        if self.basis == "formula":
            return [bases.Term(*term) for term in formulas.parse(self.formula, names)]
        self._check_size(len(columns.values), len(names), len(numeric))
        terms: list[bases.Term] = []
        for j, name in enumerate(names):
            values = columns.values[:, j]
            if self.basis == "polynomial" or j not in numeric:
                terms.append(bases.plain(name, j))
            elif self.basis == "gaussian":
                terms += bases.bumps(name, j, self.centres, values, self.width)
            else:
                period = self.period or bases.period_of(values)
                terms += bases.waves(name, j, self.harmonics, period, self.basis == "fourier")
        if self.basis == "polynomial":
            terms += bases.monomials(names, numeric, self.degree)
        return terms

    def _check_size(self, rows: int, columns: int, numeric: int) -> None:
        each = {"gaussian": self.centres, "sine": self.harmonics, "fourier": 2 * self.harmonics}
        if self.basis == "polynomial":
            count = math.comb(numeric + self.degree, numeric) - 1
        else:
            count = numeric * each[self.basis]
        count += columns - numeric
        way_out = "Use fewer features or a smaller basis."
        if count > MAX_COLUMNS:
            raise InputError(
                f"This basis has {count:,} terms; the limit is {MAX_COLUMNS:,}. {way_out}"
            )
        check_memory(2 * rows * count, f"{rows:,} rows of {count:,} terms", way_out)


class BasisLearner(Learner[WeightState]):
    model: BasisModel

    def __init__(self, model: BasisModel, data: Dataset) -> None:
        self.model, intercept = model, not model.no_intercept
        descends = model.solver in OPTIMISERS
        # Powers of x near [-1, 1] lose far fewer digits. With no penalty the optimum is the same,
        # but unscaled descent keeps the raw powers, so that its steps match those done by hand.
        same_optimum = model.basis == "polynomial" and intercept and not (model.l1 or model.l2)
        self.problem = prepare(
            data,
            model.scale,
            None if model.basis == "none" else model.terms,
            intercept=intercept,
            map_first=same_optimum and not (descends and model.scale == "none"),
            dtype=working_precision(model, descends),
        )
        objective = objective_for(model, self.problem, *self.rows())
        self.objective = replace(objective, intercept=intercept)
        self.minimiser = Minimiser(model, self.objective)
        self.step_limit = self.minimiser.step_limit

    def rows(self) -> tuple[Rows, Rows]:
        return self.problem.train, self.problem.test

    @property
    def term_names(self) -> list[str]:
        return ["1"] * self.objective.intercept + self.problem.term_names

    def layer(self, state: WeightState) -> Floats:
        """The weights as [outputs, 1 + terms], in training units."""
        return self.objective.layers(state.weights)[0]

    def start(self) -> WeightState:
        weights = self.objective.zeros()
        if (typed := self.model.initial_weights) is not None:
            (layer,) = self.objective.layers(weights)
            rows, names = max(1, len(layer) - 1), self.term_names
            if len(typed) != rows * len(names):
                raise InputError(
                    f"Give {rows * len(names)} starting weights, not {len(typed)}: "
                    + ", ".join(names[:8])
                    + (", for each class but the last." if rows > 1 else ".")
                )
            given: Floats = np.zeros((rows, layer.shape[1]))
            given[:, -len(names) :] = np.reshape(typed, (rows, -1))
            unscaling = self.problem.unscaling
            if not (np.isfinite(unscaling).all() and unscaling.diagonal().all()):
                raise InputError("These terms are too large or small to start from typed weights.")
            given = np.linalg.solve(unscaling, given.T).T
            if not fits_in(given, layer.dtype):
                raise InputError(
                    "The starting weights are too large for this data. Use smaller ones."
                )
            layer[:rows] = given
        state: WeightState = self.minimiser.solver.start(weights)
        return state

    def advance(self, state: WeightState, steps: int) -> Floats:
        with cores_kept_for_parts(self.objective.train.x):
            return self.minimiser.solver.advance(state, steps)

    def carry(self, old: "BasisLearner", state: WeightState) -> WeightState | None:
        problem, before = self.problem, old.problem
        if len(problem.terms) != len(before.terms) or self.model.basis != old.model.basis:
            return None
        if problem.terms == before.terms and problem.mapping is before.mapping:
            layer = rescaled(old.layer(state), before, problem)
        else:
            # The terms themselves have moved, so fit the new ones to the old predictions.
            stride = 1 + len(problem.train_rows) // 5000
            raw, x = problem.data.x[problem.train_rows[::stride]], problem.train.x[::stride]
            scores = run_stages((*before.stages, affine(old.layer(state))), raw)
            if not fits_in(scores, scores.dtype):
                return None
            ones = np.full((len(x), 1), float(self.objective.intercept))
            sizes = np.concatenate([[1.0], problem.summary.root_mean_square])
            sizes[sizes == 0] = 1
            layer = np.linalg.lstsq(np.hstack([ones, x]) / sizes, scores, rcond=1e-7)[0].T / sizes
        if not fits_in(layer, problem.train.x.dtype):
            return None
        layer[:, 0] *= self.objective.intercept
        carried: WeightState = self.minimiser.solver.start(
            layer.ravel().astype(problem.train.x.dtype)
        )
        return carried

    def costs(self, state: WeightState) -> tuple[float, float]:
        return self.objective.cost(state.weights), self.objective.test_cost(state.weights)

    def stages(self, state: WeightState) -> tuple[Stage, ...]:
        return affine(self.layer(state)), link_for(self.problem)

    def outcome(self, state: WeightState, at_limit: bool) -> Outcome | None:
        return diagnosis.outcome(self.minimiser, state, at_limit)

    def chosen(self, state: WeightState) -> dict[str, Any]:
        return self.minimiser.chosen()

    def reported(self, rows: Floats) -> Floats:
        """Rows in training units as they are reported: K classes as K − 1 against the last."""
        rows = rows[:-1] - rows[-1] if len(rows) > 1 else rows
        return self.problem.to_user_units(rows)[:, self.model.no_intercept :]

    def describe(self, snapshot: Snapshot) -> dict[str, Any]:
        state = cast(WeightState, snapshot.state)
        coefficients = self.reported(self.layer(state).astype(float)) + 0.0  # no "-0"
        return {"terms": self.term_names, "coefficients": coefficients}

    def has_standard_errors(self, snapshot: Snapshot) -> bool:
        """They describe the spread of an unpenalised optimum that is the only one."""
        if snapshot.status != "converged" or self.model.l1 or self.model.l2:
            return False
        return self.objective.design.rank == len(self.problem.terms)

    @np.errstate(all="ignore")
    def standard_errors(self, root: Floats) -> Floats:
        """From R, where R·Rᵀ is the covariance of the weights in training units."""
        by_output = root.reshape(self.objective.sizes[-1], -1, root.shape[1])
        if len(by_output) > 1:
            by_output = by_output[:-1] - by_output[-1]
        spread: Floats = np.linalg.norm(self.problem.unscaling @ by_output, axis=2)
        return spread[:, self.model.no_intercept :]

    def findings(self, snapshot: Snapshot) -> list[Finding]:
        troubles = diagnosis.findings(self.minimiser, snapshot, cast(WeightState, snapshot.state))
        return troubles + self._collinear

    @cached_property
    def _collinear(self) -> list[Finding]:
        return diagnosis.collinear(self.objective, self.problem)

    @cached_property
    def simpler(self) -> Fix:
        return diagnosis.penalty_that_cures(self.minimiser, self.problem)
