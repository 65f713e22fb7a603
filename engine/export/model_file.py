"""A whole model as JSON, and back. A file is checked in full before it predicts anything."""

import json
import math
import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from sketchfit.engine.data.dataset import Feature
from sketchfit.engine.errors import InputError
from sketchfit.engine.export import schema
from sketchfit.engine.export.anatomy import stage_name, stage_values
from sketchfit.engine.export.atomic import AnyPath
from sketchfit.engine.export.fitted import Fitted
from sketchfit.engine.export.records import parse, reading, require
from sketchfit.engine.maths.formulas import FUNCTIONS, OPERATORS, Program
from sketchfit.engine.prediction.predictor import Predictor
from sketchfit.engine.prediction.stages import (
    Activate,
    Affine,
    Encode,
    Expand,
    Kernel,
    Link,
    Scale,
    Stage,
)
from sketchfit.engine.typedefs import Floats

FORMAT_VERSION = 1
MAX_BYTES = 512 * 2**20

# The order in which stages may come; every export relies on it.
_ORDER = re.compile(
    r"encode ((scale )?expand scale |scale (kernel |(affine activate )*))affine link"
)


class LoadedModel(Fitted):
    def __init__(self, predictor: Predictor, settings: dict[str, Any], report: dict[str, Any]):
        self.predictor, self.settings, self.report = predictor, settings, report

    def __repr__(self) -> str:
        return f"<{self.report.get('model', 'a')} model of {self.predictor.target}, from a file>"


def model_json(fitted: Fitted) -> str:
    predictor, report = fitted.predictor, dict(fitted.report)
    tree = {
        "format": "sketchfit-model",
        "format_version": FORMAT_VERSION,
        "features": [asdict(feature) for feature in predictor.features],
        "target": predictor.target,
        "classes": predictor.classes,
        "precision": predictor.precision,
        "stages": [{"stage": stage_name(s), **stage_values(s)} for s in predictor.stages],
        "settings": fitted.settings,
        "metrics": report.pop("metrics"),
        "report": report,
    }
    text = _indented(tree) + "\n"
    if len(text) > MAX_BYTES:
        raise InputError(
            f"As JSON this model would pass the limit of {MAX_BYTES // 2**20} MB. "
            "Export it as .onnx or .npz."
        )
    return text


def _indented(value: Any, margin: str = "\n") -> str:
    """Indented JSON in which each list of plain values keeps to one line."""
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    inner = margin + "  "
    if isinstance(value, dict) and value:
        entries = (
            f"{_indented(str(key))}: {_indented(item, inner)}" for key, item in value.items()
        )
        return "{" + inner + f",{inner}".join(entries) + margin + "}"
    if isinstance(value, list | tuple) and value and isinstance(value[0], list | tuple | dict):
        items = (_indented(item, inner) for item in value)
        return "[" + inner + f",{inner}".join(items) + margin + "]"
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def load_model(path: AnyPath) -> Fitted:
    """The model in a `.json` export."""
    with reading(Path(path), "model", MAX_BYTES):
        return model_from_json(Path(path).read_bytes())


def model_from_json(text: bytes) -> Fitted:
    file = parse(text, schema.ModelFile, "model", FORMAT_VERSION)
    features = tuple(record.feature() for record in file.features)
    require(_ORDER.fullmatch(" ".join(s.stage for s in file.stages)), "its stages are out of order")
    stages, width = [], len(features)
    for record in file.stages:
        stage, width = _stage(record, width, features)
        stages.append(stage)
    classes = None if file.classes is None else tuple(file.classes)
    predictor = Predictor(features, file.target, classes, tuple(stages), file.precision)
    _check_link(predictor, width)
    report = file.report | {"metrics": file.metrics}
    _check_report(report, predictor, width)
    require(_is_finite([report, file.settings]), "a number in it is too large")
    return LoadedModel(predictor, file.settings, report)


def _stage(
    record: schema.StageRecord, width: int, features: tuple[Feature, ...]
) -> tuple[Stage, int]:
    """A stage that takes `width` columns, and the number that it gives."""
    match record:
        case schema.EncodeRecord():
            fills = _vector(record.fills, width)
            for fill, feature in zip(record.fills, features, strict=True):
                known = fill.is_integer() and 0 <= fill < len(feature.levels)
                require(known or not feature.levels, "a category is filled with no known level")
            width = sum(len(f.levels) - 1 if f.levels else 1 for f in features)
            require(width, "no feature has anything to predict from")
            return Encode(features, fills), width
        case schema.ExpandRecord():
            programs = tuple(_program(tuple(tokens), width) for tokens in record.programs)
            return Expand(programs), len(programs)
        case schema.ScaleRecord():
            require(all(record.divisor), "a scaling divides by zero")
            return Scale(_vector(record.shift, width), _vector(record.divisor, width)), width
        case schema.KernelRecord():
            vectors = _matrix(record.vectors, width)
            kernel = Kernel(record.name, vectors, record.gamma, record.coef0, record.degree)
            return kernel, len(vectors)
        case schema.AffineRecord():
            weights = _matrix(record.weights, width)
            return Affine(weights, _vector(record.bias, len(weights))), len(weights)
        case schema.ActivateRecord():
            return Activate(record.name), width
        case schema.LinkRecord():
            return Link(record.name), width


def _vector(numbers: list[float], length: int) -> Floats:
    require(len(numbers) == length, "its stages do not fit together")
    return np.array(numbers, float)


def _matrix(rows: list[list[float]], width: int) -> Floats:
    require(all(len(row) == width for row in rows), "its stages do not fit together")
    return np.array(rows, float).reshape(len(rows), width)


def _program(program: Program, width: int) -> Program:
    depth = 0
    for token in program:
        if token in OPERATORS.values():
            depth -= 1
        elif token not in (*FUNCTIONS, "neg"):
            depth += 1
            if isinstance(token, str):
                known = re.fullmatch(r"\$[0-9]{1,9}", token) and int(token[1:]) < width
                require(known, "a term uses an unknown column or operation")
        require(depth > 0, "a term is incomplete")
    require(depth == 1, "a term is incomplete")
    return program


def _check_link(predictor: Predictor, scores: int) -> None:
    count = len(predictor.classes or ())
    fits = {
        "sigmoid": count == 2 and scores == 1,
        "softmax": count == scores > 1,
        "vote": scores == math.comb(count, 2),
    }.get(predictor.link.name, predictor.classes is None and scores == 1)
    require(fits, "its classes do not match its outputs")


def _check_report(report: dict[str, Any], predictor: Predictor, scores: int) -> None:
    """The parameter table and the equation read a basis model's coefficients from the report."""
    if "terms" not in report and not any(isinstance(s, Expand) for s in predictor.stages):
        return
    terms, scale = report.get("terms"), [s for s in predictor.stages if isinstance(s, Scale)][-1]
    require(
        isinstance(terms, list)
        and all(isinstance(term, str) for term in terms)
        and len(terms) - len(scale.shift) in (0, 1),
        "its terms do not match its stages",
    )
    assert isinstance(terms, list)
    count = scores - (predictor.link.name == "softmax")
    for rows in (report.get("coefficients"), report.get("std_errors", report.get("coefficients"))):
        require(
            isinstance(rows, list)
            and len(rows) == count
            and all(isinstance(row, list) and len(row) == len(terms) for row in rows)
            and all(isinstance(value, float | int | None) for row in rows for value in row),
            "its coefficients do not match its terms",
        )


def _is_finite(tree: Any) -> bool:
    if isinstance(tree, dict | list):
        return all(map(_is_finite, tree.values() if isinstance(tree, dict) else tree))
    return not isinstance(tree, float | int) or abs(tree) <= sys.float_info.max
