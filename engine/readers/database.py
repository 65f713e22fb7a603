"""DuckDB, which parses without holding the GIL, set up to do nothing else."""

import duckdb


def connect() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": "",
        }
    )


def literal(text: str) -> str:
    """`text` as an SQL string. Bound parameters would make duckdb load pandas."""
    return "'" + text.replace("'", "''") + "'"


def file_literal(path: object) -> str:
    """A path that names one file: duckdb takes `run[1].csv` as a pattern for `run1.csv`."""
    return literal("".join(f"[{c}]" if c in "*?[" else c for c in str(path)))
