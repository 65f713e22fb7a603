"""The model file, as records. `docs/model.schema.json` is generated from these."""

import json
import sys
from typing import Annotated, Any, Literal

from pydantic import Field

from sketchfit.engine.export.atomic import write_file
from sketchfit.engine.export.records import FeatureRecord, Record
from sketchfit.engine.maths.activations import Activation
from sketchfit.engine.maths.kernels import KernelName
from sketchfit.engine.typedefs import Label

Numbers = Annotated[list[float], Field(fail_fast=True)]
Matrix = Annotated[list[Numbers], Field(fail_fast=True)]


class EncodeRecord(Record):
    """Fill missing values; turn each category into indicators of its levels after the first."""

    stage: Literal["encode"]
    fills: Numbers = Field(description="Per feature: a value, or the index of a level.")


class ExpandRecord(Record):
    """The basis: one output column per program."""

    stage: Literal["expand"]
    programs: list[Annotated[list[str | float], Field(max_length=4000)]] = Field(
        min_length=1, description='In postfix order; "$0" is column 0.'
    )


class ScaleRecord(Record):
    """(x − shift) / divisor"""

    stage: Literal["scale"]
    shift: Numbers
    divisor: Numbers


class KernelRecord(Record):
    """K(x, v) for each row v of `vectors`, with LIBSVM's meanings."""

    stage: Literal["kernel"]
    name: KernelName
    vectors: Matrix = Field(min_length=1)
    gamma: float = Field(ge=0)
    coef0: float
    degree: int = Field(ge=1, le=1000)


class AffineRecord(Record):
    """Wx + b, with one row of weights per output."""

    stage: Literal["affine"]
    weights: Matrix = Field(min_length=1)
    bias: Numbers


class ActivateRecord(Record):
    """A neuron's function, on every column."""

    stage: Literal["activate"]
    name: Activation


class LinkRecord(Record):
    """Scores to a value, or to one column per class, of which the largest wins."""

    stage: Literal["link"]
    name: Literal["identity", "exp", "sigmoid", "softmax", "vote"]


StageRecord = Annotated[
    EncodeRecord
    | ExpandRecord
    | ScaleRecord
    | KernelRecord
    | AffineRecord
    | ActivateRecord
    | LinkRecord,
    Field(discriminator="stage"),
]


class ModelFile(Record):
    """A fitted Sketchfit model. To predict, pass a row of raw values through `stages` in order."""

    format: Literal["sketchfit-model"]
    format_version: Literal[1]
    features: list[FeatureRecord] = Field(min_length=1)
    target: str
    classes: list[Label] | None = Field(description="Sorted; null for regression.")
    precision: Literal["single", "double"] = Field(description="Of training.")
    stages: list[StageRecord] = Field(max_length=200)
    settings: dict[str, Any] = Field(description="As in Python's keyword arguments.")
    metrics: dict[str, Any] = Field(description="On the training and the test rows.")
    report: dict[str, Any] = Field(description="The rest of what `train --json` prints.")


def json_schema() -> str:
    draft = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(draft | ModelFile.model_json_schema(), indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    write_file(sys.argv[1], json_schema())
