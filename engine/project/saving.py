"""A project to a file."""

import json
import math
import zipfile
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, TypeVar

import numpy as np

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.data.patch import Patch
from sketchfit.engine.errors import InputError
from sketchfit.engine.experiments.pins import MAX_PINS
from sketchfit.engine.export.atomic import AnyPath, replacing
from sketchfit.engine.project import contents
from sketchfit.engine.project.contents import Project
from sketchfit.engine.solvers.state import State
from sketchfit.engine.training.model import Model
from sketchfit.engine.training.run import Run
from sketchfit.engine.typedefs import Progress

Item = TypeVar("Item")
Tree = dict[str, Any]

# Measured numbers hardly compress, so on a large pool it is time wasted.
_COMPRESSED_UP_TO = 4 * 2**20
_CHUNK = 2**20


def write(project: Project, path: AnyPath, progress: Progress) -> None:
    if len(project.pins) > MAX_PINS:
        raise InputError(f"A project holds at most {MAX_PINS} pinned runs. Unpin some.")
    packer = _Packer()
    index = json.dumps(packer.project(project), ensure_ascii=False, allow_nan=False)
    text = index.encode(errors="replace")
    sizes = {name: packer.lengths[name] * kind.itemsize for name, kind in contents.POOLS.items()}
    total, written = sum(sizes.values()), 0
    if len(text) > contents.MAX_PACKED_BYTES or total + len(text) > contents.MAX_BYTES - _CHUNK:
        raise InputError(
            "This project is too large for one file. Unpin some runs, or Reset, and save again."
        )
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(contents.INDEX, text, zipfile.ZIP_DEFLATED, compresslevel=1)
        for name, arrays in packer.pools.items():
            is_small = sizes[name] <= _COMPRESSED_UP_TO
            archive.compression = zipfile.ZIP_DEFLATED if is_small else zipfile.ZIP_STORED
            with archive.open(contents.pool_member(name), "w", force_zip64=not is_small) as member:
                for array in arrays:
                    flat = array.ravel()
                    for first in range(0, len(flat), _CHUNK):
                        part = flat[first : first + _CHUNK].astype(contents.POOLS[name], copy=False)
                        if written // _CHUNK != (written := written + part.nbytes) // _CHUNK:
                            progress(written / total)
                        member.write(part.data)
        progress(1.0)


class _Packer:
    """Turns objects into the trees of `schema`, and gathers their arrays."""

    def __init__(self) -> None:
        self.pools: dict[str, list[np.ndarray[Any, Any]]] = {name: [] for name in contents.POOLS}
        self.lengths = dict.fromkeys(contents.POOLS, 0)
        self._lists: dict[str, list[Any]] = {
            name: [] for name in ("features", "datasets", "patches", "models", "states")
        }
        self._seen: dict[int, Any] = {}  # by the id of an object that the project keeps alive

    def project(self, project: Project) -> Tree:
        return {
            "format": "sketchfit-project",
            "format_version": contents.FORMAT_VERSION,
            "lesson": project.lesson,
            "data": self._listed("datasets", project.data, self._dataset),
            "model": self._listed("models", project.model, _model),
            "recipe": project.recipe and project.recipe.values(),
            "views": project.views,
            "speed": "max" if project.speed == math.inf else project.speed,
            "run": project.run and self._run(project.run),
            "pins": [{"name": name, "run": self._run(run)} for name, run in project.pins],
            **self._lists,
        }

    def _listed(self, shelf: str, item: Item, tree: Callable[[Item], Any]) -> Any:
        if id(item) not in self._seen:
            self._lists[shelf].append(tree(item))
            self._seen[id(item)] = len(self._lists[shelf]) - 1
        return self._seen[id(item)]

    def _array(self, array: np.ndarray[Any, Any]) -> Any:
        if id(array) not in self._seen:
            name = "int64" if array.dtype.kind == "i" else array.dtype.name
            self._seen[id(array)] = {
                "type": name,
                "start": self.lengths[name],
                "shape": array.shape,
            }
            self.pools[name].append(array)
            self.lengths[name] += array.size
        return self._seen[id(array)]

    def _dataset(self, data: Dataset) -> Tree:
        # A project is handed to others, so it keeps no paths from this computer.
        return {name: value for name, value in vars(data).items() if name != "sources"} | {
            "features": self._listed("features", data.features, lambda f: list(map(asdict, f))),
            **{name: self._array(getattr(data, name)) for name in contents.ROW_ARRAYS},
            "truth": data.truth
            and {"formula": data.truth.formula, "coefficients": dict(data.truth.coefficients)},
        }

    def _patch(self, patch: Patch) -> Tree:
        return {
            "base": self._listed("datasets", patch.base, self._dataset),
            "dropped": self._array(patch.dropped),
            "rows": self._listed("datasets", patch.rows, self._dataset),
            "spent": patch.spent,
        }

    def _state(self, state: State) -> Tree:
        tree: Tree = {"kind": type(state).__name__, "values": {}, "arrays": {}, "states": {}}
        for name, value in vars(state).items():
            value = value.item() if isinstance(value, np.generic) else value
            if isinstance(value, State):
                tree["states"][name] = self._state(value)
            elif isinstance(value, np.ndarray) or (
                type(value) is float and not math.isfinite(value)
            ):
                tree["arrays"][name] = self._array(np.asarray(value))
            else:
                tree["values"][name] = value
        return tree

    def _run(self, run: Run) -> Tree:
        stretches = [
            {
                "model": self._listed("models", stretch.model, _model),
                "data": self._listed("patches", stretch.data, self._patch),
                "change": stretch.change,
                "last_step": stretch.last_step,
                "checkpoints": [
                    self._listed("states", s, self._state) for s in stretch.checkpoints
                ],
            }
            for stretch in run.timeline.stretches
        ]
        return {
            "stretches": stretches,
            "state": self._listed("states", run.state, self._state),
            "history": self._array(run.history.points),
            "history_stride": run.history.stride,
            "thinnings": run.timeline.thinnings,
            "limit_from": int(run.limit_from),
        }


def _model(model: Model) -> Tree:
    return {"name": model.name, "settings": model.values()}
