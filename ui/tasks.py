"""Slow work away from the window's thread, with progress and Cancel."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot
from PySide6.QtWidgets import QProgressDialog, QWidget

from sketchfit.engine.errors import Cancelled, InputError
from sketchfit.engine.typedefs import Progress
from sketchfit.ui.widgets import plain_label, show_error

_SHOW_PROGRESS_AFTER_MS = 400


class Task(QObject):
    """Runs `work(progress)` on a thread, then `done(result)` or `failed(message)` on the window's.

    With a `title`, a slow one shows a progress dialog. After `cancel`, neither is called.
    """

    progressed = Signal(float)
    _ended = Signal(object, str)

    def __init__(
        self,
        parent: QWidget,
        work: Callable[[Progress], Any],
        done: Callable[[Any], None],
        failed: Callable[[str], None] | None = None,
        title: str = "",
    ) -> None:
        # No Qt parent: the thread signals through this object, so it must outlive any widget.
        super().__init__()
        self._owner, self._work, self._done, self._failed = parent, work, done, failed
        self._title, self._cancelled = title, False
        self._dialog: QProgressDialog | None = None
        self._ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        self.progressed.connect(self._show_share, Qt.ConnectionType.QueuedConnection)
        parent.destroyed.connect(self._orphaned)
        if title:
            QTimer.singleShot(_SHOW_PROGRESS_AFTER_MS, self, self._show_dialog)
        RUNNING.add(self)
        self._thread = threading.Thread(target=self._run, name=title or "task", daemon=True)
        self._thread.start()

    @Slot()
    def cancel(self) -> None:
        self._cancelled = True
        self._close_dialog()

    def _run(self) -> None:
        result, message = None, ""
        try:
            result = self._work(self._progress)
        except Cancelled:
            pass  # `_finish` sees that it was cancelled
        except InputError as error:
            message = str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("A background task failed")
            message = f"That failed ({type(error).__name__}: {error})."
        self._ended.emit(result, message)

    def _progress(self, share: float) -> None:
        if self._cancelled:
            raise Cancelled
        self.progressed.emit(share)

    @Slot()
    def _show_dialog(self) -> None:
        if self in RUNNING and not self._cancelled:
            self._dialog = dialog = QProgressDialog(self._owner)
            dialog.setWindowTitle("Sketchfit")
            dialog.setLabel(plain_label(self._title))
            dialog.setRange(0, 0)
            dialog.setAutoReset(False)
            dialog.setMinimumWidth(360)
            dialog.canceled.connect(self.cancel)
            dialog.show()

    @Slot(float)
    def _show_share(self, share: float) -> None:
        if self._dialog:
            self._dialog.setRange(0, 1000)
            self._dialog.setValue(round(1000 * share))

    @Slot()
    def _orphaned(self) -> None:
        self._cancelled, self._dialog = True, None

    def _close_dialog(self) -> None:
        if self._dialog:
            self._dialog.hide()
            self._dialog.deleteLater()
            self._dialog = None

    @Slot(object, str)
    def _finish(self, result: Any, message: str) -> None:
        self._thread.join()  # it may still be inside the signal that it sent through this object
        RUNNING.discard(self)
        self._close_dialog()
        self.deleteLater()
        if self._cancelled:
            return
        if not message:
            self._done(result)
        elif self._failed:
            self._failed(message)
        else:
            show_error(self._owner, message)


RUNNING: set[Task] = set()
