"""From options to data and a model. The window and the other commands all start here."""

import csv
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.data.selection import with_test_rows
from sketchfit.engine.errors import InputError
from sketchfit.engine.examples import find_example
from sketchfit.engine.models.overrides import overridden
from sketchfit.engine.models.registry import MODELS, models_for
from sketchfit.engine.project import EXTENSION
from sketchfit.engine.settings import declarations, flag
from sketchfit.engine.training.model import Model
from sketchfit.engine.typedefs import Progress, Task
from sketchfit.ui.cli.options import declared_by, reading_options, setting_value

if TYPE_CHECKING:
    from sketchfit.engine.data.table import Table

FIRST_EXAMPLE = "blobs"
_READING = [str(option.name) for option in reading_options()]


@dataclass(frozen=True, eq=False)
class Loaded:
    data: Dataset
    model: Model
    speed: float  # steps a second; infinite for flat out
    recipe: Recipe | None = None
    table: "Table | None" = None
    lesson: str = ""
    views: tuple[str, ...] = ()
    race: bool = False


@dataclass(frozen=True)
class Launch:
    """What the window opens with."""

    load: Callable[[Progress], Loaded]  # with a project, the first example: something to show
    file: Path | None = None  # `load` reads this table, so it may be slow or raise InputError
    project: Path | None = None
    play: bool = False
    speed: float | None = None  # if one was asked for


def resolve(
    file: Path | None = None, play: bool = False, speed: float | None = None, **options: Any
) -> Launch:
    """The window's launch. Whatever can be refused without reading a file is refused now."""
    options = {name: value for name, value in options.items() if value is not None}
    project = None
    if file and not file.is_file():
        raise InputError(
            f"There is no file {file}. Check its name; `sketchfit -h` has the commands."
        )
    if file and file.suffix.lower() == EXTENSION:
        _refuse(options, list(options), "a project, which has its own data and settings")
        file, project = None, file
    if not file:
        options.setdefault("example", FIRST_EXAMPLE)
    load = loader(file, options, watching=True)

    def paced(progress: Progress) -> Loaded:
        loaded = load(progress)
        return replace(loaded, speed=speed or loaded.speed)

    return Launch(paced, file, project, play, speed)


def loader(
    file: Path | None,
    options: Mapping[str, Any],
    watching: bool = False,
    varied: Sequence[str] = (),
) -> Callable[[Progress], Loaded]:
    """Check the options, and return the function that does the reading."""
    options = {name: value for name, value in options.items() if value is not None}
    asked = {name: setting_value(name, options[name]) for name in options if name in declared_by()}
    if (file is None) != ("example" in options):
        raise InputError("Give one source of data: a FILE, or --example NAME.")
    if both := [name for name in varied if name in asked]:
        raise InputError(f"{flag(both[0])} is both given and varied. Leave one of them out.")
    if "test" in options and "test_share" in options:
        raise InputError("Give --test or --test-share, not both.")
    if not 0 <= options.get("test_share", 0) < 1:
        raise InputError("--test-share must be at least 0 and below 1, such as 0.2.")
    if file is None:
        loaded = _load_example(options, asked, watching)
        return lambda progress: _held_out(loaded, options, progress)
    _check_settings(options.get("model"), asked, [name for name in varied if name in declared_by()])
    return lambda progress: _held_out(
        _load_file(file, options, asked, watching, progress), options, progress
    )


def refuse_project(file: Path) -> None:
    if file.suffix.lower() == EXTENSION:
        raise InputError(
            f"{file.name} is a project. Open it with `sketchfit {file}`, where its model and "
            "points can be exported."
        )


def read(file: Path, options: Mapping[str, Any], progress: Progress) -> "Table":
    from sketchfit.engine.readers import read_table

    refuse_project(file)
    return read_table(file, progress=progress, **{name: options.get(name) for name in _READING})


def _load_example(options: Mapping[str, Any], asked: dict[str, Any], watching: bool) -> Loaded:
    example = find_example(options["example"])
    for_files = ["target", "features", "missing", *([] if "test" in options else _READING)]
    _refuse(options, for_files, "an example, only to a FILE")
    data, model = example.dataset(), example.model(options.get("model"), **asked)
    if model.name == example.model_name:
        views, race = example.views, example.race
        return Loaded(data, model, example.speed, example.recipe, None, example.lesson, views, race)
    # The lesson's text and views are about its own model.
    if watching:
        base = {"scale": model.scale, **model.watchable}
        model = overridden(type(model), base, {**asked, "task": data.task})
    return Loaded(data, model, model.speed, example.recipe)


def _load_file(
    file: Path,
    options: Mapping[str, Any],
    asked: dict[str, Any],
    watching: bool,
    progress: Progress,
) -> Loaded:
    table, target = read(file, options, progress), options.get("target")
    task: Task | None = asked.get("task")
    if "model" in options:
        kind = MODELS[options["model"]]
        task = overridden(kind, {}, asked).task
    else:
        task = task or table.default_task(target)
        kind = models_for(task)[0]
    features = _names(options["features"], table) if "features" in options else None
    data = table.dataset(target, features, options.get("missing", "auto"), task)
    model = overridden(kind, kind.watchable if watching else {}, {**asked, "task": data.task})
    return Loaded(data, model, model.speed, table=table)


def _held_out(loaded: Loaded, options: Mapping[str, Any], progress: Progress) -> Loaded:
    data = loaded.data
    if "test" in options:
        data = with_test_rows(data.hold_out(0), read(options["test"], options, progress))
    elif "test_share" in options:
        data = data.hold_out(options["test_share"], loaded.model.seed)
    return replace(loaded, data=data)


def _check_settings(model: str | None, asked: dict[str, Any], varied: list[str]) -> None:
    """With no model named, the target will choose one, so one of the two must accept them."""
    tasks: list[Task] = ["regression", "classification"]
    kinds = [MODELS[model]] if model else [models_for(task)[0] for task in tasks]
    for name in [*asked, *varied]:
        if not any(name in declarations(kind) for kind in kinds):
            raise InputError(
                f"{flag(name)} does not apply to {' or '.join(kind.title for kind in kinds)}. "
                f"Leave it out, or use --model {' or '.join(declared_by()[name])}."
            )
    refusals = []
    for kind in sorted(kinds, key=lambda kind: not asked.keys() <= declarations(kind).keys()):
        try:
            overridden(kind, {}, asked)
            return
        except InputError as error:
            refusals.append(error)
    raise refusals[0]


def _names(text: str, table: "Table") -> list[str]:
    """A name that holds a comma is quoted, as in a CSV file, unless it stands alone."""
    if text in table:
        return [text]
    (names,) = csv.reader([" ".join(text.splitlines())], skipinitialspace=True)
    if not any(names):
        raise InputError("--features needs at least one column's name, such as --features A,B.")
    return [name for name in names if name]


def _refuse(options: Mapping[str, Any], names: list[str], subject: str) -> None:
    for name in names:
        if name in options:
            raise InputError(f"{flag(name)} does not apply to {subject}. Leave it out.")
