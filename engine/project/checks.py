"""Compiled code checks no bounds, so whatever a file would hand to it is checked here first.

A saved state must have the very types and shapes of one that its learner makes itself.
"""

import math
from dataclasses import replace
from functools import cache
from typing import Any, get_args, get_type_hints

import numpy as np
from pydantic import TypeAdapter, ValidationError

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.data.limits import check_memory
from sketchfit.engine.export.records import Damaged, require
from sketchfit.engine.models.rbf import RbfLearner, RbfState
from sketchfit.engine.models.svm_learner import SvmLearner
from sketchfit.engine.solvers.descent import DescentState
from sketchfit.engine.solvers.lbfgs import LbfgsState
from sketchfit.engine.solvers.state import State
from sketchfit.engine.solvers.working_set import SmoState
from sketchfit.engine.training.learner import Learner

MISFIT = "a checkpoint does not fit its model and data"
_LARGEST_DUAL_VALUE = 1e250


def check_dataset(data: Dataset) -> Dataset:
    rows = len(data.y)
    shapes = data.x.shape, data.held_out.shape, data.ids.shape
    require(shapes == ((rows, len(data.features)), (rows,), (rows,)), "its rows are misshapen")
    require(np.isfinite(data.y).all() and not np.isinf(data.x).any(), "a point is infinite")
    rising = (data.ids[1:] > data.ids[:-1]).all() and (data.ids >= 0).all()
    require(rising and (data.ids < 2**53).all(), "its rows are out of order")
    if data.classes is not None:
        require(np.isin(data.y, range(len(data.classes))).all(), "a point is of no known class")
    for feature, values in zip(data.features, data.x.T, strict=True):
        if feature.levels:
            unknown = (values < 0) | (values > len(feature.levels) - 1)
            require(not unknown.any(), "a category has an unknown level")
    pixels = data.image_shape is None or math.prod(data.image_shape) == len(data.features)
    require(pixels, "its images are misshapen")
    return data


class StateCheck:
    """Checks the checkpoints of one stretch."""

    def __init__(self, learner: Learner[Any]) -> None:
        self._learner, self._start = learner, learner.start()
        self._settled: dict[bytes, RbfState] = {}

    def __call__(self, state: State) -> None:
        require(type(state) is type(self._start), MISFIT)
        self._compare(state, self._rbf(state) if isinstance(state, RbfState) else self._start)

    def _compare(self, state: State, pattern: State) -> None:
        require(type(state) is type(pattern), MISFIT)
        resized = _resized(state, pattern)
        for name, expected in (vars(pattern) | resized).items():
            value = getattr(state, name)
            if isinstance(expected, np.ndarray):
                require(isinstance(value, np.ndarray), MISFIT)
                require((value.dtype, value.shape) == (expected.dtype, expected.shape), MISFIT)
            elif isinstance(expected, State):
                self._compare(value, expected)
            elif value is not None or expected is not None:
                setattr(state, name, _scalar(type(state), name, value))
        require(state.step >= 0 and 0 <= state.progress < 1, MISFIT)
        if isinstance(state, DescentState):
            rows = len(self._learner.problem.train.y)
            require(state.updates >= 0 and 0 <= state.position < rows, MISFIT)
        elif isinstance(state, SmoState):
            self._check_smo(state)

    def _rbf(self, state: RbfState) -> RbfState:
        """After an edit, a run keeps its centres, however many a new start would have."""
        learner, start, centres = self._learner, self._start, state.centres
        assert isinstance(learner, RbfLearner)
        require(isinstance(centres, np.ndarray) and centres.dtype == start.centres.dtype, MISFIT)
        require(centres.shape[1:] == start.centres.shape[1:] and len(centres), MISFIT)
        require(isinstance(state.width, float) and 1e-150 < state.width < 1e150, MISFIT)
        require(np.abs(centres).max() < 1e150, MISFIT)
        count = len(start.weights) // (1 + len(start.centres)) * (1 + len(centres))
        require(np.shape(state.weights) == (count,), MISFIT)
        pattern: RbfState = replace(start, centres=centres, weights=np.zeros(count))
        if state.inner is None:
            return pattern
        if (key := centres.tobytes()) not in self._settled:
            require(not self._settled, MISFIT)  # once settled, centres never move
            check_memory(len(learner.problem.data) * len(centres), "Its bumps", "")
            minimiser = learner.minimiser(state)
            weights = minimiser.objective.zeros()
            inner = minimiser.solver.start(weights)
            self._settled[key] = replace(pattern, weights=weights, inner=inner)
        return self._settled[key]

    def _check_smo(self, state: SmoState) -> None:
        assert isinstance(self._learner, SvmLearner)
        duals, working = self._learner.duals, state.working
        require(0 <= state.machine < len(duals) and -1 <= state.last_machine < len(duals), MISFIT)
        rows = len(duals[state.machine].rows)
        require(min(state.spread_rows, state.machine_began, state.round_tolerance) >= 0, MISFIT)
        require(max(state.machine_began, state.round_began) <= state.step, MISFIT)
        if state.phase != "choose":  # otherwise the working set is the last round's, and unused
            require(
                0 < len(working) == len(state.working_residuals) == len(state.beta_before), MISFIT
            )
            require(working.min() >= 0 and working.max() < rows, MISFIT)
            require(len(np.unique(working)) == len(working), MISFIT)
            require(state.round_began < state.round_ends >= state.step, MISFIT)
        if state.last_machine >= 0:
            pair = state.last_move[:2]
            require(((pair >= 0) & (pair < len(duals[state.last_machine].rows))).all(), MISFIT)
        for values in (state.beta, state.residuals, state.working_residuals, state.beta_before):
            require(np.abs(values).max(initial=0) < _LARGEST_DUAL_VALUE, MISFIT)


def _resized(state: State, pattern: State) -> dict[str, Any]:
    """Patterns for the arrays whose length changes as a solver runs."""
    lengths = {}
    if isinstance(state, LbfgsState):
        lengths = dict.fromkeys(("moves", "changes"), np.shape(state.moves)[:1])
    elif isinstance(state, SmoState):
        names = "working", "working_residuals", "beta_before"
        lengths = {name: np.shape(getattr(state, name))[:1] for name in names}
    patterns = {}
    for name, length in lengths.items():
        require(length, MISFIT)
        empty = getattr(pattern, name)
        patterns[name] = np.broadcast_to(empty.dtype.type(0), (*length, *empty.shape[1:]))
    return patterns


def _scalar(kind: type, name: str, value: Any) -> Any:
    adapter = _adapter(kind, name)
    require(adapter and not isinstance(value, np.ndarray | State), MISFIT)
    try:
        return adapter and adapter.validate_python(value, strict=True)
    except ValidationError:
        raise Damaged(MISFIT) from None


@cache
def _adapter(kind: type, name: str) -> TypeAdapter[Any] | None:
    """None for a field that holds another state."""
    hint = get_type_hints(kind)[name]
    nested = any(isinstance(arg, type) and issubclass(arg, State) for arg in get_args(hint))
    return None if nested else TypeAdapter(hint)
