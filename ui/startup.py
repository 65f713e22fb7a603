"""Starting and ending the application."""

import gc
import os
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from types import TracebackType
from typing import Any, get_args

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QSocketNotifier, QTimer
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


@cache
def application() -> QApplication:
    app = QApplication.instance()
    app = app if isinstance(app, QApplication) else QApplication(sys.argv[:1])
    app.setApplicationName("Sketchfit")
    app.setWindowIcon(QIcon(str(ASSETS / "icon.svg")))
    # A thread waits this long for the GIL, and the window wants it many times a frame.
    sys.setswitchinterval(0.0005)
    # Left to itself, Python's collector could run in the worker and destroy Qt objects there.
    app.setProperty("collector", GarbageCollector())
    return app


def open_window(launch: Launch) -> MainWindow:
    """The window, on screen. It starts training once the event loop runs."""
    loaded = load_example("blank") if launch.file else launch.load(lambda share: None)
    scheme: Any = preferences().value("scheme")
    if scheme != theme().scheme and scheme in get_args(Scheme):
        theme().set_scheme(scheme)
    with theme().unstyled():
        window = MainWindow(Session(Document(work_from(loaded))))

    def on_first_model(frame: Frame) -> None:
        if frame.snapshot:
            window.session.framed.disconnect(on_first_model)
            gc.freeze()  # the libraries are loaded for good: no collection need walk them again

    window.session.framed.connect(on_first_model)
    window.opening.launch(launch, loaded)
    window.show()
    QTimer.singleShot(50, window, window.session.start)
    return window


def run_window(launch: Launch) -> int:
    app = application()
    window = open_window(launch)
    session = window.session

    def on_failure(kind: Any, error: BaseException, trace: TracebackType | None) -> None:
        sys.__excepthook__(kind, error, trace)
        session.notice.emit(f"Something went wrong ({kind.__name__}: {error}). Your work is safe.")

    sys.excepthook = on_failure
    with _signals_ending(app):
        status = app.exec()
    window.files.autosave.flush()
    if not session.stop() or RUNNING or window.isVisible():
        # A thread is deep in one long calculation, or a signal left the window open, which Qt
        # would crash on as Python ends. Every file is written whole or not at all.
        os._exit(status)
    return status


@contextmanager
def _signals_ending(app: QApplication) -> Iterator[None]:
    """Ctrl+C, a kill or a closed terminal leaves the event loop, with the shell's usual status."""
    # Python handles a signal only when it next runs, so a socket wakes it.
    heard, told = socket.socketpair()
    told.setblocking(False)
    notifier = QSocketNotifier(heard.fileno(), QSocketNotifier.Type.Read)
    notifier.activated.connect(lambda *_: heard.recv(64))
    signal.set_wakeup_fd(told.fileno())
    endings = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    before = {each: signal.getsignal(each) for each in endings}
    for each in endings:
        if before[each] != signal.SIG_IGN:  # as it is under nohup
            # Through the event loop, because `exit` does nothing before that has begun.
            signal.signal(each, lambda n, _: QTimer.singleShot(0, partial(app.exit, 128 + n)))
    with heard, told:
        yield
        for each, handler in before.items():
            signal.signal(each, handler)
        signal.set_wakeup_fd(-1)
        notifier.setEnabled(False)
