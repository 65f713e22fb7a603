"""Every canvas tool, driven through a real X server while the model trains."""

import json

import numpy as np
from x11 import MIDDLE, RIGHT, WHEEL_UP, desktop  # noqa: F401

# A blank canvas that keeps a file up to date with where its points are on the screen.
SCRIPT = """
import json
from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from sketchfit.engine.data.generators import blank
from sketchfit.engine.models.registry import MODELS, watchable
from sketchfit.ui.actions import action
from sketchfit.ui.canvas.panel import CanvasPanel
from sketchfit.ui.document import Document, Work
from sketchfit.ui.session import Session

application = QApplication([])
document = Document(Work(blank("classification"), watchable(MODELS["logistic"], "classification")))
session = Session(document)
panel = CanvasPanel(session)
action(panel, "undo", "Undo", document.undo, keys="Ctrl+Z")
canvas = panel.canvas


def report():
    lens = canvas.sketch.lens
    corner = canvas.mapToGlobal(canvas.position_of(lens.across[0], lens.up[1]))
    state = {
        "points": (np.column_stack(canvas.sketch.pixels()) + corner.toTuple()).tolist(),
        "classes": document.data.y.tolist(),
        "last": document.undo_name,
        "idle": canvas.hand.using is None,
        "step": session.frame.newest_step,
        "reading": canvas.reading,
    }
    Path("next.json").write_text(json.dumps(state))
    Path("next.json").replace("state.json")


timer = QTimer(interval=20, timeout=report)
timer.start()
panel.setWindowTitle("Sketchfit")
panel.setGeometry(0, 0, 780, 620)
panel.show()
report()
session.start()
session.play()
application.exec()
"""


def test_every_tool_with_a_real_mouse(desktop, tmp_path):  # noqa: F811
    def state():
        return json.loads((tmp_path / "state.json").read_text())

    def after(edit, check=lambda points: True):
        """The points and their classes, once this edit is the last and the button is up."""

        def finished():
            now = state()
            points = np.reshape(now["points"], (-1, 2))
            return (
                now["last"] == edit and now["idle"] and check(points) and (points, now["classes"])
            )

        return desktop.wait_until(finished)

    def at(*places):
        return lambda points: len(points) == len(places) and np.allclose(points, places, atol=1.5)

    (tmp_path / "canvas.py").write_text(SCRIPT)
    desktop.launch(script="canvas.py")
    desktop.wait_until((tmp_path / "state.json").exists)

    desktop.click(200, 200)
    desktop.key("2")
    desktop.click(600, 200)
    desktop.click(400, 100)
    assert after("Add point", at((200, 200), (600, 200), (400, 100)))[1] == [0, 1, 1]
    desktop.click(402, 101, RIGHT)
    after("Remove point", at((200, 200), (600, 200)))
    desktop.wait_until(lambda: state()["step"] > 5, seconds=240)
    desktop.move(610, 210)
    desktop.wait_until(lambda: "B (" in state()["reading"])

    desktop.key("m")
    desktop.drag((200, 200), (240, 160))
    after("Move", at((240, 160), (600, 200)))
    desktop.drag((150, 120), (650, 250))
    desktop.drag((400, 180), (400, 200))
    after("Move", at((240, 180), (600, 220)))

    desktop.key("b", "3")
    desktop.drag((150, 350), (450, 350))
    points, classes = after("Brush")
    sprayed = len(points)
    assert sprayed > 30
    assert set(classes[2:]) == {2}
    assert np.abs(points[2:, 1] - 350).max() < 34

    desktop.key("l", "1")
    desktop.drag((200, 470), (600, 470))
    points, classes = after("Line")
    assert len(points) - sprayed in (40, 41)
    assert abs(points[sprayed:, 1].mean() - 470) < 8

    desktop.key("r", "2")
    desktop.drag((100, 350), (500, 350))
    assert after("Relabel")[1][2:sprayed].count(1) >= sprayed - 4

    desktop.key("e")
    desktop.drag((150, 470), (650, 470))
    assert len(after("Erase")[0]) <= sprayed + 1
    desktop.key(*["ctrl+z"] * 4)
    after("Move", at((240, 180), (600, 220)))

    desktop.key("h")
    desktop.drag((400, 400), (420, 430))
    after("Move", at((260, 210), (620, 250)))
    desktop.key("p")
    desktop.drag((400, 400), (380, 370), MIDDLE)
    after("Move", at((240, 180), (600, 220)))
    desktop.click(240, 180, WHEEL_UP)
    after("Move", at((240, 180), (672, 228)))

    desktop.key("shift+Delete")
    after("Clear", lambda points: not len(points))
    assert "Traceback" not in desktop.output
