"""A model as a readable Python file that needs numpy alone.

Text from the user's data only ever appears as a string literal, never in a name or a comment.
"""

import textwrap
from typing import Any

import numpy as np

from sketchfit.engine.export import python_parts as parts
from sketchfit.engine.export.anatomy import stage_labels, stage_values
from sketchfit.engine.export.fitted import Fitted
from sketchfit.engine.export.notation import Numpy, Piece
from sketchfit.engine.prediction.predictor import Predictor
from sketchfit.engine.prediction.stages import Activate, Affine, Expand, Kernel, Scale, Stage


def python_source(fitted: Fitted) -> str:
    predictor = fitted.predictor
    encode, *stages, _ = predictor.stages
    steps, numbers = [], [_constant("FILLS", stage_values(encode)["fills"])]
    for label, stage in zip(stage_labels(stages), stages, strict=True):
        prefix = label.upper()
        steps.append(_step(stage, prefix))
        for name, value in stage_values(stage).items():
            if (constant := f"{prefix}_{name.upper()}") in steps[-1]:
                numbers.append(_constant(constant, value))
    kinds = {feature.kind for feature in predictor.features}
    sections = [
        parts.HEADER + "\n".join(_names(predictor)),
        parts.PREDICT[predictor.link.name],
        parts.SCORES.format(steps=textwrap.indent("\n".join(steps), "    ")),
        parts.READ_NUMBERS if kinds == {"number"} else parts.READ_MIXED,
        parts.AS_TABLE,
        "# What was learned.\n" + "\n".join(numbers),
    ]
    return "\n\n\n".join(section.strip() for section in sections) + "\n"


def _names(predictor: Predictor) -> list[str]:
    features = predictor.features
    lines = [_constant("FEATURES", [f.name for f in features]), f"TARGET = {predictor.target!r}"]
    if predictor.classes is not None:
        lines.append(_constant("CLASSES", list(predictor.classes)))
    if any(feature.kind != "number" for feature in features):
        levels = (f"    {f.name!r}: {list(f.levels)!r},\n" for f in features if f.levels)
        lines.append("LEVELS = {\n" + "".join(levels) + "}")
        lines.append(_constant("DATES", [f.name for f in features if f.kind == "date"]))
    return lines


def _step(stage: Stage, prefix: str) -> str:
    match stage:
        case Expand():
            terms = (Numpy().formula(p, lambda j: Piece(f"x[:, {j}]")).text for p in stage.programs)
            lines = "".join(f"    {term},\n" for term in terms)
            return (
                f"terms = [\n{lines}]\nx = np.column_stack([t + np.zeros(len(x)) for t in terms])"
            )
        case Scale():
            return f"x = (x - {prefix}_SHIFT) / {prefix}_DIVISOR"
        case Kernel():
            return parts.KERNELS[stage.name]
        case Affine():
            return f"x = x @ {prefix}_WEIGHTS.T + {prefix}_BIAS"
    assert isinstance(stage, Activate)
    return parts.ACTIVATIONS[stage.name]


def _constant(name: str, value: Any) -> str:
    if isinstance(value, np.ndarray):
        if value.ndim == 1:
            return f"{name} = np.array({_list(value.tolist(), '')})"
        rows = "".join(f"    {_list(row, '    ')},\n" for row in value.tolist())
        return f"{name} = np.array([\n{rows}])"
    value = value.item() if isinstance(value, np.generic) else value
    return f"{name} = {_list(value, '') if isinstance(value, list) else repr(value)}"


def _list(items: list[Any], margin: str) -> str:
    if len(text := repr(items)) < 90:
        return text
    lines = (", ".join(map(repr, items[i : i + 4])) for i in range(0, len(items), 4))
    return "[\n" + "".join(f"{margin}    {line},\n" for line in lines) + margin + "]"
