"""Projects, saved points and recent files."""

from dataclasses import replace

import numpy as np
from files_user import (
    Button,
    answer,
    asks_before_closing,
    autosaves,
    box_of,
    draw,
    generate_again,
    save,
    wait,
)

from sketchfit.engine import SVM, read_table
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.project import load_project
from sketchfit.ui.document import Work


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
