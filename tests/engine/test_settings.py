"""Whatever is typed as a setting or a formula gives a result or an `InputError`."""

import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sketchfit.engine import LinearRegression, LogisticRegression, NeuralNetwork, RBFNetwork
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.errors import InputError
from sketchfit.engine.maths import formulas
from sketchfit.engine.models.registry import MODELS
from sketchfit.engine.settings import declarations

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=250)
COLUMNS = ["x", "x 2", "größe", "a-b", "sin", "1", "e"]
ROW = np.arange(2.0, 9.0)[None]
PIECES = [
    *COLUMNS,
    *formulas.FUNCTIONS,
    *"()(),+-*/^.²π `'\n_0",
    "**",
    "2",
    "1e999",
    "1j",
    "if",
    "True",
    "_column0",
]
JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=5)
    | st.binary(max_size=2),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=1)
    ),
    max_leaves=4,
)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-x^2", -4),
        ("2^x^3", 256),
        ("x² + x 2", 7),
        ("`a-b` · größe", 20),
        ("sin(sin)", np.sin(6)),
        ("ln(e)/x", np.log(8) / 2),
        ("x^-1 + x^0.5 + x^7", 0.5 + 2**0.5 + 128),
        ("1 + `1`", 8),
    ],
)
def test_formulas_mean_what_they_do_on_paper(text, value):
    ((typed, program),) = formulas.parse(text, COLUMNS)
    assert (typed, formulas.evaluate(program, ROW)[0]) == (text, pytest.approx(value))


@pytest.mark.parametrize(
    ("text", "position"), [("x + y", 5), ("x, open(x)", 4), ("x[0]", 2), ("x.real", 1)]
)
def test_a_bad_formula_is_pointed_at(text, position):
    with pytest.raises(InputError, match=f"character {position}:"):
        formulas.parse(text, COLUMNS)


@SEEDED
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join) | st.text(max_size=9))
def test_any_formula(text):
    with suppress(InputError):
        for _, program in formulas.parse(text, COLUMNS):
            assert formulas.evaluate(program, ROW).shape == (1,)


@pytest.mark.parametrize(
    "text", ["(" * 900 + "x" + ")" * 900, "-" * 1999 + "x", "x" * 2001, "9^9^9^9*x"]
)
def test_formulas_past_the_limits(text):
    with pytest.raises(InputError):
        LinearRegression(formula=text).fit([1, 2, 3], [1, 2, 3])


def test_a_setting_given_alone_implies_what_it_needs():
    assert LinearRegression(degree=2).basis == "polynomial"
    assert LinearRegression(rate=0.1).solver == "gd"
    assert LinearRegression(rate=None, formula="") == LinearRegression()
    assert LinearRegression().changed(l2=1).basis == "none"
    with pytest.raises(InputError, match="--layers does not apply to linear regression"):
        LinearRegression(layers=3)


@SEEDED
@given(
    st.sampled_from([(kind, name) for kind in MODELS.values() for name in declarations(kind)]), JUNK
)
def test_any_value_of_any_setting(setting, value):
    kind, name = setting
    with suppress(InputError):
        model = kind(**{name: value})
        assert kind(**json.loads(json.dumps(model.values(), allow_nan=False))) == model


def allowed(declared):
    """Values that the declaration accepts, and its extremes among them."""
    low, high = declared.setting.low, declared.setting.high
    wholes = st.integers(int(max(low, 0)), int(min(high, 12)))
    extremes = [v for v in (0, 1e-300, 1e-30, 1e-3, 0.5, 30, 1e9, 1e300, high) if low <= v <= high]
    return {
        "choice": lambda: st.sampled_from(declared.choices),
        "switch": st.booleans,
        "whole": lambda: wholes,
        "number": lambda: st.sampled_from(extremes),
        "text": lambda: st.sampled_from(["x1*x2, exp(9*x1)", "1", "0*x1", "log(x1)"]),
        "wholes": lambda: st.lists(wholes, max_size=3),
        "numbers": lambda: st.lists(st.sampled_from(extremes), min_size=3, max_size=3),
    }[declared.kind]()


@pytest.mark.parametrize("kind", [LinearRegression, LogisticRegression, RBFNetwork, NeuralNetwork])
@settings(SEEDED, max_examples=120)
@given(st.data())
def test_any_allowed_settings_train_on_any_scale(kind, draws):
    declared, draw = declarations(kind), draws.draw
    names = draw(st.lists(st.sampled_from(list(declared)), max_size=5, unique=True))
    shape = {"regression": "surface", "classification": "blobs"}[
        draw(st.sampled_from(kind.tasks()))
    ]
    recipe = Recipe(
        shape=shape, count=draw(st.sampled_from([3, 8, 30])), classes=draw(st.integers(2, 3))
    )
    data, sizes = recipe.generate(), st.sampled_from([1, 1, 1, 0, 1e-200, 1e-30, 1e30, 1e99])
    y = data.y if data.classes else data.y * draw(sizes)
    data = data.change(slice(None), data.x * [draw(sizes), draw(sizes)], y)
    with suppress(InputError):
        model = kind(**{"steps": 120} | {name: draw(allowed(declared[name])) for name in names})
        run = model.start(data.hold_out(draw(st.sampled_from([0, 0.3])))).advance(5)
        run.change(data=run.data.add([1, 2], 1))
        report = run.advance().report
        json.dumps(report, allow_nan=False)
        assert report["status"] == "diverged" or report["cost"] is not None
