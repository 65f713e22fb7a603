"""Starting and ending the application."""

import gc
import os
import signal
import sys
from types import TracebackType
from typing import Any, get_args

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from sketchfit.engine.frames import Frame
from sketchfit.ui.cli.launch import Launch
from sketchfit.ui.document import Document
from sketchfit.ui.opening import load_example, work_from
from sketchfit.ui.preferences import preferences
from sketchfit.ui.session import Session
from sketchfit.ui.tasks import RUNNING
from sketchfit.ui.theme import ASSETS, Scheme, theme
from sketchfit.ui.window import MainWindow


def open_window(launch: Launch) -> MainWindow:
    """The window, on screen. It starts training once the event loop runs."""
    loaded = load_example("blank") if launch.file else launch.load(lambda share: None)
    scheme: Any = preferences().value("scheme")
    if scheme != theme().scheme and scheme in get_args(Scheme):
        theme().set_scheme(scheme)
    window = MainWindow(Session(Document(work_from(loaded))))
    window.opening.launch(launch, loaded)
    window.show()
    QTimer.singleShot(50, window, window.session.start)
    return window


def run_window(launch: Launch) -> int:
    application = QApplication.instance() or QApplication(sys.argv[:1])
    application.setApplicationName("Sketchfit")
    QApplication.setWindowIcon(QIcon(str(ASSETS / "icon.svg")))
    # A thread waits this long for the GIL, and the window wants it many times a frame.
    sys.setswitchinterval(0.0005)
    # Left to itself, the collector could run in the worker and destroy Qt objects there.
    collector = GarbageCollector()
    window = open_window(launch)
    session = window.session

    def on_first_model(frame: Frame) -> None:
        if frame.snapshot:
            session.framed.disconnect(on_first_model)
            gc.freeze()  # the libraries are loaded for good: no collection need walk them again

    def on_failure(kind: Any, error: BaseException, trace: TracebackType | None) -> None:
        sys.__excepthook__(kind, error, trace)
        session.notice.emit(f"Something went wrong ({kind.__name__}: {error}). Your work is safe.")

    session.framed.connect(on_first_model)
    sys.excepthook = on_failure
    signal.signal(signal.SIGINT, lambda *_: application.exit(130))
    status = application.exec()
    collector.timer.stop()
    if not session.stop() or RUNNING:
        # A thread is deep in one long calculation. Every file is written whole or not at all.
        sys.stdout.flush()
        os._exit(status)
    return status
