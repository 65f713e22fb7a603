"""Reading a large CSV, and the whole `sketchfit train` process on a small one."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.harness import Row, compare
from benchmarks.linear import table
from sketchfit.engine import read_table

_SCRIPT = """
import json, sys
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
X = pd.read_csv(sys.argv[1])
y = X.pop("y")
r2 = r2_score(y, LinearRegression().fit(X, y).predict(X))
print(json.dumps({"metrics": {"train": {"r2": r2}}}))
"""


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        large, small = _write(Path(folder), 1_000_000), _write(Path(folder), 500)
        yield compare(
            "reading a 1,000,000 × 10 CSV",
            lambda: read_table(large),
            {"pandas": lambda: pd.read_csv(large)},
            target=1 / 3,
        )
        main = Path(__file__).parents[1] / "main.py"
        yield compare(
            "`sketchfit train` on 500 × 10, whole process",
            lambda: _python(main, "train", small, "--json"),
            {"pandas + scikit-learn": lambda: _python("-c", _SCRIPT, small)},
            target=1,
            accuracy=lambda output: f"R² {json.loads(output)['metrics']['train']['r2']:.6f}",
        )


def _write(folder: Path, rows: int) -> Path:
    path, header = folder / f"{rows}.csv", ",".join([*(f"x{j}" for j in range(1, 10)), "y"])
    np.savetxt(path, np.column_stack(table(rows, 9)), "%.6f", ",", header=header, comments="")
    return path


def _python(*arguments: str | Path) -> bytes:
    return subprocess.run([sys.executable, *arguments], check=True, capture_output=True).stdout
