"""What model files and projects share: strict, versioned JSON, and clear refusals."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import from_json

from sketchfit.engine.data.cells import quoted
from sketchfit.engine.data.dataset import Feature
from sketchfit.engine.errors import InputError


class Record(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class FeatureRecord(Record):
    """An input column. A date is counted in days from 1970."""

    name: str
    kind: Literal["number", "category", "date"]
    levels: list[str] = Field(description="A category's values; otherwise empty.")

    def feature(self) -> Feature:
        require(bool(self.levels) == (self.kind == "category"), "a feature's levels are wrong")
        return Feature(self.name, self.kind, tuple(self.levels))


class Damaged(Exception):
    """A file contradicts itself. `reading` turns this into a message."""


class OtherFormat(Exception):
    """A file is of another kind, or of a later version."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Damaged(otherwise)


AnyRecord = TypeVar("AnyRecord", bound=Record)


def parse(text: bytes, record: type[AnyRecord], kind: str, version: int) -> AnyRecord:
    """Check the `format` and `format_version` of JSON text, then all the rest."""
    try:
        tree: Any = from_json(text.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
    except ValueError as error:
        raise Damaged(f"its JSON is broken ({error})") from None
    if not isinstance(tree, dict) or tree.get("format") != f"sketchfit-{kind}":
        raise OtherFormat(f"is not a Sketchfit {kind}. Choose a {kind} that Sketchfit wrote.")
    found = tree.get("format_version")
    if type(found) is int and found > version:
        raise OtherFormat(
            f"is from a newer Sketchfit (format version {found}; this release reads up to "
            f"{version}). Update Sketchfit to open it."
        )
    return record.model_validate(tree)


@contextmanager
def reading(path: Path, kind: str, most_bytes: int) -> Iterator[None]:
    """Whatever is wrong with the file becomes an `InputError` that names it."""
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise OtherFormat(f"is a folder or a device. Choose a {kind} file.")
        check_size(size, most_bytes)
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the name.") from None
    except OtherFormat as error:
        raise InputError(f"{path.name} {error}") from None
    except (Damaged, ValidationError, InputError) as error:
        raise InputError(
            f"{path.name} is not a whole Sketchfit {kind}, or is damaged: {_cause(error)}. "
            "Use another copy of it, or save it again."
        ) from None


def check_size(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise OtherFormat(
            f"is too large: it holds {size / 2**20:,.0f} MB, and the limit is "
            f"{most_bytes // 2**20:,} MB. Choose another file."
        )


def _cause(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return str(error).rstrip(".")
    first = error.errors(include_input=False)[0]
    return f"{quoted('.'.join(map(str, first['loc'])))} is wrong ({first['msg'][:200]})"
