"""Files of arrays: numpy's .npy and .npz, and MATLAB's .mat."""

import math
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from sketchfit.engine.data.cells import listed, quoted
from sketchfit.engine.data.columns import column_from, distinct_names
from sketchfit.engine.data.limits import check_memory
from sketchfit.engine.data.table import TARGET_NAMES, ReadingOptions, Table
from sketchfit.engine.errors import InputError
from sketchfit.engine.readers.damage import damage_reported
from sketchfit.engine.readers.grid import check_size
from sketchfit.engine.readers.roles import table_from

Shape = tuple[int, ...]


def read_npy(path: Path) -> Table:
    with damage_reported("numpy file"), path.open("rb") as file:
        shape = _npy_shape(file)
        return _table(path, {"": shape}, lambda _: np.load(path, allow_pickle=False), None)


def read_npz(path: Path, options: ReadingOptions) -> Table:
    with damage_reported("numpy file"), zipfile.ZipFile(path) as archive:
        members = [name for name in archive.namelist() if name.endswith(".npy")]
        shapes = {name.removesuffix(".npy"): _npy_shape(archive.open(name)) for name in members}

        def load(name: str) -> Any:
            return np.lib.format.read_array(archive.open(name + ".npy"), allow_pickle=False)

        return _table(path, shapes, load, options.sheet)


def read_mat(path: Path, options: ReadingOptions) -> Table:
    from scipy.io import loadmat, whosmat

    def load(name: str) -> Any:
        array = loadmat(path, variable_names=[name], spmatrix=False)[name]
        if hasattr(array, "toarray"):
            return array.toarray()
        if array.dtype == object:  # a cell array, whose cells are arrays of one label
            cells = [cell.item() if cell.size == 1 else None for cell in array.flat]
            return np.array(cells, dtype=object).reshape(array.shape)
        return array

    with damage_reported("MATLAB file"):
        try:
            found = whosmat(str(path))
        except NotImplementedError:
            raise InputError(
                "This MATLAB file is in the v7.3 format. Save it again with save(…, '-v7')."
            ) from None
        skipped = ("struct", "object", "function", "opaque", "unknown")
        shapes = {name: tuple(shape) for name, shape, kind in found if kind not in skipped}
        return _table(path, shapes, load, options.sheet)


def _npy_shape(file: IO[bytes]) -> Shape:
    version = np.lib.format.read_magic(file)
    old, new = np.lib.format.read_array_header_1_0, np.lib.format.read_array_header_2_0
    shape, _, dtype = (old if version == (1, 0) else new)(file)
    if dtype.hasobject:
        raise InputError(
            "It holds pickled Python objects, which could run code when loaded. "
            "Save arrays of numbers or strings, or a CSV file."
        )
    check_memory(math.prod(shape) * dtype.itemsize / 8, "One of its arrays", "Save fewer rows.")
    return shape


def _row_count(shape: Shape) -> int:
    return shape[1] if len(shape) == 2 and shape[0] == 1 else shape[0]  # MATLAB's row vectors


def _table(
    path: Path, shapes: Mapping[str, Shape], load: Callable[[str], Any], sheet: str | None
) -> Table:
    """Arrays with the same number of rows stand side by side. Each such group is a "sheet"."""
    groups: dict[tuple[int, str], list[str]] = {}
    for name, shape in shapes.items():
        if shape and math.prod(shape) > 1:
            part = next((p for p in ("test", "val") if name.lower().endswith(p)), "")
            groups.setdefault((_row_count(shape), part), []).append(name)
    if not groups:
        raise InputError("It holds no array of rows. Save a matrix with a row for each example.")
    # Training arrays before those for testing, then the most numbers.
    ranked = sorted(groups, key=lambda g: (g[1], -sum(math.prod(shapes[n]) for n in groups[g])))
    sheets = {groups[key][0]: key for key in ranked}
    key = ranked[0] if sheet is None else next((k for k in ranked if sheet in groups[k]), None)
    if key is None:
        raise InputError(
            f"There is no array {quoted(str(sheet))}. There are {listed(list(shapes))}."
        )
    rows, names = key[0], groups[key]
    check_size(rows, sum(math.prod(shapes[name]) // rows for name in names))
    alone = len(names) == 1
    parts = {name: _columns(name, load(name), rows, alone) for name in names}
    targets = [n for n in names if len(parts[n]) == 1 and _is_target_name(n)]
    pairs = [pair for name in sorted(names, key=targets.__contains__) for pair in parts[name]]
    unique = distinct_names([name for name, _ in pairs])
    # MATLAB keeps class numbers as doubles, so whole numbers are not held to be floats.
    columns = [
        replace(column_from(name, values), floats=False)
        for name, (_, values) in zip(unique, pairs, strict=True)
    ]
    unused = [name for name in shapes if name not in names]
    notes = [f"Read {listed(names)}, not {listed(unused)}."] if unused else []
    table = table_from(path.name, columns, notes)
    if len(sheets) > 1:
        table = replace(table, sheets=tuple(sheets), options=ReadingOptions(sheet=names[0]))
    return replace(table, stated_target=unique[-1]) if len(targets) == 1 else table


def _is_target_name(name: str) -> bool:
    stem = name.lower().removesuffix("train").removesuffix("test").removesuffix("val")
    return stem.strip("_").removesuffix("s") in TARGET_NAMES


def _columns(name: str, array: NDArray[Any], rows: int, alone: bool) -> list[tuple[str, Any]]:
    if array.dtype.names:
        return [(field, array[field].reshape(rows)) for field in array.dtype.names]
    array = array.reshape(rows, -1)  # an image becomes a row of pixels
    if alone or array.shape[1] == 1:
        return [("" if alone else name, column) for column in array.T]
    return [(f"{name}{j}", column) for j, column in enumerate(array.T, 1)]
