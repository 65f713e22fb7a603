"""The real program on a real X server, used with the mouse and the keyboard alone."""

import csv
import json
import math
import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from reference import reference_file
from x11 import RIGHT, desktop  # noqa: F401

from sketchfit.engine.maths.compiled import cache_folder
from sketchfit.engine.warmup import Warmup

CLOSINGS = int(os.environ.get("CLOSINGS", 2))


class User:
    def __init__(self, screen):
        self.screen, self.folder = screen, screen.folder

    def launch(self, *arguments):
        process = self.screen.launch(*arguments, script=Path(__file__).with_name("probe.py"))
        self.sees("session.settled and not frame.message.startswith('Compiling')")
        return process

    def ask(self, expression):
        (self.folder / "asking").write_text(expression, encoding="utf-8")
        (self.folder / "asking").replace(self.folder / "question")
        self.screen.wait_until((answer := self.folder / "answer").exists)
        (value,) = json.loads(answer.read_text())
        answer.unlink()
        return value

    def sees(self, expression):
        return self.screen.wait_until(lambda: self.ask(expression), seconds=60)

    def click(self, name, share=0.5):
        self.screen.click(*self.sees(f"spot({name!r}, {share})"))

    def choose(self, name, index):
        self.click(name)
        self.screen.key("Home", *["Down"] * index, "Return")

    def open_example(self, *titles):
        self.click("examples_button")
        for title in titles:
            self.screen.click(*self.sees(f"menu_entry({title!r})"))

    def export(self, name):
        self.click("export_button")
        self.screen.click(*self.sees(f"list_entry('export_kinds', '({Path(name).suffix})')"))
        self.sees("widget('export_save').isEnabled()")
        self.click("export_save")
        self.screen.xdotool("windowfocus", "--sync", self.sees("file_dialog()"))
        self.screen.key("ctrl+a")
        self.screen.type(f"{self.folder / name}")
        self.screen.key("Return")
        self.screen.wait_until((self.folder / name).exists)
        return self.folder / name


@pytest.fixture
def user(desktop):  # noqa: F811
    yield User(desktop)
    assert "Traceback" not in desktop.output


def test_draw_train_export_and_predict(user):
    screen = user.screen
    user.launch("--example", "blank")
    x, y = user.ask("spot('canvas')")
    for key, side in (("1", -1), ("2", 1)):
        screen.key(key)
        for i in range(6):
            screen.click(x + side * (60 + 25 * (i % 3)), y + 40 * (i - 3) + side * 30)
    screen.click(x, y - 150)
    user.sees("len(document.data) == 13")
    screen.click(x, y - 150, RIGHT)
    user.sees("len(document.data) == 12 and session.settled")

    screen.key("space")
    user.sees("now.step > 30 and widget('train_score').text() == '100.0%'")
    screen.key("space")
    user.sees("session.settled and not frame.running")
    costs = np.array(user.ask("frame.history[:, 1]"))
    assert costs[0] == pytest.approx(math.log(2)) and np.all(np.diff(costs) < 0)

    model = user.export("model.json")
    rows = np.random.default_rng(0).uniform(-5, 5, (50, 2))
    np.savetxt(user.folder / "rows.csv", rows, delimiter=",", header="x1,x2", comments="")
    command = [sys.executable, "-m", "sketchfit.ui.cli", "predict", model, user.folder / "rows.csv"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    predicted = [row["prediction"] for row in csv.DictReader(printed.splitlines())]
    assert predicted == user.ask(f"now.predict({rows.tolist()})")
    assert set(predicted) == {"A", "B"}


def test_the_first_five_minutes(user):
    screen = user.screen
    user.launch()
    assert user.ask("[len(document.data.classes), now.step, frame.running]") == [3, 0, False]

    screen.key("space")
    user.sees("now.step > 20 and frame.running and frame.history[-1, 1] < frame.history[0, 1]")

    count, (x, y) = user.ask("len(document.data)"), user.ask("spot('canvas')")
    user.click("tool_brush_button")
    screen.drag((x - 200, y - 150), (x - 100, y - 100))
    user.sees(f"len(now.problem.data) > {count} and frame.changes[0][0] > 20")
    user.sees("canvas.hand.using is None")
    screen.key("ctrl+z")
    user.sees(f"len(now.problem.data) == {count} and now.step > 20")

    user.open_example("Regression", "square wave")
    user.sees("document.data.name == 'square-wave' and now.status == 'converged'")
    (learned,) = user.ask("now.report['coefficients']")
    assert learned[1:6] == pytest.approx([k % 2 * 4 / (math.pi * k) for k in range(1, 6)], abs=0.01)

    user.choose("model", 2)
    user.sees("now.model.name == 'svm' and now.step > 0 and frame.figures['margins'].marks != ()")
    before, (x, y) = user.ask("now.model.C"), user.ask("handle('C_slider')")
    screen.xdotool(
        "mousemove", x, y, "mousedown", 1, "mousemove", x - 20, y, "mousemove", x - 40, y
    )
    user.sees(f"now.model.C < {before} and now.status == 'converged'")
    screen.xdotool("mouseup", 1)

    user.open_example("Networks", "spiral")
    user.sees("document.data.name == 'spiral' and now.step > 260")
    screen.key("space")
    newest = user.sees("session.settled and not frame.running and frame.newest_step")
    screen.drag(user.ask("handle('timeline')"), user.ask(f"spot('timeline', {200 / newest})"))
    user.click("pin_button")
    user.click("rate")
    screen.key("ctrl+a")
    screen.type("0.001")
    screen.key("Return")
    fork = user.sees("now.model.rate == 0.001 and not frame.in_past and now.step")
    assert abs(fork - 200) < 15
    screen.key("space")
    user.sees(f"now.step > {fork + 20}")
    screen.key("space")
    user.sees("session.settled and not frame.running")
    (old,), new = user.ask("[p.history[:, 1] for p in frame.pins]"), user.ask("frame.history[:, 1]")
    assert old[:fork] == new[:fork] and old[fork + 10] != new[fork + 10]

    exported = runpy.run_path(str(user.export("model.py")))
    rows = np.random.default_rng(0).uniform(-4, 4, (50, 2)).tolist()
    assert list(exported["predict"](rows)) == user.ask(f"now.predict({rows})")


def test_a_real_table_trains_in_the_window(user):
    user.launch(reference_file("wild/penguins.csv"), "--target", "species")
    user.sees("now.problem.data.target == 'species'")
    user.screen.key("space")
    user.sees("now.step > 0 and frame.scored.headline[0] >= 0.97")


@pytest.mark.parametrize("attempt", range(CLOSINGS))
def test_closing_while_training_ends_with_status_0(user, attempt):
    model = ("network", "svm", "rbf", "logistic")[attempt % 4]
    endless = "--tol", "0", "--steps", "1000000000", "--speed", "max", "--play"
    process = user.launch("--example", "moons", "--model", model, *endless)
    user.sees("now.step > 0")
    user.screen.key("ctrl+q")
    assert process.wait(timeout=30) == 0
    assert user.screen.output == ""


def test_compiling_needs_no_cache_folder_and_ends_with_its_window(tmp_path, monkeypatch, capfd):
    (tmp_path / "file").touch()
    monkeypatch.setenv("SKETCHFIT_CACHE", str(tmp_path / "file" / "cache"))
    assert cache_folder().is_dir()
    warmup = Warmup()
    assert not warmup.ready("linear")
    with warmup._child as child:
        child.stdout.close()  # as it is when the window dies
    assert (child.returncode, capfd.readouterr().err) == (1, "")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize(
    ("display", "words"), [("", "no display"), ("nonsense", "does not answer")]
)
def test_no_display_is_a_message(display, words):
    environment = os.environ | {"DISPLAY": display, "QT_QPA_PLATFORM": "", "WAYLAND_DISPLAY": ""}
    command = [sys.executable, "-m", "sketchfit.ui.cli"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and words in done.stderr and "Traceback" not in done.stderr
