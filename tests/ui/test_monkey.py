"""Random actions on the real window while it trains.

For a long run: MONKEY_ACTIONS=50000 MONKEY_SEED=7 pytest tests/ui/test_monkey.py
"""

import logging
import os
import random
from collections import deque

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QMenu,
    QMessageBox,
    QSlider,
    QToolButton,
)

from sketchfit.engine.examples import examples
from sketchfit.engine.models.registry import MODELS

ACTIONS = int(os.environ.get("MONKEY_ACTIONS", 400))
SEED = int(os.environ.get("MONKEY_SEED", 0))
TYPED = [
    *("", "0", "1", "2", "3", "7", "40", "-1", "0.5", "0,25", "1e-9", "1e9", "1e400", "nan", "abc"),
    *("4,4", "1, 2", "0.1 0.2 0.3", "sin(x)", "x1*x2, x1^2", "log(x)", "1/x1", "<b>x", "x("),
]
TABLES = {
    "mixed.csv": "size,<b>kind</b>,when,label\n"
    + "".join(
        f"{i * 1.5 or 'NA'},{'ab'[i % 2]},2024-01-{i + 1:02},{'yes' if i % 3 else '=no'}\n"
        for i in range(24)
    ),
    "curve.csv": "x;y\n" + "".join(f"{i},5;{i * i}\n" for i in range(30)),
    "one.csv": "dose,outcome\n" + "".join(f"{i * i},{'ab'[i > 9 or i == 5]}\n" for i in range(20)),
    "broken.csv": 'a,b\n1,2\n3,"4\n',
}


class Monkey:
    def __init__(self, window, folder, monkeypatch):
        self.window, self.session, self.folder = window, window.session, folder
        self.random, self.recent = random.Random(SEED), deque(maxlen=15)
        for name, text in TABLES.items():
            (folder / name).write_text(text, encoding="utf-8")
        monkeypatch.setattr(QFileDialog, "getOpenFileName", self.file_to_open)
        monkeypatch.setattr(QFileDialog, "getSaveFileName", self.file_to_save)
        monkeypatch.setattr(QMessageBox, "exec", lambda box: self.answer(box))

    def answer(self, box):
        answer = box.standardButton(self.random.choice(box.buttons()))
        box.done(answer)
        return answer

    def file_to_open(self, *_, **__):
        return str(self.random.choice(sorted(self.folder.iterdir()))), ""

    def file_to_save(self, parent, caption="", suggested="", *_, **__):
        return str(self.folder / f"saved{os.path.splitext(suggested)[1]}"), ""  # noqa: PTH122

    def act(self):
        moves = {
            **{self.stroke: 22, self.trigger: 20, self.slide: 14, self.choose: 8, self.press: 12},
            **{self.type: 6, self.poke: 4, self.play: 6, self.switch_model: 3, self.example: 2},
            **{self.key: 8, self.close: 0.2},
        }
        if self.dialogs():
            moves = {self.press: 5, self.choose: 2, self.type: 1, self.poke: 1, self.dismiss: 3}
        (move,) = self.random.choices(list(moves), list(moves.values()))
        self.recent.append([move.__name__])
        move()
        QTest.qWait(self.random.choice([0, 1, 1, 5]))
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def dialogs(self):
        return [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]

    def pick(self, kind, allowed=lambda widget: True):
        top = QApplication.activeModalWidget() or [self.window, *self.dialogs()][-1]
        found = [
            w for w in top.findChildren(kind) if w.isVisible() and w.isEnabled() and allowed(w)
        ]
        widget = self.random.choice(found) if found else None
        self.recent[-1].append(widget and (widget.objectName() or widget.accessibleName()))
        return widget

    def point_in(self, widget):
        return QPoint(
            self.random.randint(0, widget.width()), self.random.randint(0, widget.height())
        )

    def drag(self, view, button=Qt.MouseButton.LeftButton):
        surface = view.viewport()
        QTest.mousePress(surface, button, pos=(point := self.point_in(surface)))
        for _ in range(self.random.choice([0, 0, 2, 5])):
            QTest.mouseMove(surface, point := (3 * point + self.point_in(surface)) / 4)
        QTest.mouseRelease(surface, button, pos=point)

    def stroke(self):
        buttons = [Qt.MouseButton.LeftButton] * 6 + [Qt.MouseButton.RightButton]
        self.drag(self.window.canvas_panel.canvas, self.random.choice(buttons))

    def poke(self):
        if view := self.pick(QGraphicsView):
            self.drag(view)

    def trigger(self):
        for menu in self.window.findChildren(QMenu):
            menu.aboutToShow.emit()
        menus = self.window.menus.menus
        menu = self.random.choice(
            [menu for menu in menus if menu is not self.window.menus.examples]
        )
        entry = QAction()
        while menu and menu.actions():
            entry = self.random.choice(menu.actions())
            menu = next(
                (m for m in self.window.findChildren(QMenu) if m.menuAction() is entry), None
            )
        self.recent[-1].append(entry.text())
        # Restyling the whole window is slow, and a few times is enough.
        restyles = entry.objectName() in ("present", "light", "dark", "system")
        if entry.objectName() != "quit" and not (restyles and self.random.random() < 0.7):
            entry.trigger()
        if self.window.menus.present.isChecked() and self.random.random() < 0.3:
            self.window.menus.present.trigger()

    def press(self):
        def opens_no_menu(button):
            return not (isinstance(button, QToolButton) and button.menu())

        button = self.pick(QAbstractButton, opens_no_menu)
        if button and button.objectName() != "present_button":
            button.click()

    def slide(self):
        if slider := self.pick(QSlider):
            low, high = slider.minimum(), slider.maximum()
            slider.setValue(self.random.choice([low, high, self.random.randint(low, high)]))
            self.recent[-1].append(slider.value())

    def choose(self):
        if (box := self.pick(QComboBox)) and box.count():
            box.setCurrentIndex(index := self.random.randrange(box.count()))
            self.recent[-1].append(box.currentText())
            if box.currentText():
                box.textActivated.emit(box.currentText())
                box.activated.emit(index)

    def type(self):
        if field := self.pick(QLineEdit):
            field.setText(text := self.random.choice(TYPED))
            field.setModified(True)
            self.recent[-1].append(text)
            field.editingFinished.emit()

    def key(self):
        name = self.random.choice(["Tab", "Tab", "Backtab", "Left", "Up", "Delete", "Escape"])
        self.recent[-1].append(name)
        QTest.keyClick(self.window.focusWidget() or self.window, getattr(Qt.Key, f"Key_{name}"))

    def play(self):
        self.session.play()

    def switch_model(self):
        self.recent[-1].append(name := self.random.choice(list(MODELS)))
        self.window.model_panel.choose(name)

    def example(self):
        self.recent[-1].append(name := self.random.choice(list(examples())))
        self.window.opening.open_example(name)

    def dismiss(self):
        self.dialogs()[-1].reject()

    def close(self):
        if self.window.document.unsaved:
            self.window.close()


@pytest.mark.qt_log_level_fail("WARNING")
@pytest.mark.qt_log_ignore("This plugin does not support")
def test_random_use_leaves_no_error_and_no_stale_picture(
    window, settle, tmp_path, monkeypatch, caplog
):
    monkey, session, document = (
        Monkey(window, tmp_path, monkeypatch),
        window.session,
        window.document,
    )
    checked = 0
    for count in range(1, ACTIONS + 1):
        monkey.act()
        window.show()
        failures = [record for record in caplog.records if record.levelno >= logging.ERROR]
        assert not failures, (count, list(monkey.recent))
        if count % 20:
            continue
        frame = settle(session)
        if frame.snapshot:
            checked += 1
            shown = frame.snapshot.problem.data
            assert frame.snapshot.model == document.model, (count, list(monkey.recent))
            for name in ("x", "y", "held_out"):
                same = np.array_equal(getattr(shown, name), getattr(document.data, name), True)
                assert same, (count, list(monkey.recent))
        else:
            assert frame.message and not frame.figures
    assert checked > ACTIONS / 20 / 4
