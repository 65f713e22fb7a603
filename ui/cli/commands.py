"""The commands, and the exit statuses: 0 done, 1 diverged, 2 bad input or usage."""

import errno
import math
import os
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import click

from sketchfit.engine.data.selection import new_rows_notes
from sketchfit.engine.errors import InputError
from sketchfit.engine.examples import examples
from sketchfit.engine.experiments.sweep import Sweep, train_watched
from sketchfit.engine.experiments.sweep_axes import axis_for
from sketchfit.engine.export.atomic import write_file
from sketchfit.engine.export.fitted import Fitted
from sketchfit.engine.export.formats import FORMATS, check_outputs, format_of
from sketchfit.ui.cli import console, launch, summary
from sketchfit.ui.cli.options import (
    PATH,
    Command,
    data_options,
    model_options,
    reading_options,
    with_options,
)

DIVERGED, BAD_INPUT, PIPE_CLOSED = 1, 2, 141
_HELP = ["--help", "-h"]
_FILE = click.argument("file", type=PATH, required=False)
_JSON = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and no more.")
_TRAINING_OPTIONS = with_options(data_options, reading_options, model_options)


class Commands(click.Group):
    command_class = Command

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Whatever does not start with a command is for the window."""
        if args and args[0] in (*self.commands, *_HELP, "--version"):
            return super().parse_args(ctx, args)
        is_word = args and args[0].isalpha()
        near = get_close_matches(args[0], self.commands, 1, 0.75) if is_word else []
        if near and not Path(args[0]).exists():
            raise InputError(f"There is no command or file {args[0]}. Did you mean {near[0]}?")
        return super().parse_args(ctx, ["open", *args])


@click.group("sketchfit", cls=Commands, context_settings={"help_option_names": _HELP})
@click.version_option(package_name="sketchfit", message="Sketchfit %(version)s")
def cli() -> None:
    """Draw or open data, watch a model learn it, and export the result.

    With no command, this opens the window. `sketchfit COMMAND --help` lists a command's options.

    \b
    Examples:
      sketchfit
      sketchfit --example spiral --play
      sketchfit penguins.csv --target species
      sketchfit train houses.csv --target price --out model.json
      sketchfit predict model.json new-houses.csv
      sketchfit sweep --example moons --model svm --vary C=0.1,1,10
    """


@_TRAINING_OPTIONS
@cli.command("open")
@_FILE
@click.option("--play", is_flag=True, help="Start training at once.")
@click.option("--speed", metavar="X|max", help="Steps a second.")
def open_window(file: Path | None, play: bool, speed: str | None, **options: Any) -> int:
    """Open the window. The word `open` may be left out.

    FILE is a table or a .sketchfit project.

    \b
    Examples:
      sketchfit --example square-wave --harmonics 25 --play
      sketchfit penguins.csv --target species --model svm
    """
    chosen = launch.resolve(file, play, None if speed is None else _speed(speed), **options)
    from sketchfit.ui.app import run

    return run(chosen)


@_TRAINING_OPTIONS
@cli.command()
@_FILE
@click.option(
    "--out",
    "outputs",
    type=PATH,
    multiple=True,
    metavar="FILE",
    help=f"Export the model as {', '.join(FORMATS)}. May be repeated.",
)
@_JSON
def train(file: Path | None, outputs: tuple[Path, ...], as_json: bool, **options: Any) -> int:
    """Train a model with no window.

    The exit status is 0 when done, 1 if training diverged, and 2 for bad input.

    \b
    Examples:
      sketchfit train houses.csv --target price --test-share 0.2
      sketchfit train --example moons --model svm --C 10 --out model.py
      sketchfit train points.csv --degree 3 --solver gd --rate 0.1 --json
    """
    load = launch.loader(file, options)
    check_outputs(outputs, [path for path in (file, options["test"]) if path])
    with console.progress_bar("Reading") as progress:
        loaded = load(progress)
    with console.progress_bar("Training") as progress:
        fitted = train_watched(loaded.model, loaded.data, progress)
    diverged = fitted.status == "diverged"
    # Files come first, so that a reader who closes the pipe early loses nothing.
    written = [] if diverged else _export(fitted, outputs)
    if as_json:
        console.say_json(fitted.report)
    else:
        closing = summary.finding_lines(fitted) + [f"Wrote {path}" for path in written]
        console.say(*summary.training_summary(fitted), *(["", *closing] if closing else []))
    if diverged:
        console.say(f"Training diverged{', so nothing was exported' * bool(outputs)}.", error=True)
    return DIVERGED if diverged else 0


@with_options(reading_options)
@cli.command()
@click.argument("model", type=PATH, metavar="MODEL.json")
@click.argument("file", type=PATH)
@click.option("--probabilities", is_flag=True, help="Add a column for each class.")
def predict(model: Path, file: Path, probabilities: bool, **options: Any) -> None:
    """Print a model's prediction for each row of a file, as CSV.

    \b
    Example:
      sketchfit predict model.json new.csv --probabilities > predictions.csv
    """
    from sketchfit.engine.export.model_file import load_model
    from sketchfit.engine.export.predictions import predictions_csv

    launch.refuse_project(model)
    predictor = load_model(model).predictor
    with console.progress_bar("Reading") as progress:
        table = launch.read(file, options, progress)
    x = table.inputs(predictor.features)
    console.say_csv(predictions_csv(predictor, x, probabilities))
    for note in new_rows_notes(table, x):
        console.say(note, error=True)


@_TRAINING_OPTIONS
@cli.command()
@_FILE
@click.option(
    "--vary",
    multiple=True,
    required=True,
    metavar="NAME[=A,B,C]",
    help="A setting and its values, by default its usual range. Give it twice for a grid. "
    "`points` is the number of training rows, which gives a learning curve.",
)
@click.option("--folds", default=5, show_default=True, metavar="N", help="Parts to split into.")
@_JSON
def sweep(
    file: Path | None, vary: tuple[str, ...], folds: int, as_json: bool, **options: Any
) -> int:
    """Compare settings by cross-validation.

    Held-out rows play no part. The exit status is 1 if every setting diverged.

    \b
    Examples:
      sketchfit sweep cells.csv --model svm --vary C=0.1,1,10 --vary gamma
      sketchfit sweep --example moons --model network --vary layers=2,8,8x8
      sketchfit sweep points.csv --vary degree=1..9 --folds 10
      sketchfit sweep points.csv --degree 3 --vary points
    """
    varied = [text.partition("=")[::2] for text in vary]
    varied = [(name.strip().lstrip("-").replace("-", "_"), values) for name, values in varied]
    load = launch.loader(file, options, varied=[name for name, _ in varied])
    with console.progress_bar("Reading") as progress:
        loaded = load(progress)
    model, data = loaded.model, loaded.data
    result = Sweep(model, data, [axis_for(model, data, folds, *each) for each in varied], folds)
    with console.progress_bar("Sweeping") as progress:
        result.run(progress)
    if as_json:
        console.say_json(result.report)
    else:
        console.say(*summary.sweep_summary(result))
    return 0 if result.best else DIVERGED


@with_options(reading_options)
@cli.command()
@click.argument("file", type=PATH)
@_JSON
def inspect(file: Path, as_json: bool, **options: Any) -> None:
    """Show how a file is read.

    \b
    Example:
      sketchfit inspect results.xlsx --sheet 2
    """
    with console.progress_bar("Reading") as progress:
        table = launch.read(file, options, progress)
    if as_json:
        console.say_json(table.summary())
    else:
        console.say(*summary.table_summary(table.name, table.summary()))


@cli.command("examples")
def list_examples() -> None:
    """List the examples and lessons."""
    rows = [[each.name, each.model_name, each.summary] for each in examples().values()]
    console.say(*console.aligned(rows, left=3, indent=""))


def _export(fitted: Fitted, outputs: Sequence[Path]) -> Sequence[Path]:
    """Every file is made before any is written, so one that is refused changes none."""
    for path, content in [(path, format_of(path).render(fitted)) for path in outputs]:
        write_file(path, content)
    return outputs


def _speed(text: str) -> float:
    try:
        speed = math.inf if text == "max" else float(text)
    except ValueError:
        speed = math.nan
    if not speed > 0:
        raise InputError(f"--speed is a number of steps a second above 0, or max, not {text!r}.")
    return speed


def run_command(arguments: Sequence[str]) -> int:
    console.prepare_streams()
    try:
        status = _run(arguments)
        if sys.stdout:
            sys.stdout.flush()
    except OSError as error:
        # Python flushes again as it exits, so what is left must have somewhere to go.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        closed = error.errno in (errno.EPIPE, errno.EINVAL)  # the second is Windows's word for it
        return PIPE_CLOSED if closed else _refuse(f"{error}. Correct that and try again.")
    return status


def _run(arguments: Sequence[str]) -> int:
    try:
        with cli.make_context("sketchfit", list(arguments)) as context:
            return int(cli.invoke(context) or 0)
    except click.exceptions.Exit as ending:
        return ending.exit_code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "sketchfit"
        return _refuse(f"{error.format_message()} See `{command} --help`.")
    except InputError as error:
        return _refuse(str(error))
    except MemoryError:
        return _refuse("There is not enough memory. Use fewer rows or a smaller model.")


def _refuse(message: str) -> int:
    console.say(*f"Error: {message}".split("\n"), error=True)
    return BAD_INPUT
