"""With default settings the models are good on ordinary data, and healthy runs have no findings."""

from typing import get_args

import numpy as np
import pytest
from reference import reference_file
from sklearn import datasets
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from sketchfit.engine import LogisticRegression, NeuralNetwork, RBFNetwork, read_table
from sketchfit.engine.data.arrays import dataset_from
from sketchfit.engine.data.generators import Curve, Pattern, Recipe
from sketchfit.engine.models.registry import models_for, watchable

TABLES = {
    "wild/auto-mpg.data": "c1",
    "wild/Advertising.csv": None,
    "esl/saheart.csv": "chd",
    "esl/prostate.csv": "lpsa",
    "course/ex2data1.txt": None,
}


def codes(snapshot):
    return [finding.code for finding in snapshot.findings]


def table(name):
    if name in TABLES:
        return read_table(reference_file(name)).dataset(TABLES[name])
    return dataset_from(*getattr(datasets, f"load_{name}")(return_X_y=True), None)


@pytest.mark.parametrize("kind", [NeuralNetwork, RBFNetwork])
@pytest.mark.parametrize("shape", ["moons", "circles", "xor"])
def test_the_toy_shapes(shape, kind):
    for seed in range(3):
        fitted = kind(seed=seed).fit(Recipe(shape=shape, seed=seed).generate().hold_out(0.25))
        assert min(fitted.headline) >= 0.95


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "diabetes", *TABLES])
def test_held_out_scores_are_near_those_of_scikit_learn_s_svm(name):
    whole, scores = table(name), []
    for seed in range(2):
        data = whole.hold_out(0.3, seed)
        test, is_number = data.held_out, data.classes is None
        y = (data.y - data.y.mean()) / data.y.std() if is_number else data.y
        referee = make_pipeline(StandardScaler(), SVR() if is_number else SVC())
        fits = [kind().fit(data) for kind in (NeuralNetwork, RBFNetwork)]
        scores.append(
            [fitted.metrics["test"]["r2" if is_number else "accuracy"] for fitted in fits]
        )
        scores[-1].append(referee.fit(data.x[~test], y[~test]).score(data.x[test], y[test]))
    network, rbf, referee = np.mean(scores, axis=0)
    assert network > referee - 0.03 and rbf > referee - 0.05


@pytest.mark.parametrize("rows", [600, 1500])
def test_the_automatic_penalty_does_not_flatten_a_target_with_no_linear_part(rows):
    data = dataset_from(*datasets.make_hastie_10_2(rows, random_state=0), None).hold_out(0.3)
    assert NeuralNetwork().fit(data).headline[1] > 0.8


def test_penguins():
    data = read_table(reference_file("wild/penguins.csv")).dataset("species").hold_out(0.3)
    for kind in (LogisticRegression, NeuralNetwork, RBFNetwork):
        assert kind().fit(data).headline[1] >= 0.97


@pytest.mark.parametrize("name", [*get_args(Pattern), *get_args(Curve), *TABLES])
def test_healthy_runs_have_no_findings(name):
    data = (table(name) if name in TABLES else Recipe(shape=name).generate()).hold_out(0.2)
    for kind in models_for(data.task):
        run = watchable(kind, data.task).start(data)
        snapshots = [kind().fit(data), *(run.advance(steps).now() for steps in (1, 9, 120))]
        for snapshot in snapshots:
            separable = kind is LogisticRegression and snapshot.headline[0] == 1
            assert codes(snapshot) == ["separable"] * separable, snapshot


@pytest.mark.parametrize("shape", ["moons", "xor", "sine", "outliers"])
@pytest.mark.parametrize(
    "model",
    [
        NeuralNetwork(layers=(4, 2), solver="gd", rate=0.03, batch=10),
        NeuralNetwork(layers=(8, 8), rate=0.03),
        NeuralNetwork(layers=(8, 8), activation="relu"),
        RBFNetwork(solver="adam", rate=0.1),
        RBFNetwork(rate=0.01, batch=1),
    ],
)
def test_sensible_typed_rates_raise_no_alarm(model, shape):
    run = model.start(Recipe(shape=shape).generate())
    assert [codes(run.advance(steps).now()) for steps in (1, 9, 110, 200)] == [[]] * 4
