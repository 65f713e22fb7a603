"""What a fitted model makes of odd rows, and its independence from the caller's arrays."""

import numpy as np
import pytest

from sketchfit.engine import SVM, InputError, LinearRegression
from sketchfit.engine.data.dataset import Feature
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.models.registry import MODELS
from sketchfit.engine.prediction.predictor import Predictor
from sketchfit.engine.prediction.stages import Affine, Encode, Link, Scale

MOONS = Recipe(shape="moons", count=40).generate()
EVERY_MODEL = [kind(steps=30) for kind in MODELS.values()]
EVERY_MODEL += [LinearRegression(centres=3), SVM(kernel="sigmoid", task="regression")]


@pytest.mark.parametrize("model", EVERY_MODEL)
@pytest.mark.parametrize("container", [np.array, list])
def test_infinity_is_refused_with_its_row_and_a_missing_value_is_filled(model, container):
    fitted = model.fit(MOONS.x, MOONS.y)
    for value in (np.inf, -np.inf):
        with pytest.raises(InputError, match=r"(?i)row 2"):
            fitted.predict(container([[0.0, 0.0], [value, 0.0]]))
    filled, mean = fitted.predict(container([[np.nan, 1.0], [MOONS.x[:, 0].mean(), 1.0]]))
    assert filled == pytest.approx(mean)


def test_a_curve_that_overflows_is_refused_with_its_row():
    fitted = LinearRegression(log_target=True).fit([0, 1, 2], [1, 3, 9])
    with pytest.raises(InputError, match="row 2"):
        fitted.predict([1, 1000])


@pytest.mark.filterwarnings("error")
def test_weights_that_overflow_when_unscaled_give_an_error_and_no_warning():
    features, zero = (Feature("x"),), np.zeros(1)
    scale, layer = Scale(zero, np.array([1e-300])), Affine(np.array([[1e300]]), zero)
    stages = Encode(features, zero), scale, layer, Link("identity")
    with pytest.raises(InputError, match="row 1"):
        Predictor(features, "y", None, stages).predict([1.0])


@pytest.mark.parametrize("model", EVERY_MODEL)
def test_exports_ignore_what_the_caller_later_does_to_their_arrays(model, tmp_path):
    x, y = MOONS.x.copy(), MOONS.y.copy()
    untouched, fitted = model.fit(MOONS.x, MOONS.y), model.fit(x, y)
    assert fitted.problem.data.x.base is x or fitted.problem.data.x is x  # no copy was needed
    x[:], y[:] = np.nan, 7
    for suffix in (".json", ".py", ".onnx", ".csv", ".tex"):
        path = tmp_path / f"model{suffix}"
        untouched.export(path)
        expected = path.read_bytes()
        fitted.export(path)
        assert path.read_bytes() == expected
