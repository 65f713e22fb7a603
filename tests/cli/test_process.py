"""What only a real process shows: its imports, streams and signals."""

import os
import runpy
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "sketchfit.ui.cli"]
on_posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX terminals and signals")


@pytest.mark.parametrize(("words", "status"), [("examples", 0), ("--example line --C 1", 2)])
def test_starting_loads_nothing_heavy(words, status):
    command = [sys.executable, "-X", "importtime", ROOT / "main.py", *words.split()]
    ended = subprocess.run(command, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert ended.returncode == status
    assert "click" in imported
    assert not imported & {"PySide6", "numba", "scipy", "rich", "duckdb", "onnx"}


def test_an_ascii_console_gets_a_summary_and_a_pipe_gets_utf8(sketchfit, table):
    path = table(größe=[1, 2, 3, 4], y=["猫", "犬", "猫", "犬"])
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    summary, predictions = (
        subprocess.run([*COMMAND, *words], capture_output=True, env=environment, check=True).stdout
        for words in (["train", path, "--out", "model.json"], ["predict", "model.json", path])
    )
    assert rb"gr\xf6\xdfe" in summary
    assert predictions.decode().split() == ["prediction", "猫", "猫", "犬", "犬"]


@on_posix
def test_a_closed_pipe_ends_it_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    ended = subprocess.run([*COMMAND, "examples"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (141, b"")


@on_posix
def test_a_terminal_shows_progress_and_ctrl_c_is_clean(tmp_path):
    ours, theirs = os.openpty()
    endless = "train --example spiral --steps 1e9 --tol 0 --json --out model.json"
    child = subprocess.Popen(
        [*COMMAND, *endless.split()],
        stdout=subprocess.PIPE,
        stderr=theirs,
        cwd=tmp_path,
        env={**os.environ, "TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(theirs)
    shown = b""
    try:
        while shown.count(b"Training") < 3:
            shown += os.read(ours, 4096)
        child.send_signal(signal.SIGINT)
        while b"Interrupted" not in shown:
            shown += os.read(ours, 4096)
        assert child.communicate(timeout=60)[0] == b""
    finally:
        child.kill()
        os.close(ours)
    assert child.returncode == 130
    assert b"Traceback" not in shown
    assert b"\x1b[?25h" in shown  # the cursor is back
    assert not list(tmp_path.iterdir())


def test_the_settings_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "settings_reference.py"))
    written = script["PAGE"].read_text(encoding="utf-8")
    assert written == script["page"](), "run scripts/settings_reference.py"
