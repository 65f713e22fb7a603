"""The real program, which also answers a test's questions about what is on its screen."""

import json
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from sketchfit.ui import startup
from sketchfit.ui.cli import main


def watched(launch, open_window=startup.open_window):
    window = open_window(launch)
    canvas, session = window.canvas_panel.canvas, window.session

    def widget(name):
        return next(w for w in window.findChildren(QWidget, name) if w.isVisible())

    def spot(name, share=0.5):
        found = widget(name)
        return found.mapToGlobal(
            QPoint(round(share * found.width()), found.height() // 2)
        ).toTuple()

    def handle(name):
        slider = widget(name)
        share = (slider.value() - slider.minimum()) / (slider.maximum() - slider.minimum())
        return spot(name, (7 + share * (slider.width() - 14)) / slider.width())

    def menu_entry(text):
        menu = QApplication.activePopupWidget()
        entry = menu and next((each for each in menu.actions() if text in each.text()), None)
        return entry and menu.mapToGlobal(menu.actionGeometry(entry).center()).toTuple()

    def list_entry(name, text):
        box = widget(name)
        (item,) = box.findItems(text, Qt.MatchFlag.MatchContains)
        return box.viewport().mapToGlobal(box.visualItemRect(item).center()).toTuple()

    def file_dialog():
        modal = QApplication.activeModalWidget()
        return isinstance(modal, QFileDialog) and modal.windowHandle().isExposed() and modal.winId()

    names = {"window": window, "session": session, "document": session.document, "canvas": canvas}
    names |= {"widget": widget, "spot": spot, "handle": handle, "menu_entry": menu_entry}
    names |= {"list_entry": list_entry, "file_dialog": file_dialog}

    def answer():
        if (question := Path("question")).exists():
            text = question.read_text(encoding="utf-8")
            question.unlink()
            try:
                value = eval(text, names | {"frame": session.frame, "now": session.frame.snapshot})
            except (AttributeError, KeyError, StopIteration):
                value = None  # not there yet
            Path("draft").write_text(json.dumps([value], default=lambda array: array.tolist()))
            Path("draft").replace("answer")

    QTimer(window, interval=10, timeout=answer).start()
    return window


startup.open_window = watched
main()
