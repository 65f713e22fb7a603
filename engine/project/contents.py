"""What a project holds, and how its zip file is laid out."""

from dataclasses import dataclass

import numpy as np

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.training.model import Model
from sketchfit.engine.training.run import Run

EXTENSION = ".sketchfit"
FORMAT_VERSION = 1

INDEX = "project.json"
# All arrays of one type lie end to end in one member, as bare little-endian numbers.
POOLS: dict[str, np.dtype[np.generic]] = {
    name: np.dtype(name).newbyteorder("<") for name in ("float64", "float32", "int64", "bool")
}

ROW_ARRAYS = {"x": "float64", "y": "float64", "held_out": "bool", "ids": "int64"}

MAX_BYTES = 4 * 2**30
# Of the index, and of any compressed member, so that a small file cannot swell to fill the memory.
MAX_PACKED_BYTES = 256 * 2**20


def pool_member(name: str) -> str:
    return f"arrays/{name}.bin"


@dataclass(frozen=True, eq=False)
class Project:
    data: Dataset  # with its hold-out
    model: Model
    recipe: Recipe | None = None
    lesson: str = ""
    views: tuple[str, ...] = ()
    speed: float | None = None  # steps a second; None is the model's own
    run: Run | None = None
    pins: tuple[tuple[str, Run], ...] = ()
