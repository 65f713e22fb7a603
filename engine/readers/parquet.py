"""Parquet files, whose columns come with their types."""

from pathlib import Path

import numpy as np

from sketchfit.engine.data.cells import listed
from sketchfit.engine.data.columns import Column, distinct_names
from sketchfit.engine.data.table import Table
from sketchfit.engine.readers.damage import damage_reported
from sketchfit.engine.readers.database import connect, file_literal
from sketchfit.engine.readers.grid import Gatherer, check_size
from sketchfit.engine.readers.kinds import labels
from sketchfit.engine.readers.roles import table_from
from sketchfit.engine.typedefs import Progress

_FLOATS = ("float", "double", "decimal")
_NESTED = ("list", "array", "struct", "map", "union", "blob")


def read_parquet(path: Path, progress: Progress) -> Table:
    source = f"read_parquet({file_literal(path.resolve())}, hive_partitioning = false)"
    with connect() as database, damage_reported("Parquet file"):
        whole = database.sql(f"FROM {source}")
        names, types = whole.columns, [column_type.id for column_type in whole.types]
        [(rows,)] = database.execute(f"SELECT count(*) FROM {source}").fetchall()
        check_size(rows, len(names))
        gathered = {j: Gatherer() for j, kind in enumerate(types) if kind not in _NESTED}
        # Columns go by position, so that no name enters the SQL.
        outputs = ", ".join(f"{_expression(f'#{j + 1}', types[j])} AS c{j}" for j in gathered)
        step = max(10_000, 2_000_000 // len(names))
        for start in range(0, rows if gathered else 0, step):
            progress(0.9 * start / rows)
            query = f"SELECT {outputs} FROM {source} LIMIT {step} OFFSET {start}"
            block = database.execute(query).fetchnumpy()
            for column, values in zip(gathered.values(), block.values(), strict=True):
                if values.dtype == object:
                    column.add(np.full(len(values), np.nan), values.tolist())
                else:
                    column.add(np.asarray(values))
    unique = distinct_names(names)
    columns = [_column(unique[j], types[j], column) for j, column in gathered.items()]
    nested = [name for j, name in enumerate(names) if j not in gathered]
    notes = [f"Skipped {listed(nested)}: a cell must be one number or label."] if nested else []
    return table_from(path.name, columns, notes)


def _is_date(kind: str) -> bool:
    return kind.startswith(("date", "timestamp"))


def _is_number(kind: str) -> bool:
    return kind in _FLOATS or kind.endswith(("int", "integer"))


def _expression(column: str, kind: str) -> str:
    if _is_date(kind):
        return f"coalesce(epoch({column}) / 86400, 'nan'::DOUBLE)"
    if _is_number(kind):
        return f"coalesce({column}::DOUBLE, 'nan'::DOUBLE)"
    return f"coalesce({column}::VARCHAR, '')"


def _column(name: str, kind: str, gathered: Gatherer) -> Column:
    cells = gathered.cells()
    if _is_date(kind):
        return Column(name, "date", cells.numbers)
    if _is_number(kind):
        return Column(name, "number", cells.numbers, floats=kind in _FLOATS)
    return labels(cells, name, missing=set())
