"""The export dialog: a list of the kinds of file, and a page for each."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QPushButton, QStackedWidget

from sketchfit.engine.export.formats import FORMATS
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.ui.dialogs.export_pages import ModelPage, Page, PredictionsPage
from sketchfit.ui.dialogs.export_pictures import PicturePage
from sketchfit.ui.files import Files
from sketchfit.ui.widgets import STRETCH, column, named, plain_label, row

_PICTURES = (
    ("PNG picture", "A plot as it is on screen, at twice the resolution.", ".png"),
    ("SVG picture", "A plot that can be scaled and edited.", ".svg"),
    ("GIF animation", "A plot through the whole run.", ".gif"),
)


class ExportDialog(QDialog):
    """It pauses the run, so that what is exported is what is on screen."""

    def __init__(self, files: Files, page: str = "") -> None:
        super().__init__(files.window)
        self._session = files.session
        self.pages: list[Page] = [
            *(ModelPage(files, entry) for entry in FORMATS.values()),
            PredictionsPage(files),
            *(PicturePage(files, *kind) for kind in _PICTURES),
        ]
        self.kinds = named(QListWidget(), "export_kinds", "What to export")
        self._stack = QStackedWidget()
        for each in self.pages:
            QListWidgetItem(f"{each.title}  ({each.extension})", self.kinds)
            self._stack.addWidget(each)
            each.changed.connect(self._show_state)
        self._heading, self._about = plain_label(role="title"), plain_label(wrap=True)
        self.step = named(plain_label(role="muted"), "export_step", "Step exported")
        self.verdict = named(plain_label(wrap=True), "export_difference", "Result")
        self.copy = named(QPushButton("&Copy", autoDefault=False), "export_copy", "Copy")
        self.save = named(QPushButton("&Save…", default=True), "export_save", "Save")
        self._arrange()

        self.copy.clicked.connect(self._copy)
        self.save.clicked.connect(self._save)
        self.kinds.currentRowChanged.connect(self._turn_page)
        self._session.framed.connect(self._follow)
        self.finished.connect(self._retire)
        self._shown = self._session.frame.snapshot
        self._follow()
        self.choose(page)

    @property
    def page(self) -> Page:
        return self.pages[self.kinds.currentRow()]

    def choose(self, title: str) -> None:
        titles = [page.title for page in self.pages]
        self.kinds.setCurrentRow(titles.index(title) if title else 0)

    def _arrange(self) -> None:
        named(self, "export_dialog", "Export")
        self.setWindowTitle("Export")
        self.kinds.setFixedWidth(self.kinds.sizeHintForColumn(0) + 36)
        self.kinds.setStyleSheet("QListView::item { padding: 6px 8px; }")
        self.kinds.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        close = named(QPushButton("Close", autoDefault=False), "export_close", "Close")
        close.clicked.connect(self.reject)
        page = column(
            *(row(self._heading, STRETCH, self.step), self._about, self._stack, self.verdict),
            row(STRETCH, self.copy, close, self.save),
            spacing=8,
        )
        page.setStretchFactor(self._stack, 1)
        self.setLayout(row(self.kinds, page, spacing=14, margin=14))
        self.resize(900, 580)

    @Slot()
    def _turn_page(self) -> None:
        self._stack.setCurrentWidget(self.page)
        self._heading.setText(self.page.title)
        self._about.setText(self.page.about)
        self.step.setText(_caption(self._shown) if self._shown else "")
        self.page.refresh()

    @Slot()
    def _follow(self) -> None:
        """A frame or two may still arrive after the pause."""
        if self._session.playing and self._session.frame.running:
            self._session.pause()
        if self._session.frame.snapshot is not self._shown:
            self._shown = self._session.frame.snapshot
            self._turn_page()

    @Slot()
    def _retire(self) -> None:
        self._session.framed.disconnect(self._follow)
        self.finished.disconnect(self._retire)
        self.deleteLater()

    @Slot()
    def _show_state(self) -> None:
        page, style = self.page, self.verdict.style()
        self.verdict.setText(page.verdict)
        self.verdict.setProperty("role", "error" if page.failed else "")
        style.unpolish(self.verdict)
        style.polish(self.verdict)
        self.copy.setEnabled(page.can_copy)
        self.save.setEnabled(page.can_save)

    @Slot()
    def _copy(self) -> None:
        self.page.copy()
        self.verdict.setText(f"Copied. {self.page.verdict}")

    @Slot()
    def _save(self) -> None:
        if self.page.save():
            self.accept()


def _caption(shown: Snapshot) -> str:
    """Half-trained coefficients look just like final ones."""
    warning = " (training has not finished)" if shown.step else " (not yet trained)"
    return f"Step {shown.step:,}" + warning * (shown.status == "running")
