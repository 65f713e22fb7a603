"""Unsaved work survives a crash, a signal, and opening something else."""

import os
import subprocess
import sys
import threading

import pytest
from files_user import (
    DRAWING,
    Button,
    answer,
    asks_before_closing,
    autosaves,
    box_of,
    draw,
    generate_again,
    save,
    sizes_autosaved,
    wait,
)

from sketchfit.engine import SVM
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.project import load_project
from sketchfit.ui import autosave
from sketchfit.ui.document import Work
from sketchfit.ui.preferences import home
from sketchfit.ui.tasks import RUNNING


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
