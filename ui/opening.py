"""Every way in: examples, files, recent files, drag and drop, the clipboard, the command line."""

from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QObject, Slot
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QWidget

from sketchfit.engine.examples import examples
from sketchfit.engine.project import EXTENSION
from sketchfit.ui.cli.launch import Launch, Loaded, loader
from sketchfit.ui.document import Work
from sketchfit.ui.files import Files
from sketchfit.ui.session import Session
from sketchfit.ui.tasks import Task
from sketchfit.ui.widgets import plain_caption, plain_tip, show_error

if TYPE_CHECKING:
    from sketchfit.ui.dialogs.gallery import Gallery
    from sketchfit.ui.dialogs.open_table import TableOpener


def work_from(loaded: Loaded) -> Work:
    return Work(loaded.data, loaded.model, loaded.recipe, loaded.table, loaded.lesson)


def load_example(name: str) -> Loaded:
    return loader(None, {"example": name}, watching=True)(lambda share: None)


class Opening(QObject):
    """The dialogs behind it are loaded when first used, so that they do not delay the launch."""

    def __init__(self, window: QWidget, session: Session, files: Files) -> None:
        super().__init__(window)
        self.window, self.session, self.files = window, session, files
        self.recent_menu = QMenu("Open &recent", window)
        self.recent_menu.aboutToShow.connect(self._list_recent)

    def fill_examples(self, menu: QMenu) -> None:
        menu.setToolTipsVisible(True)
        for index, (topic, group) in enumerate(groupby(examples().values(), lambda e: e.topic)):
            # Plain datasets come first and are one click away; lessons go by topic.
            holder = menu.addMenu(plain_caption(topic)) if index else menu
            holder.setToolTipsVisible(True)
            for example in group:
                entry = holder.addAction(plain_caption(example.title))
                entry.setObjectName(f"example_{example.name}")
                entry.setToolTip(plain_tip(example.summary))
                entry.triggered.connect(partial(self._open_entry, example.name))
            if not index:
                menu.addSeparator()

    @Slot(str)
    def open_example(self, name: str) -> None:
        self.open_loaded(load_example(name), f"Open {examples()[name].title}")

    def open_loaded(self, loaded: Loaded, name: str) -> None:
        self.session.open(work_from(loaded), name, loaded.speed, loaded.views)
        if loaded.race:
            self.session.race(play=False)

    def launch(self, launch: Launch, loaded: Loaded) -> None:
        """Finish what the command line asked for. `loaded` is already on show."""
        self.session.set_speed(loaded.speed)
        self.session.views_asked.emit(loaded.views)
        if loaded.race:
            self.session.race(play=False)
        if launch.project:
            self.files.open_project(launch.project, launch.speed)
        if file := launch.file:

            def done(table: Loaded) -> None:
                self.open_loaded(table, f"Open {file.name}")
                self.files.remember(file)

            def failed(message: str) -> None:
                show_error(self.window, message)

            Task(self.window, launch.load, done, failed, title=f"Reading {file.name}…")
        if launch.play:
            self.session.play()
        self.files.offer_recovery()

    def open_path(self, path: Path) -> None:
        if path.suffix.lower() == EXTENSION:
            self.files.open_project(path)
        else:
            self.tables.open(path)

    def ask_for_file(self) -> None:
        from sketchfit.engine.readers import FILE_PATTERNS

        recent = self.files.recent()
        kinds = f"Tables and projects (*{EXTENSION} {' '.join(FILE_PATTERNS)});;All files (*)"
        folder = str(recent[0].parent) if recent else ""
        name, _ = QFileDialog.getOpenFileName(self.window, "Open", folder, kinds)
        if name:
            self.open_path(Path(name))

    def paste(self) -> None:
        self.take(QApplication.clipboard().mimeData())

    def take(self, data: QMimeData | None) -> None:
        """A file or cells, dropped or pasted."""
        paths = [url.toLocalFile() for url in data.urls() if url.isLocalFile()] if data else []
        if paths:
            self.open_path(Path(paths[0]))
        elif data and data.text().strip():
            self.tables.paste(data.text())
        else:
            self.session.notice.emit("There is nothing to paste. Copy cells from a spreadsheet.")

    def choose_columns(self) -> None:
        if self.session.document.work.table:
            self.tables.choose_columns()

    def show_gallery(self) -> None:
        self.gallery.show()
        self.gallery.raise_()

    @cached_property
    def tables(self) -> "TableOpener":
        from sketchfit.ui.dialogs.open_table import TableOpener

        opener = TableOpener(self.window, self.session)
        opener.opened.connect(self.files.remember)
        return opener

    @cached_property
    def gallery(self) -> "Gallery":
        from sketchfit.ui.dialogs.gallery import Gallery

        gallery = Gallery(self.window)
        gallery.chosen.connect(self.open_example)
        return gallery

    def _open_entry(self, what: str | Path, checked: bool = False) -> None:
        if isinstance(what, Path):
            self.open_path(what)
        else:
            self.open_example(what)

    @Slot()
    def _list_recent(self) -> None:
        self.recent_menu.clear()
        for path in self.files.recent():
            entry = self.recent_menu.addAction(plain_caption(f"{path.name} ({path.parent})"))
            entry.triggered.connect(partial(self._open_entry, path))
        if self.recent_menu.isEmpty():
            self.recent_menu.addAction("No recent files").setEnabled(False)
