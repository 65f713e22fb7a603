"""Reads an export back: what it holds, and how far it predicts from the live model."""

import io
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from sketchfit.engine.data.columns import Column
from sketchfit.engine.export.anatomy import Anatomy, stage_values
from sketchfit.engine.export.equation import MOST_CANCELLATION
from sketchfit.engine.export.fitted import Fitted
from sketchfit.engine.export.model_file import model_from_json
from sketchfit.engine.prediction.predictor import Predictor
from sketchfit.engine.prediction.stages import Affine, Expand, Scale, Stage
from sketchfit.engine.typedefs import Floats

Answers = np.ndarray[Any, Any]


@dataclass(frozen=True)
class Difference:
    largest: float  # in the value or a probability; for bare classes, the share that differ
    of: Literal["value", "probability", "class"]
    rows: int


def difference(
    fitted: Fitted, extension: str, content: str | bytes, x: Floats, most_rows: int = 1000
) -> Difference | None:
    """On rows from across a matrix like `Dataset.x`. `content` must be an export made just now.

    None means that there is nothing to run: the file lists the model's own numbers in full.
    """
    predictor = fitted.predictor
    x = x[:: 1 + (len(x) - 1) // most_rows] if len(x) else x
    x = x[np.isfinite(predictor.scores(x)).all(axis=1)]
    if not len(x) or (extension in (".csv", ".tex") and not Anatomy(fitted).has_coefficients):
        return None
    with np.errstate(all="ignore"):
        live, exported = _answers(predictor, x), _RUNNERS[extension](fitted, content, x)
        if predictor.link.name == "vote":
            return Difference(float(np.mean(live != exported)), "class", len(x))
        largest = float(np.abs(live - exported).max())
    return Difference(largest, "value" if predictor.classes is None else "probability", len(x))


def outline(extension: str, content: bytes) -> str:
    """What a binary export holds, as text."""
    if extension == ".npz":
        arrays = np.load(io.BytesIO(content)).items()
        return "\n".join(f"{name:<20}{array.dtype!s:<10}{array.shape}" for name, array in arrays)
    import onnx

    graph = onnx.load_from_string(content).graph
    del graph.initializer[:]
    text: str = onnx.printer.to_text(graph)
    return text


def _answers(predictor: Predictor, x: Floats) -> Answers:
    return predictor.probabilities(x) if predictor.has_probabilities else predictor.decide(x)


def raw_rows(predictor: Predictor, x: Floats) -> Answers:
    """A matrix like `Dataset.x` as a user would write it: numbers, labels and dates."""
    columns = zip(predictor.features, x.T, strict=True)
    return np.column_stack(
        [Column(f.name, f.kind, values, f.levels).raw().astype(object) for f, values in columns]
    )


def _run_json(fitted: Fitted, content: str, x: Floats) -> Answers:
    return _answers(model_from_json(content.encode()).predictor, x)


def _run_python(fitted: Fitted, content: str, x: Floats) -> Answers:
    module: dict[str, Any] = {}
    exec(compile(content, "export.py", "exec"), module)  # our own output, never a user's file
    rows = raw_rows(fitted.predictor, x)
    answers: Answers = module.get("predict_proba", module["predict"])(rows)
    return answers


def onnx_inputs(predictor: Predictor, x: Floats) -> list[Answers]:
    """A matrix like `Dataset.x` as the inputs of the ONNX graph, in order."""
    numbers = x.astype(np.float32 if predictor.precision == "single" else np.float64)
    if not any(feature.levels for feature in predictor.features):
        return [numbers]
    return [
        np.array([[label or ""] for label in raw], object) if feature.levels else numbers[:, [j]]
        for j, (feature, raw) in enumerate(
            zip(predictor.features, raw_rows(predictor, x).T, strict=True)
        )
    ]


def _run_onnx(fitted: Fitted, content: bytes, x: Floats) -> Answers:
    from onnx.reference import ReferenceEvaluator

    runtime: Any = ReferenceEvaluator(content)
    inputs = zip(runtime.input_names, onnx_inputs(fitted.predictor, x), strict=True)
    answers: Answers = runtime.run(None, dict(inputs))[-1]
    return answers


def _run_npz(fitted: Fitted, content: bytes, x: Floats) -> Answers:
    arrays, stages = np.load(io.BytesIO(content)), []
    for label, stage in zip(arrays["stages"], fitted.predictor.stages, strict=True):
        values = {name: arrays[f"{label}_{name}"][()] for name in stage_values(stage)}
        if "programs" in values:
            values["programs"] = [tuple(json.loads(text)) for text in values["programs"]]
        stages.append(replace(stage, **values))
    return _answers(replace(fitted.predictor, stages=tuple(stages)), x)


def _run_sum(fitted: Fitted, content: str, x: Floats) -> Answers:
    """The table and the equation give these coefficients with every digit."""
    model = Anatomy(fitted)
    form = model.weighted_sum(MOST_CANCELLATION)
    rows, stages = form.coefficients, list[Stage]([model.encode])
    if model.link == "softmax":
        rows = np.vstack([rows, np.zeros(rows.shape[1])])
    if form.centres is not None:
        stages.append(Scale(form.centres, np.ones(1)))
    stages += [Expand(tuple(form.programs)), Affine(rows[:, 1:], rows[:, 0]), model.predictor.link]
    return _answers(replace(model.predictor, stages=tuple(stages)), x)


_RUNNERS: dict[str, Callable[[Fitted, Any, Floats], Answers]] = {
    ".json": _run_json,
    ".py": _run_python,
    ".onnx": _run_onnx,
    ".npz": _run_npz,
    ".csv": _run_sum,
    ".tex": _run_sum,
}
