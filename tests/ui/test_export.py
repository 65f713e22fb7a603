import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QProgressDialog

from sketchfit.engine import SVM, load_model
from sketchfit.ui import pictures
from sketchfit.ui.dialogs.export import ExportDialog
from sketchfit.ui.document import Work
from sketchfit.ui.theme import theme
from sketchfit.ui.window import MainWindow


@pytest.fixture
def window(qtbot, start_session, settle):
    session = start_session()
    qtbot.addWidget(
        window := MainWindow(session), before_close_func=lambda w: w.files.autosave.close()
    )
    window.show()
    for _ in range(4):
        session.step()
    settle(session, lambda frame: frame.newest_step == 4)
    return window


@pytest.fixture
def show(qtbot, window):
    def show(title):
        window.files.export(title)
        dialog = window.findChildren(ExportDialog)[-1]
        ready(qtbot, dialog)
        return dialog

    return show


@pytest.fixture
def save(qtbot, monkeypatch):
    def save(dialog, path, wait=True):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
        dialog.save.click()
        if wait:
            qtbot.waitUntil(path.exists, timeout=30_000)
        return path

    return save


def ready(qtbot, dialog):
    qtbot.waitUntil(lambda: dialog.verdict.text() != "Working…", timeout=30_000)


def test_the_step_shown_is_previewed_copied_and_saved(window, settle, show, save, tmp_path):
    window.session.seek(2)
    shown = settle(window.session).snapshot
    dialog = show("JSON")
    assert dialog.step.text() == "Step 2 (training has not finished)"
    assert "difference from the model on screen: 0 in any probability" in dialog.verdict.text()
    dialog.copy.click()
    assert QApplication.clipboard().text() == dialog.page.preview.toPlainText()
    assert json.loads(QApplication.clipboard().text())["report"]["steps"] == 2
    x = shown.problem.data.x
    loaded = load_model(save(dialog, tmp_path / "m.json"))
    np.testing.assert_array_equal(loaded.predict_proba(x), shown.predict_proba(x))


def test_the_extension_typed_picks_the_format(qtbot, show, save, tmp_path):
    assert "def predict(" in save(show("JSON"), tmp_path / "model.py").read_text(encoding="utf-8")
    assert b"<svg" in save(show("PNG picture"), tmp_path / "plot.SVG").read_bytes()
    save(show("JSON"), tmp_path / "v1.2", wait=False)
    qtbot.waitUntil((tmp_path / "v1.2.json").exists)
    assert len(list(tmp_path.iterdir())) == 3


def test_no_page_saves_over_a_file_that_the_data_came_from(window, settle, show, save, tmp_path):
    (source := tmp_path / "test.csv").write_text("mine")
    window.session.open(Work(replace(window.document.data, sources=(source,)), SVM()), "Open")
    settle(window.session)
    for title in ("JSON", "Parameters", "Predictions"):
        save(dialog := show(title), source, wait=False)
        assert "it is an input" in dialog.findChild(QMessageBox).text()
    assert source.read_text() == "mine"


def test_every_page_can_be_saved(qtbot, show):
    dialog = show("")
    for page in dialog.pages:
        dialog.choose(page.title)
        ready(qtbot, dialog)
        assert dialog.save.isEnabled(), dialog.verdict.text()


def test_with_no_model_the_dialog_says_why(window, settle, show):
    window.document.edit_points(window.document.data.take(np.arange(0)), "Clear")
    settle(window.session)
    dialog = show("Python")
    assert "Add points" in dialog.verdict.text()
    assert not dialog.save.isEnabled()


def test_predictions_for_another_file(qtbot, window, show, save, tmp_path):
    first, second = window.document.data.feature_names
    (other := tmp_path / "other.csv").write_text(f"{second},note,{first}\n1.5,a,-2\n-1,b,2.5\n")
    (short := tmp_path / "short.csv").write_text(f"{first},note\n1.5,a\n2.5,b\n")
    dialog = show("Predictions")
    assert dialog.page.preview.toPlainText().count("\n") == 1 + len(window.document.data)
    dialog.page.use_file(short)
    ready(qtbot, dialog)
    assert f"no column “{second}”" in dialog.verdict.text()
    dialog.page.use_file(other)
    ready(qtbot, dialog)
    save(dialog, other, wait=False)
    assert "it is an input" in dialog.findChild(QMessageBox).text()
    expected = window.session.frame.snapshot.predict([[-2, 1.5], [2.5, -1]])
    assert save(dialog, tmp_path / "p.csv").read_text().split() == ["prediction", *expected]


def test_a_plot_as_png_and_svg(window, show, save, tmp_path):
    plot = pictures.plots(window)[0]
    with Image.open(save(show("PNG picture"), tmp_path / "p.png")) as image:
        assert image.width == 2 * plot.width()
        key = image.crop((0, 2 * plot.height(), *image.size)).convert("RGB")
        colours = {colour for _, colour in key.getcolors(2**24)}
        assert {theme().colour(slot).getRgb()[:3] for slot in (0, 1)} <= colours
        assert len(image.getcolors(2**24)) > 50
    svg = ElementTree.parse(save(show("SVG picture"), tmp_path / "p.svg"))
    data = window.document.data
    words = {*data.feature_names, *data.classes, "Logistic regression, step 4"}
    assert words <= {text.strip() for text in svg.getroot().itertext()}


def test_a_picture_leaves_out_the_hint(window):
    canvas = window.canvas_panel.canvas
    plain, on_screen = pictures.picture(canvas), canvas.grab().toImage()
    canvas.hinting = True
    assert pictures.picture(canvas) == plain and canvas.grab().toImage() != on_screen


def test_a_picture_of_the_cost_names_its_axis_and_its_curves(window, settle):
    window.session.pin()
    settle(window.session, lambda frame: frame.pins)
    svg = ElementTree.fromstring(pictures.svg_bytes(window.cost.chart))
    words = {text.strip() for text in svg.itertext()}
    assert {"step", "train", "Run 1", "Log loss"} <= words and "test" not in words


def test_the_run_as_a_gif(window, settle, show, save, tmp_path):
    window.session.seek(3)
    settle(window.session)
    with Image.open(save(show("GIF animation"), tmp_path / "run.gif")) as image:
        assert image.n_frames == 5
        assert image.convert("RGB").getpixel((0, 0)) == theme().colour("surface").getRgb()[:3]
    assert settle(window.session).snapshot.step == 3


def test_cancelling_a_gif_writes_nothing(qtbot, window, settle, show, save, tmp_path):
    save(show("GIF animation"), tmp_path / "run.gif", wait=False)
    window.findChild(QProgressDialog, "recording").close()
    qtbot.waitUntil(lambda: not window.findChild(pictures.Recorder))
    assert settle(window.session).snapshot.step == 4
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("last", [1, 47, 48, 10**7])
def test_recorded_steps_span_the_run_without_repeats(last):
    steps = pictures.steps_to_record(last)
    assert (steps[0], steps[-1], len(set(steps))) == (0, last, min(last + 1, pictures.MOST_FRAMES))
