"""Installed from a wheel and from git into an empty environment, it works from another folder."""

import json
import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
OPENS_THE_WINDOW = """
from PySide6.QtWidgets import QApplication
from sketchfit.ui.cli.launch import resolve
from sketchfit.ui.startup import open_window
application = QApplication([])
print(open_window(resolve(example="digits")).windowTitle()[-9:])
"""


def run(*command, cwd):
    done = subprocess.run([*map(str, command)], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif(
    os.environ.get("CI") != "true", reason="it downloads every dependency; set CI=true to run it"
)
def test_installs_from_a_wheel_and_from_git(tmp_path):
    source, uv = tmp_path / "source", (sys.executable, "-m", "uv")
    for name in ("engine", "ui"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", "-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m.", cwd=source)
    run(*uv, "build", "--wheel", "--python", sys.executable, "-o", tmp_path, source, cwd=tmp_path)
    (wheel,) = tmp_path.glob("sketchfit-*.whl")
    (tmp_path / "rows.csv").write_text("x\n0.5\n")

    environment = tmp_path / "environment"
    programs = environment / ("Scripts" if os.name == "nt" else "bin")
    for package in (wheel, f"git+{source.as_uri()}"):
        run(*uv, "venv", "--clear", "--python", sys.executable, environment, cwd=tmp_path)
        run(*uv, "pip", "install", "--python", environment, package, cwd=tmp_path)
        options = "--example", "square-wave", "--json", "--out", "model.json"
        report = json.loads(run(programs / "sketchfit", "train", *options, cwd=tmp_path))
        assert report["coefficients"][0][1] == pytest.approx(4 / math.pi, abs=0.01)
        printed = run(programs / "sketchfit", "predict", "model.json", "rows.csv", cwd=tmp_path)
        assert float(printed.split()[1]) == pytest.approx(1, abs=0.1)
        assert run(programs / "python", "-c", OPENS_THE_WINDOW, cwd=tmp_path) == "Sketchfit\n"
