"""Exports and projects, of a small model and of large ones."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Row, duration, timed
from benchmarks.linear import table
from sketchfit.engine import SVM, LogisticRegression, NeuralNetwork, load_model
from sketchfit.engine.export.formats import FORMATS
from sketchfit.engine.project import Project, load_project, save_project
from sketchfit.engine.training.model import Model

_CASES: dict[str, tuple[Model, int, int]] = {
    "logistic, 500 × 10": (LogisticRegression(), 500, 10),
    "logistic, 1,000,000 × 10": (LogisticRegression(), 1_000_000, 10),
    "SVM, 10,000 × 50": (SVM(), 10_000, 50),
    "8 × 256 network, 2,000 × 50": (NeuralNetwork(layers=(256,) * 8, steps=20), 2000, 50),
}


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        for work, (model, count, columns) in _CASES.items():
            x, y = table(count, columns)
            run = model.start(x, y > 0).advance()
            fitted, times = run.now(), {}
            for extension in FORMATS:
                times[extension], _ = timed(partial(fitted.export, folder / f"model{extension}"))
            times["load_model"], _ = timed(partial(load_model, folder / "model.json"))
            each = "; ".join(f"{what} {duration(seconds)}" for what, seconds in times.items())
            yield Row(f"slowest export: {work}", max(times.values()), accuracy=each)

            project, path = Project(run.data, model, run=run), folder / "kept.sketchfit"
            saving, _ = timed(partial(save_project, project, path))
            opening, _ = timed(partial(load_project, path))
            note = f"opening {duration(opening)}; {path.stat().st_size / 1e6:.2g} MB"
            yield Row(f"saving a project: {work}", saving, accuracy=note)
