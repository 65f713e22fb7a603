"""A project's `project.json`, as records. Things that runs share are listed once, by position."""

from typing import Annotated, Any, Literal

from pydantic import Field

from sketchfit.engine.experiments.pins import MAX_PINS
from sketchfit.engine.export.records import FeatureRecord, Record
from sketchfit.engine.typedefs import Label

Count = Annotated[int, Field(ge=0, le=2**53)]
Position = Count  # in one of the lists of `ProjectFile`


class ArrayRecord(Record):
    type: Literal["float64", "float32", "int64", "bool"]
    start: Count  # in items, not bytes
    shape: list[Count] = Field(max_length=4)


class TruthRecord(Record):
    formula: str
    coefficients: dict[str, float]


class DatasetRecord(Record):
    features: Position
    target: str
    classes: list[Label] | None
    x: ArrayRecord
    y: ArrayRecord
    held_out: ArrayRecord
    ids: ArrayRecord
    test_share: float = Field(ge=0, lt=1)
    name: str
    rows_read: Count | None
    notes: list[str]
    truth: TruthRecord | None
    image_shape: Annotated[list[Count], Field(min_length=2, max_length=2)] | None


class ModelRecord(Record):
    name: str
    settings: dict[str, Any]


class StateRecord(Record):
    """A solver's state, field by field. A number that is not finite is an array of no shape."""

    kind: str
    values: dict[str, bool | Annotated[int, Field(ge=-(2**53), le=2**53)] | float | str | None]
    arrays: dict[str, ArrayRecord]
    states: dict[str, "StateRecord"]


class PatchRecord(Record):
    """The dataset `base`, without the rows at `dropped` and with those of the dataset `rows`."""

    base: Position
    dropped: ArrayRecord
    rows: Position
    spent: Count


class StretchRecord(Record):
    model: Position
    data: Position  # of a patch
    change: str
    last_step: Count | None  # set if the stretch that followed has been forgotten
    checkpoints: list[Position] = Field(min_length=1)


class RunRecord(Record):
    stretches: list[StretchRecord] = Field(min_length=1)
    state: Position
    history: ArrayRecord
    history_stride: Annotated[int, Field(ge=1, le=2**53)]
    thinnings: int = Field(ge=0, le=60)
    limit_from: Count


class PinRecord(Record):
    name: str
    run: RunRecord


class ProjectFile(Record):
    format: Literal["sketchfit-project"]
    format_version: Literal[1]
    data: Position
    model: Position
    recipe: dict[str, Any] | None
    lesson: str
    views: list[str]
    speed: Annotated[float, Field(gt=0)] | Literal["max"] | None
    run: RunRecord | None
    pins: list[PinRecord] = Field(max_length=MAX_PINS)
    features: list[Annotated[list[FeatureRecord], Field(min_length=1)]]
    datasets: list[DatasetRecord]
    patches: list[PatchRecord]
    models: list[ModelRecord]
    states: list[StateRecord]
