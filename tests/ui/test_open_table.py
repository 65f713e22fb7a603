import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QListView, QMessageBox, QProgressDialog, QPushButton, QWidget
from reference import reference_file

from sketchfit.engine import readers
from sketchfit.engine.data.generators import Recipe
from sketchfit.engine.models.registry import MODELS, watchable
from sketchfit.ui.dialogs.open_table import TableOpener
from sketchfit.ui.tasks import RUNNING

PETS = "weight,height,<b>pet\n4,25,cat\n30,60,dog\n5,,cat\n25,55,dog\n3,22,cat\n41,70,dog\n"


@pytest.fixture
def session(start_session):
    return start_session(Recipe().generate(), watchable(MODELS["logistic"], "classification"))


@pytest.fixture
def opener(qtbot, session):
    window = QWidget()
    qtbot.addWidget(window)
    window.show()
    yield TableOpener(window, session)
    qtbot.waitUntil(lambda: not RUNNING)


@pytest.fixture
def ready(qtbot, opener):
    def wait():
        qtbot.waitUntil(lambda: not RUNNING, timeout=60_000)
        return opener.dialog

    return wait


def choose(box, text):
    box.setCurrentIndex(box.findText(text, Qt.MatchFlag.MatchStartsWith))
    box.activated.emit(box.currentIndex())


def untick(dialog, place):
    dialog.columns.setData(dialog.columns.index(place), 0, Qt.ItemDataRole.CheckStateRole)


def test_enter_opens_what_the_preview_shows(opener, session, ready, qtbot, tmp_path):
    path, before = tmp_path / "pets.csv", session.document.work
    path.write_text(PETS)
    opener.open(path)
    dialog = ready()
    preview = dialog.preview.model()
    assert preview.headerData(2, Qt.Orientation.Horizontal) == "<b>pet\ncategory"
    assert "<b>" not in preview.headerData(
        2, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole
    )
    assert preview.index(1, 0).data() == "30"
    assert "Dropped 1 row" in dialog.notes.toPlainText()
    assert session.document.work is before
    choose(dialog.missing, "Fill")
    with qtbot.waitSignal(opener.opened) as opened:
        qtbot.keyClick(dialog.target, Qt.Key.Key_Return)
    work = session.document.work
    assert (opened.args, work.data.sources, len(work.data)) == ([path], (path,), 6)
    assert session.document.undo_name == "Open pets.csv"


def test_penguins_train_with_only_the_target_chosen(opener, session, ready, settle):
    opener.open(reference_file("wild/penguins.csv"))
    choose(ready().target, "species")
    ready().accept()
    session.set_speed(float("inf"))
    session.play()
    frame = settle(session, lambda frame: frame.scored and frame.scored.headline[0] >= 0.97)
    assert len(frame.snapshot.problem.data.features) == 7


def test_columns_are_chosen_again_and_the_model_follows_the_task(opener, session, ready):
    opener.paste(PETS.replace(",", "\t"))
    ready().accept()
    document = session.document
    document.change(replace(document.work, data=document.data.hold_out(0.4)), "Hold out")
    before = document.work
    opener.choose_columns()
    ready().accept()
    assert document.work is before

    opener.choose_columns()
    choose(ready().target, "weight")
    untick(ready(), 2)
    ready().accept()
    assert (document.data.feature_names, document.data.task) == (["height"], "regression")
    assert (document.model.name, document.data.held_out.sum()) == ("linear", 2)


def test_dropping_a_feature_keeps_the_settings(opener, session, ready):
    opener.paste(PETS)
    assert ready().summary.text() == "Predict “<b>pet” (2 classes) from 2 features, on 5 rows."
    ready().accept()
    session.document.set_model(tuned := MODELS["svm"](C=30, task="classification"), "Tune")
    opener.choose_columns()
    untick(ready(), 1)
    ready().accept()
    assert (session.document.data.feature_names, session.document.model) == (["weight"], tuned)


@pytest.mark.parametrize("across", [10, 60], ids=["box", "name"])
def test_a_click_anywhere_on_a_feature_ticks_it(opener, ready, qtbot, across):
    opener.paste(PETS)
    view = ready().findChild(QListView, "features")
    for place, features in (0, ["height"]), (2, ["height"]), (0, ["weight", "height"]):
        spot = QPoint(across, view.visualRect(view.model().index(place)).center().y())
        qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=spot)
        assert ready().dataset.feature_names == features


def test_an_impossible_choice_is_explained_and_cannot_be_opened(opener, session, ready):
    before = session.document.work
    opener.paste(PETS)
    choose(ready().task, "Regression")
    opener.dialog.accept()
    assert "needs a target of numbers" in ready().summary.text()
    assert not opener.dialog.open_button.isEnabled()
    choose(ready().task, "Classification")
    assert ready().open_button.isEnabled()
    assert session.document.work is before


def test_an_override_settles_an_ambiguous_file(opener, session, ready, tmp_path):
    path = tmp_path / "prices.csv"
    path.write_text("size;price\n12;1,234\n15;2,345\n21;3,456\n")
    opener.open(path)
    assert "‘Decimal mark’" in ready().failure.text()
    choose(opener.dialog.options.boxes["decimal"], "Comma")
    ready().accept()
    assert session.document.data.y.tolist() == [1.234, 2.345, 3.456]


def test_a_typed_override_reads_again_and_waits_to_be_seen(opener, ready, qtbot):
    opener.paste("a~b\n1~2\n3~5\n4~9\n")
    editor = ready().options.boxes["delimiter"].lineEdit()
    editor.selectAll()
    qtbot.keyClicks(editor, "~")
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    assert ready().table.names == ["a", "b"]


def test_a_failed_or_cancelled_open_changes_nothing(opener, session, ready, tmp_path):
    before = session.document.work
    opener.open(tmp_path / "absent.csv")
    assert ready() is None
    assert "absent.csv" in opener.parent().findChild(QMessageBox).text()
    opener.paste(PETS)
    choose(ready().missing, "Fill")
    opener.dialog.accept()
    opener.dialog.reject()
    assert ready() is None
    assert session.document.work is before


def test_cancel_lets_go_of_a_reader_that_lags(opener, session, ready, qtbot, monkeypatch, tmp_path):
    released, window = threading.Event(), opener.parent()

    def lagging(path, progress):
        released.wait(60)
        return readers.read_pasted("late,y\n1,2\n3,5\n")

    monkeypatch.setattr(readers, "read_table", lagging)
    opener.open(tmp_path / "slow.csv")
    qtbot.waitUntil(lambda: window.findChild(QProgressDialog) is not None)
    waiting = window.findChild(QProgressDialog)
    waiting.findChild(QPushButton).click()
    assert not waiting.isVisible()
    opener.paste(PETS)
    qtbot.waitUntil(lambda: opener.dialog is not None)
    released.set()
    assert ready().table.names == ["weight", "height", "<b>pet"]
