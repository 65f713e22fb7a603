"""Writes the files beside it, which every later release must open.

Once version 1 is released they are never made again: a new format gets a new folder.
"""

import json
from pathlib import Path

import numpy as np

from sketchfit.engine import SVM, LinearRegression, LogisticRegression, NeuralNetwork, RBFNetwork
from sketchfit.engine.data.dataset import Dataset, Feature
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.project import Project, save_project
from sketchfit.engine.readers.points import points_csv

HERE = Path(__file__).parent

random = np.random.default_rng(0)
x = np.column_stack([random.uniform(0, 4, 30), np.arange(30) % 3, random.integers(19e3, 2e4, 30)])
features = Feature("size"), Feature("colour", "category", ("b", "g", "r")), Feature("day", "date")
values = Dataset.of(features, "y", None, x, np.sin(x[:, 0]) + x[:, 1]).hold_out(0.2)
labels = Dataset.of(features, "kind", ("a", "b", "c"), x, np.arange(30) // 10).hold_out(0.2)

# Between them these have every kind of stage, and every kind of solver state.
runs = {
    "polynomial": LinearRegression(basis="polynomial", degree=2).start(values),
    "logistic": LogisticRegression(solver="newton", l2=0.1).start(labels),
    "lbfgs": LogisticRegression(solver="lbfgs", l2=0.1).start(labels),
    "svm": SVM().start(labels),
    "rbf": RBFNetwork(centres=3, solver="adam").start(values),
    "network": NeuralNetwork(layers=(3,), early_stopping=True).start(labels),
}
expected = {}
for name, run in runs.items():
    run.advance(3).change(data=run.data.remove(np.arange(1)))
    fitted = run.advance(5).now()
    fitted.export(HERE / f"{name}.json")
    expected[name] = {"step": run.step, "scores": fitted.predictor.scores(x[:4]).tolist()}

*pins, (_, run) = runs.items()
project = Project(
    run.data, run.model, Recipe(), "A lesson\nIn é.", ("network",), 12.0, run, tuple(pins)
)
save_project(project, HERE / "project.sketchfit")
(HERE / "expected.json").write_text(json.dumps({"x": x[:4].tolist(), "runs": expected}) + "\n")

points = Dataset.of(features, "kind", ("NA", "=1+1", "unused"), x[:3], [0, 1, 0]).add(x[3], 1, True)
(HERE / "points.csv").write_bytes(points_csv(points).encode())
