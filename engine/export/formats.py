"""The formats that a model can be exported in, for the window, `--out` and Python."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

import numpy as np

from sketchfit.engine.errors import InputError
from sketchfit.engine.export.atomic import AnyPath, check_writable

if TYPE_CHECKING:
    from sketchfit.engine.export.fitted import Fitted


@dataclass(frozen=True)
class Format:
    extension: str
    title: str
    about: str
    writer: str  # module:function in this package, imported when first used
    is_text: bool = True

    def render(self, fitted: "Fitted") -> str | bytes:
        """The content of the file."""
        check_sound(fitted)
        content: str | bytes = resolve_name(f"{__package__}.{self.writer}")(fitted)
        return content


FORMATS = {
    entry.extension: entry
    for entry in (
        Format(
            ".py",
            "Python",
            "A readable file that predicts from raw values with numpy alone.",
            "python_file:python_source",
        ),
        Format(
            ".json",
            "JSON",
            "The whole model, for sketchfit predict and load_model.",
            "model_file:model_json",
        ),
        Format(
            ".onnx",
            "ONNX",
            "A graph that predicts from raw values, in any language with an ONNX runtime.",
            "onnx_file:onnx_bytes",
            is_text=False,
        ),
        Format(".csv", "Parameters", "The table of parameters.", "parameters:parameters_csv"),
        Format(
            ".npz",
            "NumPy arrays",
            "Every array of the model, for numpy.load.",
            "npz_file:npz_bytes",
            is_text=False,
        ),
        Format(".tex", "LaTeX", "The fitted equation, as a document.", "equation:latex_document"),
    )
}


def check_sound(fitted: "Fitted") -> None:
    values = (value for stage in fitted.predictor.stages for value in vars(stage).values())
    numbers = (value for value in values if isinstance(value, np.ndarray | float))
    if fitted.status == "diverged" or not all(np.isfinite(n).all() for n in numbers):
        raise InputError(
            "This run diverged, so it has no model worth exporting. "
            "Lower the learning rate or scale the inputs, and train again."
        )


def format_of(path: AnyPath) -> Format:
    extension = Path(path).suffix.lower()
    if extension not in FORMATS:
        raise InputError(
            f"{path} does not name an export format. End it in one of {', '.join(FORMATS)}."
        )
    return FORMATS[extension]


def check_outputs(paths: Iterable[AnyPath], inputs: Iterable[AnyPath] = ()) -> None:
    """Refuse, before any training, paths that cannot be exported to or would replace an input."""
    inputs = list(inputs)
    for path in paths:
        format_of(path)
        check_writable(path, inputs)
