"""Datasets made from a recipe: a shape, a count, some noise and a seed."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np

from sketchfit.engine.data.dataset import CLASS_NAMES, Dataset, Feature, Truth
from sketchfit.engine.errors import InputError
from sketchfit.engine.maths import formulas
from sketchfit.engine.maths.bases import wave_name
from sketchfit.engine.settings import Setting, Settings
from sketchfit.engine.typedefs import Floats, Ints, Task

Pattern = Literal["blobs", "ovals", "moons", "circles", "xor", "spirals", "checkerboard"]
Curve = Literal[
    "line", "polynomial", "exponential", "sine", "square", "sawtooth", "outliers", "surface"
]

_PLANE = (Feature("x1"), Feature("x2"))
_RADIUS = 4.5  # patterns fill about ±this


class Recipe(Settings):
    title = "a generator"

    shape: Annotated[
        Literal[Pattern, Curve, "formula"], Setting("Shape", "What to generate.", live=False)
    ] = "blobs"
    count: Annotated[
        int,
        Setting("Points", "How many points.", low=2, high=2_000_000, slider=(10, 5000), log=True),
    ] = 200
    noise: Annotated[
        float,
        Setting(
            "Noise",
            "Random scatter, as a share of the shape's own size.",
            low=0,
            high=10,
            slider=(0, 0.5),
        ),
    ] = 0.1
    classes: Annotated[
        int,
        Setting(
            "Classes",
            "How many classes.",
            low=2,
            high=len(CLASS_NAMES),
            slider=(2, len(CLASS_NAMES)),
            when={"shape": ("blobs", "ovals", "moons", "circles", "spirals", "checkerboard")},
        ),
    ] = 2
    formula: Annotated[
        str,
        Setting(
            "Formula",
            "y as a formula of x, or of x1 and x2, each from -3 to 3.",
            when={"shape": ("formula",)},
        ),
    ] = "x*sin(2*x)"
    seed: Annotated[
        int, Setting("Seed", "Another seed draws other points.", low=0, high=2**31 - 1)
    ] = 0

    @property
    def task(self) -> Task:
        return "classification" if self.shape in _PATTERNS else "regression"

    def generate(self) -> Dataset:
        random = np.random.default_rng(self.seed)
        data = self._pattern(random) if self.shape in _PATTERNS else self._curve(random)
        return replace(data, name=self.shape)

    def _pattern(self, random: np.random.Generator) -> Dataset:
        classes = self.classes if self.applies("classes") else 2
        labels = np.arange(self.count) % classes
        x = _PATTERNS[self.shape](labels, classes, random)
        x += random.normal(0, self.noise * _RADIUS / 2, x.shape)
        return Dataset.of(_PLANE, "class", CLASS_NAMES[:classes], x, labels)

    def _curve(self, random: np.random.Generator) -> Dataset:
        features, (low, high), truth = (
            _typed_curve(self.formula) if self.shape == "formula" else _CURVES[self.shape]
        )
        if len(features) == 2:
            x = random.uniform(low, high, (self.count, 2))
        else:
            # One point in each equal slice leaves no gaps; exact middles make waves orthogonal.
            even = self.shape in ("square", "sawtooth")
            places = np.arange(self.count) + (0.5 if even else random.random(self.count))
            x = (low + (high - low) * places / self.count)[:, None]
        clean = truth.values(features, x)
        defined = np.abs(clean) < 1e30
        if defined.sum() < 2:
            raise InputError(f"{self.formula} has no value from -3 to 3. Try another formula.")
        x, clean = x[defined], clean[defined]
        scatter = random.normal(0, self.noise, len(x))
        if self.shape == "exponential":
            y = clean * np.exp(scatter)
        else:
            y = clean + scatter * (np.ptp(clean) / 2 or 1)
        if self.shape == "outliers":
            y[::-3][: max(1, len(y) // 15)] -= 1.5 * np.ptp(clean)
        return replace(Dataset.of(features, "y", None, x, y), truth=truth)


def blank(task: Task) -> Dataset:
    """An empty canvas."""
    if task == "regression":
        return replace(Dataset.of((Feature("x"),), "y", None, [], []), name="blank")
    return replace(Dataset.of(_PLANE, "class", CLASS_NAMES[:3], [], []), name="blank")


def _polar(radius: Floats | float, angle: Floats) -> Floats:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _blobs(labels: Ints, classes: int, random: np.random.Generator) -> Floats:
    centres = _polar(0.55 * _RADIUS, 2 * np.pi * labels / classes + (np.pi / 2 + 0.6))
    return centres + random.normal(0, 1.8 / max(classes, 2.5), centres.shape)


def _ovals(labels: Ints, classes: int, random: np.random.Generator) -> Floats:
    """Slanted blobs. A first guess from their centres alone is poor, so the boundary must turn."""
    x = _blobs(labels, classes, random)
    x += random.normal(0, 2.25 / max(classes, 3), x.shape)
    x @= [[1.0, 0.56], [0.36, 0.68]]
    return x


def _moons(labels: Ints, classes: int, random: np.random.Generator) -> Floats:
    side = 1 - 2 * (labels % 2)
    x = _polar(1, np.pi * random.random(len(labels)))
    x[:, 0] += (labels - (classes - 1) / 2) * (1 if classes == 2 else 1.2)
    x[:, 1] = side * (x[:, 1] - 0.25)
    return x * [_RADIUS / (0.5 + classes * 0.55), 0.85 * _RADIUS]


def _circles(labels: Ints, classes: int, random: np.random.Generator) -> Floats:
    radius = 0.9 * _RADIUS * (labels + 0.7) / (classes - 0.3)
    return _polar(radius, 2 * np.pi * random.random(len(labels)))


def _xor(labels: Ints, classes: int, random: np.random.Generator) -> Floats:
    side = random.choice([-1, 1], len(labels))
    sizes = random.uniform(0.1 * _RADIUS, 0.9 * _RADIUS, (len(labels), 2))
    sizes *= np.column_stack([side, side * (1 - 2 * labels)])
    return sizes


def _spirals(labels: Ints, classes: int, random: np.random.Generator) -> Floats:
    along = (0.02 + 0.98 * (np.arange(len(labels)) + 0.5) / len(labels)) ** 0.7
    return _polar(_RADIUS * along, 2 * np.pi * (3 * along + labels) / classes)


def _checkerboard(labels: Ints, classes: int, random: np.random.Generator) -> Floats:
    side = classes * math.ceil(4 / classes)
    row = random.integers(side, size=len(labels))
    column = (labels - row) % classes + classes * random.integers(side // classes, size=len(row))
    cells = np.column_stack([column, row]) + random.uniform(0.05, 0.95, (len(labels), 2))
    x: Floats = (2 * cells / side - 1) * _RADIUS
    return x


_PATTERNS: dict[str, Callable[[Ints, int, np.random.Generator], Floats]] = {
    "blobs": _blobs,
    "ovals": _ovals,
    "moons": _moons,
    "circles": _circles,
    "xor": _xor,
    "spirals": _spirals,
    "checkerboard": _checkerboard,
}

_Curve = tuple[tuple[Feature, ...], tuple[float, float], Truth]
_X = (Feature("x"),)


def _series(coefficient: Callable[[int], float]) -> dict[str, float]:
    """A sine series of period 2, by the names that a wave basis gives its terms."""
    sines = {wave_name("sin", k, "x", 2): coefficient(k) for k in range(1, 201)}
    return {"1": 0.0, **sines, **{wave_name("cos", k, "x", 2): 0.0 for k in range(1, 201)}}


_LINE: _Curve = _X, (0, 10), Truth("3 + 2*x", {"1": 3, "x": 2})
_CURVES: dict[str, _Curve] = {
    "line": _LINE,
    "outliers": _LINE,
    "polynomial": (
        _X,
        (-3, 3),
        Truth("1 - 2*x + 0.5*x^2 + 0.4*x^3", {"1": 1, "x": -2, "x^2": 0.5, "x^3": 0.4}),
    ),
    "exponential": (_X, (0, 7), Truth("3*exp(0.5*x)")),
    "sine": (_X, (-1, 1), Truth("sin(pi*x)", _series(lambda k: float(k == 1)))),
    "square": (_X, (-2, 2), Truth("sign(sin(pi*x))", _series(lambda k: k % 2 * 4 / (math.pi * k)))),
    "sawtooth": (
        _X,
        (-2, 2),
        Truth("x - 2*floor((x + 1)/2)", _series(lambda k: (-1) ** (k + 1) * 2 / (math.pi * k))),
    ),
    "surface": (_PLANE, (-3, 3), Truth("sin(x1)*cos(x2) + 0.2*x1")),
}


def _typed_curve(text: str) -> _Curve:
    features = _PLANE if "x1" in text or "x2" in text else _X
    if len(formulas.parse(text, [feature.name for feature in features])) > 1:
        raise InputError("Type one formula, with no commas.")
    return features, (-3, 3), Truth(text)
