"""Drawing, saving and answering questions, for the tests of files and autosave."""

from contextlib import suppress
from dataclasses import replace

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from sketchfit.engine import InputError
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.project import load_project
from sketchfit.ui import autosave
from sketchfit.ui.files import Files
from sketchfit.ui.preferences import home
from sketchfit.ui.tasks import RUNNING

Button = QMessageBox.StandardButton


DRAWING = """
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget
from sketchfit.ui.cli import main
import sys

def draw():
    (window,) = [w for w in application.topLevelWidgets() if w.objectName() == "window"]
    canvas = window.findChild(QWidget, "canvas").viewport()
    for place in (QPoint(200, 100), QPoint(260, 180), QPoint(320, 120)):
        QTest.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=place)
    print(window.document.data.x.tolist(), flush=True)

application = QApplication([])
QTimer.singleShot(0, draw)
sys.argv = ["sketchfit", "--example", "blank"]
main()
"""


class Window(QWidget):
    def closeEvent(self, event):
        event.setAccepted(self.files.confirm_close())


@pytest.fixture
def start(qtbot, start_session, monkeypatch):
    monkeypatch.setattr(autosave, "DELAY_MS", 10)
    windows = []

    def start():
        windows.append(window := Window())
        window.files = Files(window, start_session())
        window.show()
        return window.files

    yield start
    for window in windows:
        window.files.autosave.close()
    qtbot.waitUntil(lambda: not RUNNING, timeout=30_000)
    for window in windows:
        window.hide()
        window.deleteLater()


@pytest.fixture
def typed(monkeypatch):
    """Choose what the user types into the next file dialog."""
    return lambda path: monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_: (str(path), "")
    )


def draw(files):
    files.document.edit_points(files.document.data.add([[0.25, 0.5]], 1), "Draw")
    return files.document.data


def box_of(files):
    return next((b for b in files.window.findChildren(QMessageBox) if b.isVisible()), None)


def answer(files, button):
    QTimer.singleShot(0, lambda: box_of(files).button(button).click())


def autosaves():
    return list((home() / "autosave").glob("*.sketchfit"))


def wait(qtbot, condition):
    qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)


def sizes_autosaved():
    with suppress(InputError):  # a file was removed as it was read
        return sorted(len(load_project(path).data) for path in autosaves())


def asks_before_closing(files):
    asked = []

    def cancel():
        if box := box_of(files):
            asked.append(box.button(Button.Cancel).click())

    QTimer.singleShot(0, files.window, cancel)
    return not files.window.close() and bool(asked)


def save(qtbot, files, path):
    with qtbot.waitSignal(files.path_changed, timeout=60_000):
        files.save_to(path)
    wait(qtbot, lambda: not RUNNING and files._task is None)


def generate_again(files):
    generated = replace(files.document.shown, data=Recipe(count=50).generate(), authored=None)
    files.document.change(generated, "Generate points")
