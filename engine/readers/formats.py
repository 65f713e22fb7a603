"""Which reader a file needs, judged by its content before its name."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from sketchfit.engine.data.cells import quoted
from sketchfit.engine.data.table import ReadingOptions, Table
from sketchfit.engine.errors import InputError
from sketchfit.engine.readers import matrices, points, workbook
from sketchfit.engine.readers.arff import is_arff, read_arff
from sketchfit.engine.readers.delimited import read_delimited
from sketchfit.engine.readers.dialect import DELIMITER_NAMES
from sketchfit.engine.readers.libsvm import is_libsvm, read_libsvm
from sketchfit.engine.readers.text import Text, open_text, pasted_text, unwatched
from sketchfit.engine.typedefs import Progress

FILE_PATTERNS = (
    *("*.csv", "*.tsv", "*.txt", "*.data", "*.dat", "*.xlsx", "*.xlsm", "*.xlsb", "*.xls", "*.ods"),
    *("*.parquet", "*.npy", "*.npz", "*.mat", "*.arff", "*.tab", "*.libsvm", "*.svm"),
)

_NOT_A_TABLE = re.compile(r'\s*(?:<[!?]|<html|<table|%PDF|(?:\[\s*)?\{\s*"|\[\s*\[)', re.IGNORECASE)


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    day_first: bool | None = None,
    progress: Progress | None = None,
) -> Table:
    """The table in a file. An option left as None is worked out from the file.

    `sheet` is a name, or a number from 1. `skip_rows` counts the lines above the header."""
    path = Path(path)
    sheet = None if sheet is None else str(sheet)
    options = _checked(
        ReadingOptions(sheet, encoding, delimiter, decimal, header, skip_rows, day_first)
    )
    progress = progress or unwatched
    with _errors_naming(path.name or str(path)):
        table = _read_file(path, options, progress)
    progress(1.0)
    return replace(table, sources=(path.absolute(),))


def read_pasted(text: str, *, progress: Progress | None = None, **options: Any) -> Table:
    """The table in text from the clipboard. `options` are those of `read_table`."""
    checked = _checked(replace(ReadingOptions(**options), sheet=None, encoding=None))
    progress = progress or unwatched
    table = _read_text(pasted_text(text, progress), checked)
    progress(1.0)
    return table


def _checked(options: ReadingOptions) -> ReadingOptions:
    if (delimiter := options.delimiter) is not None:
        delimiter = DELIMITER_NAMES.get(delimiter.lower(), delimiter)
        if len(delimiter) != 1 or delimiter in '"\r\n':
            raise InputError(
                f"--delimiter is tab, space or one character but a quote, not {delimiter!r}."
            )
    if options.decimal not in (None, ".", ","):
        raise InputError(f"--decimal is a point or a comma, not {quoted(str(options.decimal))}.")
    if (options.skip_rows or 0) < 0:
        raise InputError(f"--skip-rows is 0 or more, not {options.skip_rows}.")
    return replace(options, delimiter=delimiter)


@contextmanager
def _errors_naming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except UnicodeError:
        raise InputError(
            f"{name} is not all in one text encoding, or not in the one named. "
            "Save it as UTF-8, or set --encoding (cp1252 and utf-16 are common)."
        ) from None
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        locked = isinstance(error, PermissionError)  # on Windows, also while Excel has it open
        way_out = "Check the path" + ", and close the file in other programs" * locked
        raise InputError(f"Cannot read {error.filename or name}: {reason}. {way_out}.") from None


def _read_file(path: Path, options: ReadingOptions, progress: Progress) -> Table:
    with path.open("rb") as file:
        if not file.seekable():
            raise InputError("This is a pipe, which can be read only once. Save it as a file.")
        start = file.read(8)
    progress(0.0)
    if start.startswith(b"\x93NUMPY"):
        return matrices.read_npy(path)
    if start.startswith(b"MATLAB ") and path.suffix.lower() in ("", ".mat"):
        return matrices.read_mat(path, options)
    if start.startswith(b"PK\x03\x04") and path.suffix.lower() == ".npz":
        return matrices.read_npz(path, options)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) and path.suffix.lower() != ".zip":
        return workbook.read_workbook(path, options, progress)
    if start.startswith(b"PAR1\x15") or path.suffix.lower() == ".parquet":
        from sketchfit.engine.readers.parquet import read_parquet

        return read_parquet(path, progress)
    if path.suffix.lower() == ".mat" and b"\0" in start:  # version 4 has no signature
        return matrices.read_mat(path, options)
    if start.startswith((b"PK\x03\x04", b"\x1f\x8b", b"\xfd7zXZ", b"BZh91AY", b"7z\xbc\xaf")):
        raise InputError("This is a compressed archive. Unpack it, and open the table inside.")
    text = open_text(path, options.encoding, progress)
    with text.stream:
        return _read_text(text, options)


def _read_text(text: Text, options: ReadingOptions) -> Table:
    start = text.peek()
    if _NOT_A_TABLE.match(start) or start.count("\0") > max(1, len(start) // 100):
        raise InputError("This is not a table in a known format. Save the data as CSV.")
    if options.delimiter in (None, ",") and points.is_described(start):
        if (table := points.read_described(text)) is not None:
            return table
        text.stream.seek(0)
    if is_arff(start):
        return read_arff(text, options)
    if options.delimiter is None and is_libsvm(start):
        return read_libsvm(text)
    return read_delimited(text, options)
