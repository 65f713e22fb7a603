import os
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from sketchfit.engine import SVM, InputError, read_table
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.project import load_project
from sketchfit.ui import autosave
from sketchfit.ui.document import Work
from sketchfit.ui.files import Files
from sketchfit.ui.preferences import home
from sketchfit.ui.tasks import RUNNING

Button = QMessageBox.StandardButton
# The real application, which draws with the mouse once it is up and then waits to be killed.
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


def test_points_come_back_after_the_application_is_killed(start, qtbot):
    with subprocess.Popen(
        [sys.executable, "-c", DRAWING], stdout=subprocess.PIPE, text=True
    ) as app:
        try:
            drawn = app.stdout.readline().strip()
            wait(qtbot, autosaves)
            files = start()
            assert files.autosave.orphan() is None  # its window is still alive
        finally:
            app.kill()
    files.offer_recovery()
    wait(qtbot, lambda: box_of(files))
    box_of(files).button(Button.Open).click()
    wait(qtbot, lambda: files.document.unsaved)
    assert len(files.document.data) == 3
    assert str(files.document.data.x.tolist()) == drawn
    assert len(autosaves()) == 1


def test_a_project_keeps_its_run_pins_and_lesson(start, qtbot, settle, typed, tmp_path):
    files, other = start(), start()
    for _ in range(5):
        files.session.step()
    settle(files.session, lambda frame: frame.newest_step == 5)
    files.session.pin()
    data = draw(files)
    files.document.set_lesson("Look\nat this")
    typed(tmp_path / "week.1")
    assert files.save()
    wait(qtbot, lambda: files.path and not autosaves())
    assert files.recent() == [files.path] == [tmp_path / "week.1.sketchfit"]
    assert not files.document.unsaved

    other.open_project(files.path)
    wait(qtbot, lambda: other.path)
    frame = settle(other.session)
    assert (frame.newest_step, len(frame.pins), len(frame.changes)) == (5, 1, 1)
    assert other.document.work.lesson == "Look\nat this"
    np.testing.assert_array_equal(other.document.data.x, data.x)
    other.session.step()
    assert settle(other.session, lambda frame: frame.newest_step == 6).changes == frame.changes


def test_save_never_puts_other_work_over_a_project(start, qtbot, tmp_path):
    files = start()
    files.save_to(tmp_path / "a.sketchfit")
    wait(qtbot, lambda: files.path)
    files.session.open(Work(Recipe().generate(), SVM()), "Open")
    assert files.path is None
    files.document.undo()
    assert files.path == tmp_path / "a.sketchfit"


def test_a_damaged_project_changes_nothing(start, qtbot, tmp_path):
    files = start()
    data = draw(files)
    (tmp_path / "bad.sketchfit").write_text("?")
    files.open_project(tmp_path / "bad.sketchfit")
    wait(qtbot, lambda: box_of(files))
    assert "bad.sketchfit" in box_of(files).text()
    assert (files.document.data, files.recent()) == (data, [])


def test_two_windows_autosave_apart_and_off_their_thread(start, qtbot, monkeypatch):
    threads, save = set(), autosave.save_project
    monkeypatch.setattr(
        autosave, "save_project", lambda *a: (threads.add(threading.current_thread()), save(*a))
    )
    one, two = start(), start()
    sizes = {len(draw(one)), draw(two) and len(draw(two))}
    wait(qtbot, lambda: {len(load_project(path).data) for path in autosaves()} == sizes)
    assert threading.main_thread() not in threads
    assert one.autosave.orphan() is None
    one.document.undo()
    wait(qtbot, lambda: len(autosaves()) == 1)
    assert len(load_project(autosaves()[0]).data) == max(sizes)


def test_an_autosave_that_fails_says_so(start, qtbot):
    (home() / "autosave").write_text("in the way")
    files = start()
    with qtbot.waitSignal(files.session.notice) as notice:
        draw(files)
    assert "Autosave failed" in notice.args[0]


def test_closing_asks_only_about_the_users_own_work(start, qtbot):
    untouched, drawn = start(), start()
    untouched.document.set_model(SVM(), "Model")
    assert untouched.window.close()
    draw(drawn)
    wait(qtbot, autosaves)
    answer(drawn, Button.Cancel)
    assert not drawn.window.close()
    drawn.session.open(Work(Recipe().generate(), SVM()), "Open")
    answer(drawn, Button.Cancel)
    assert not drawn.window.close()  # the drawing that was put aside still counts
    assert autosaves()
    answer(drawn, Button.Discard)
    assert drawn.window.close()
    assert not list((home() / "autosave").iterdir())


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


def test_every_drawing_put_aside_is_autosaved_and_offered_back(start, qtbot):
    files = start()
    draw(files)
    files.session.open(Work(Recipe(count=20).generate(), SVM()), "Open")
    draw(files)
    generate_again(files)
    draw(files)
    wait(qtbot, lambda: sizes_autosaved() == [21, 51, 201])
    left = {path: path.read_bytes() for path in autosaves()}
    files.autosave.close()
    for path, content in left.items():
        path.write_bytes(content)

    (files := start()).offer_recovery()
    recovered = set()
    for _ in left:
        wait(qtbot, lambda: box_of(files))
        with qtbot.waitSignal(files.document.opened, timeout=60_000):
            box_of(files).button(Button.Open).click()
        recovered.add(len(files.document.data))
    assert recovered == {21, 51, 201}
    wait(qtbot, lambda: not RUNNING and sizes_autosaved() == [21, 51, 201])


def test_saving_one_drawing_does_not_excuse_another(start, qtbot, tmp_path):
    files = start()
    draw(files)
    generate_again(files)
    assert asks_before_closing(files)
    draw(files)
    save(qtbot, files, tmp_path / "a.sketchfit")
    assert asks_before_closing(files)
    wait(qtbot, lambda: sizes_autosaved() == [201])


def test_points_left_behind_by_a_branch_are_put_aside(start, qtbot, settle, tmp_path):
    files = start()
    files.session.step()
    settle(files.session, lambda frame: frame.newest_step == 1)
    draw(files)
    files.session.seek(0)
    settle(files.session)
    files.document.set_model(files.document.model.changed(rate=0.01), "Rate")
    save(qtbot, files, tmp_path / "a.sketchfit")
    assert len(load_project(files.path).data) == 200
    assert asks_before_closing(files)
    wait(qtbot, lambda: sizes_autosaved() == [201])


def test_unsaved_means_unlike_its_own_file(start, qtbot, tmp_path):
    files = start()
    document = files.document
    document.edit_points(document.data.remove(np.arange(100)), "Erase")
    save(qtbot, files, tmp_path / "a.sketchfit")
    document.undo()
    assert document.unsaved
    document.redo()
    files.session.open(Work(Recipe().generate(), SVM()), "Open")
    document.set_lesson("Mine")
    generate_again(files)
    assert document.unsaved
    save(qtbot, files, tmp_path / "b.sketchfit")
    assert not asks_before_closing(files)
    for _ in range(3):
        document.undo()
    assert not document.unsaved


def test_an_edit_made_while_saving_is_still_unsaved(start, qtbot, tmp_path):
    files = start()
    draw(files)
    files.save_to(tmp_path / "a.sketchfit")
    draw(files)
    wait(qtbot, lambda: files.path and files._task is None)
    assert len(load_project(files.path).data) == 201
    assert asks_before_closing(files)


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_a_signal_ends_the_application_and_keeps_its_last_points():
    never = "from sketchfit.ui import autosave; autosave.DELAY_MS = 10**9"
    command = [sys.executable, "-c", never + DRAWING]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
        try:
            app.stdout.readline()
            app.terminate()
            assert app.wait(60) == 143
        finally:
            app.kill()
    assert sizes_autosaved() == [3]


def test_saving_on_the_way_out_closes_only_if_it_works(start, qtbot, typed, tmp_path):
    files = start()
    data = draw(files)
    files.save_to(tmp_path / "absent" / "a.sketchfit")
    assert not files.window.close()
    wait(qtbot, lambda: box_of(files))
    box_of(files).close()
    qtbot.wait(50)
    assert files.window.isVisible()
    typed(tmp_path / "a.sketchfit")
    answer(files, Button.Save)
    files.window.close()
    wait(qtbot, lambda: not files.window.isVisible())
    assert len(load_project(tmp_path / "a.sketchfit").data) == len(data)


def test_points_are_saved_as_csv_but_never_over_their_source(start, qtbot, typed, tmp_path):
    files = start()
    (source := tmp_path / "source.csv").write_text("old")
    files.session.open(Work(replace(files.document.data, sources=(source,)), SVM()), "Open")
    data = draw(files)
    typed(source)
    files.save_points()
    assert "it is an input" in box_of(files).text()
    typed(tmp_path / "points.csv")
    files.save_points()
    wait(qtbot, lambda: not files.document.unsaved)
    np.testing.assert_array_equal(read_table(tmp_path / "points.csv").dataset().x, data.x)
    assert source.read_text() == "old"


def test_recent_files_are_newest_first_and_few(start, tmp_path):
    paths = [tmp_path / f"{i}, é.csv" for i in range(12)]
    files = start()
    for path in [*paths, paths[5]]:
        files.remember(path)
    assert start().recent() == [paths[i] for i in (5, 11, 10, 9, 8, 7, 6, 4, 3, 2)]
