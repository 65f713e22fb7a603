"""A project from a file. Nothing in the file is run, and nothing is taken on trust."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from sketchfit.engine.data.dataset import Dataset, Truth
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.data.patch import Patch
from sketchfit.engine.export.atomic import AnyPath
from sketchfit.engine.export.records import Damaged, reading, require
from sketchfit.engine.models.registry import create_model
from sketchfit.engine.project import contents, schema
from sketchfit.engine.project.archive import Archive
from sketchfit.engine.project.checks import MISFIT, StateCheck, check_dataset
from sketchfit.engine.project.contents import Project
from sketchfit.engine.solvers.state import State
from sketchfit.engine.training.history import History
from sketchfit.engine.training.run import Run
from sketchfit.engine.training.timeline import Stretch, Timeline
from sketchfit.engine.typedefs import Progress

Item = TypeVar("Item")


def read(path: AnyPath, progress: Progress) -> Project:
    with reading(Path(path), "project", contents.MAX_BYTES), np.errstate(all="ignore"):
        return _Unpacker(Archive(Path(path)), progress).project()


class _Unpacker:
    def __init__(self, archive: Archive, progress: Progress) -> None:
        self._file = file = archive.index
        self._array, self._progress = archive.array, progress
        self._features = [tuple(each.feature() for each in records) for records in file.features]
        self._models = [create_model(record.name, record.settings) for record in file.models]
        # Only what is referred to is built, and only once.
        self._dataset = cache(lambda i: self._new_dataset(_at(file.datasets, i)))
        self._patch = cache(lambda i: self._new_patch(_at(file.patches, i)))
        self._state = cache(lambda i: self._new_state(_at(file.states, i)))
        self._checked: set[tuple[int, int, int]] = set()

    def project(self) -> Project:
        file = self._file
        data, model = self._dataset(file.data), _at(self._models, file.model)
        run = self._run(file.run) if file.run else None
        # The window tells an edit by identity, so the same points must be the same object.
        if run and _same_points(run.data, data):
            data = run.data
        pins = tuple((pin.name, self._run(pin.run)) for pin in file.pins)
        recipe = None if file.recipe is None else Recipe(**file.recipe)
        speed = math.inf if file.speed == "max" else file.speed
        return Project(data, model, recipe, file.lesson, tuple(file.views), speed, run, pins)

    def _new_dataset(self, record: schema.DatasetRecord) -> Dataset:
        values: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in record
        }
        for name, kind in contents.ROW_ARRAYS.items():
            values[name] = self._array(values[name], kind, 2 if name == "x" else 1)
        values["features"] = _at(self._features, record.features)
        values["truth"] = record.truth and Truth(record.truth.formula, record.truth.coefficients)
        return check_dataset(Dataset(**values))

    def _new_patch(self, record: schema.PatchRecord) -> Patch:
        base, rows = self._dataset(record.base), self._dataset(record.rows)
        dropped = self._array(record.dropped, "int64", 1)
        within = ((dropped >= 0) & (dropped < len(base))).all()
        require(within and base.features == rows.features, "an edit does not fit its data")
        return Patch(base, dropped, rows, record.spent)

    def _new_state(self, record: schema.StateRecord) -> State:
        kinds = {kind.__name__: kind for kind in _descendants(State)}
        require(record.kind in kinds, "a checkpoint is of an unknown solver")
        arrays = {name: self._array(array) for name, array in record.arrays.items()}
        values: dict[str, Any] = {
            **record.values,
            **{name: array if array.ndim else array.item() for name, array in arrays.items()},
            **{name: self._new_state(state) for name, state in record.states.items()},
        }
        try:
            return kinds[record.kind](**values)
        except TypeError:  # a field too many or too few
            raise Damaged(MISFIT) from None

    def _run(self, record: schema.RunRecord) -> Run:
        stretches = [
            self._stretch(stretch, [record.state] * (stretch is record.stretches[-1]))
            for stretch in record.stretches
        ]
        state, last = self._state(record.state), stretches[-1].checkpoints
        steps = [checkpoint.step for stretch in stretches for checkpoint in stretch.checkpoints]
        in_order = steps[0] == 0 and all(a <= b for a, b in pairwise([*steps, state.step]))
        require(in_order and record.limit_from <= state.step, "its steps are out of order")
        # The saved step becomes a checkpoint: it is shown exactly, and later steps replay from it.
        if len(last) > 1 and last[-1].step == state.step:
            last.pop()
        last.append(state)

        points = self._array(record.history, "float64", 2)
        require(points.shape[1] == 3, "its cost history is misshapen")
        rising = (np.diff(points[:, 0], prepend=-1, append=state.step + 1) > 0).all()
        require(rising, "its cost history is out of order")
        history = History(points.copy(), len(points), record.history_stride)
        timeline = Timeline(stretches, state.step, record.thinnings).until(state.step)
        return Run.resume(timeline, history, state.copy(), record.limit_from)

    def _stretch(self, record: schema.StretchRecord, later: list[int]) -> Stretch:
        """`later` are other states that must fit its model and data."""
        model, patch = _at(self._models, record.model), self._patch(record.data)
        keys = {(record.model, record.data, i) for i in record.checkpoints + later} - self._checked
        if keys:
            self._progress(min(1.0, len(self._checked) / max(1, len(self._file.states))))
            check = StateCheck(model.learner(check_dataset(patch.dataset())))
            for *_, position in sorted(keys):
                check(self._state(position))
            self._checked |= keys
        checkpoints = list(map(self._state, record.checkpoints))
        require(record.last_step is None or record.last_step >= checkpoints[0].step, MISFIT)
        return Stretch(model, patch, record.change, checkpoints, record.last_step)


def _at(items: Sequence[Item], position: int) -> Item:
    require(position < len(items), "it refers to a part that is not there")
    return items[position]


def _descendants(kind: type[State]) -> Iterator[type[State]]:
    """A state is stored under the name of its class."""
    for child in kind.__subclasses__():
        yield child
        yield from _descendants(child)


def _same_points(one: Dataset, other: Dataset) -> bool:
    return all(
        np.array_equal(value, getattr(other, name), equal_nan=True)
        if name in contents.ROW_ARRAYS
        else value == getattr(other, name)
        for name, value in vars(one).items()
    )
