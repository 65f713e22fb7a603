"""A fitted model as Python callers hold it, whether just trained or loaded from a file."""

from pathlib import Path
from typing import Any

import numpy as np

from sketchfit.engine.export.atomic import AnyPath, check_writable, write_file
from sketchfit.engine.export.formats import format_of
from sketchfit.engine.prediction.predictor import Predictor
from sketchfit.engine.typedefs import Floats


class Fitted:
    predictor: Predictor
    settings: dict[str, Any]  # the model's settings, by name
    report: dict[str, Any]  # the `train --json` dictionary

    @property
    def status(self) -> str:
        return str(self.report.get("status"))

    @property
    def description(self) -> dict[str, Any]:
        """At least the model's own part of the report, such as its coefficients."""
        return self.report

    @property
    def sources(self) -> tuple[Path, ...]:
        """The files that it learned from, where those are known."""
        return ()

    def predict(self, rows: Any) -> np.ndarray[Any, Any]:
        """The value or class of each row of raw values: an array, a list or a data frame."""
        return self.predictor.predict(rows)

    def predict_proba(self, rows: Any) -> Floats:
        """Each row's probabilities, in the order of `report["classes"]`."""
        return self.predictor.predict_proba(rows)

    def export(self, path: AnyPath) -> None:
        """Write the model in the format that the extension names, but never over its data."""
        check_writable(path, self.sources)
        write_file(path, format_of(path).render(self))
