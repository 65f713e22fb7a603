"""The export dialog's page for pictures and animations."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, Slot
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QLabel,
    QSizePolicy,
    QWidget,
)

from sketchfit.engine.export.atomic import write_file
from sketchfit.engine.typedefs import Progress
from sketchfit.ui import pictures
from sketchfit.ui.dialogs.export_pages import Page
from sketchfit.ui.files import Files
from sketchfit.ui.widgets import STRETCH, column, named, row


class PicturePage(Page):
    """A plot as it is on screen, or through the whole run."""

    def __init__(self, files: Files, title: str, about: str, extension: str) -> None:
        super().__init__(files, title, about, extension)
        self.plots = pictures.plots(files.window)
        self.choice = named(QComboBox(), "picture_plot", "Plot")
        self.choice.addItems([plot.property("picture") for plot in self.plots])
        if extension != ".svg":
            self.plots.append(files.window)
            self.choice.addItem("The whole window")
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setProperty("role", "card")
        self.preview.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._image = QImage()
        self.setLayout(column(row(self.choice, STRETCH), self.preview))
        self.choice.currentIndexChanged.connect(self.refresh)

    @property
    def plot(self) -> QWidget:
        return self.plots[self.choice.currentIndex()]

    @Slot()
    def refresh(self) -> None:
        if not self.plots:
            self._report("No plot is on show.", failed=True)
            return
        self._image, last = pictures.picture(self.plot), self.files.session.frame.newest_step
        self._fit_preview()
        if self.extension == ".png":
            self._report(
                f"{self._image.width()} × {self._image.height()} pixels.", save=True, copy=True
            )
        elif self.extension == ".svg":
            self._report("Lines and text are shapes; shading and points are images.", save=True)
        elif last:
            frames = len(pictures.steps_to_record(last))
            self._report(f"{frames} frames, from step 0 to step {last:,}.", save=True)
        else:
            self._report("There is no run to record yet. Train first.", failed=True)

    def resizeEvent(self, event: object) -> None:
        self._fit_preview()

    def copy(self) -> None:
        QApplication.clipboard().setImage(self._image)

    def save(self) -> bool:
        files, name = self.files, self.choice.currentText().lower()
        others = [".png", *[".svg"] * (not self.plot.isWindow())]
        others += [".gif"] * bool(files.session.frame.newest_step)
        if not (path := self._ask_path(name, others=others)):
            return False

        def write(encode: Callable[[Progress], bytes]) -> None:
            files.write(path, lambda progress: write_file(path, encode(progress)))

        if path.name.lower().endswith(".png"):
            image = pictures.picture(self.plot)
            write(lambda progress: pictures.png_bytes(image))
        elif path.name.lower().endswith(".svg"):
            content = pictures.svg_bytes(self.plot)
            write(lambda progress: content)
        else:
            pictures.Recorder(
                self.plot, files.session, lambda frames: write(partial(pictures.gif_bytes, frames))
            )
        return True

    def _fit_preview(self) -> None:
        if not self._image.isNull():
            ratio = self.devicePixelRatio()
            room = (self.preview.size() - QSize(16, 16)).expandedTo(QSize(1, 1)) * ratio
            keep, smooth = (
                Qt.AspectRatioMode.KeepAspectRatio,
                Qt.TransformationMode.SmoothTransformation,
            )
            pixmap = QPixmap(self._image.scaled(room.boundedTo(self._image.size()), keep, smooth))
            pixmap.setDevicePixelRatio(ratio)
            self.preview.setPixmap(pixmap)
