"""An example is data, a model and a pace. With some text to read, it is a lesson."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from sketchfit.engine.data.dataset import Dataset, Feature
from sketchfit.engine.data.generators import Recipe, blank
from sketchfit.engine.errors import InputError
from sketchfit.engine.models.overrides import overridden
from sketchfit.engine.models.registry import MODELS, create_model
from sketchfit.engine.training.model import Model
from sketchfit.engine.typedefs import Task

_FOLDER = Path(__file__).parent


@dataclass(frozen=True, eq=False)
class Example:
    name: str
    title: str
    summary: str
    topic: str  # its heading in the gallery
    task: Task
    model_name: str
    settings: Mapping[str, Any]
    speed: float  # steps a second
    # Where the points come from. With none of these there are no points.
    generator: Mapping[str, Any] | None = None
    columns: Mapping[str, list[float]] | None = None  # the last is the target; classes count from 0
    digits: list[int] | None = None
    test_share: float = 0.0
    views: tuple[str, ...] = ()
    race: bool = False
    thumbnail: Literal["fit", "path"] = "fit"  # the model on its points, or the weights' descent
    text: str = field(default="", repr=False)

    @property
    def recipe(self) -> Recipe | None:
        return None if self.generator is None else Recipe(**self.generator)

    @property
    def lesson(self) -> str:
        """A title line, then paragraphs, with a blank line between any two."""
        paragraphs = [" ".join(lines.split()) for lines in self.text.split("\n\n")]
        return "\n\n".join([self.title, *paragraphs]) if self.text else ""

    def dataset(self) -> Dataset:
        if recipe := self.recipe:
            data = recipe.generate()
        elif self.columns:
            *names, target = self.columns
            *x, y = self.columns.values()
            classes = None if self.task == "regression" else tuple(range(int(max(y)) + 1))
            data = Dataset.of(tuple(map(Feature, names)), target, classes, np.transpose(x), y)
        else:
            data = _digits(self.digits) if self.digits else blank(self.task)
        return replace(data.hold_out(self.test_share), name=self.name)

    def model(self, model: str | None = None, **overrides: Any) -> Model:
        """Another `model` keeps only the scaling: the other settings were chosen for this one."""
        settings = self.settings
        if model not in (None, self.model_name):
            settings = {name: settings[name] for name in settings.keys() & {"scale"}}
        kind = type(create_model(model or self.model_name, {}))
        task = overrides.get("task") or self.task
        if task != self.task or task not in kind.tasks():
            able = [name for name, other in MODELS.items() if self.task in other.tasks()]
            raise InputError(
                f"The example {self.name} is for {self.task}. Its models are {', '.join(able)}."
            )
        return overridden(kind, settings, {**overrides, "task": task})


@cache
def examples() -> dict[str, Example]:
    """All of them, in teaching order."""
    entries = tomllib.loads((_FOLDER / "examples.toml").read_text(encoding="utf-8"))
    for entry in entries.values():
        entry["model_name"], entry["views"] = entry.pop("model"), tuple(entry.get("views", ()))
    return {name: Example(name, **entry) for name, entry in entries.items()}


def find_example(name: str) -> Example:
    if name not in examples():
        near = get_close_matches(name, examples(), 1)
        guess = f" Did you mean {near[0]}?" if near else ""
        raise InputError(f"There is no example {name!r}.{guess} `sketchfit examples` lists them.")
    return examples()[name]


def _digits(wanted: list[int]) -> Dataset:
    with np.load(_FOLDER / "digits.npz") as arrays:
        images, labels = arrays["images"], arrays["labels"]
    rows, shape = np.isin(labels, wanted), images.shape[1:]
    pixels = tuple(Feature(f"r{row + 1}c{column + 1}") for row, column in np.ndindex(shape))
    # From 0 for paper to 1 for ink, so that the pixels need no scaling.
    data = Dataset.of(
        pixels, "digit", tuple(wanted), images[rows] / 16, np.searchsorted(wanted, labels[rows])
    )
    return replace(data, image_shape=shape)
