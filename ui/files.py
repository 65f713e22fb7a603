"""Projects, exports, autosave and recent files: all that puts the user's work on disk."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from sketchfit.ui.session import Session


class Files(QObject):
    """The window builds one of these, and uses only what is here.

    Every chart in the window is a widget with the property `picture` set to its title.
    """

    path_changed = Signal()

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self.path: Path | None = None  # the project file, once there is one
        # For the File menu, in order. "save" and "export" are also in the toolbar.
        self.actions: list[QAction] = []

    def open_project(self, path: Path) -> None:
        """In the background; a failure is shown and changes nothing."""

    def recent(self) -> list[Path]:
        return []

    def remember(self, path: Path) -> None:
        """Put a table or a project at the top of the recent files."""

    def offer_recovery(self) -> None:
        """Called once the window is up. Offers what a crash left behind, if anything."""

    def confirm_close(self) -> bool:
        """Ask, if closing would lose work. True means closing now, so the autosave can go."""
        return True
