"""Any plot as a PNG or an SVG, and the run as an animated GIF."""

import io
import re
from collections.abc import Callable, Iterator

import numpy as np
from PIL import Image
from PySide6.QtCore import QBuffer, QObject, QPoint, QRect, QSize, Qt, QTimer, Slot
from PySide6.QtGui import QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsView, QProgressDialog, QWidget

from sketchfit.engine.typedefs import Progress
from sketchfit.ui.plots.chart import Chart
from sketchfit.ui.plots.legend import Legend
from sketchfit.ui.session import Session
from sketchfit.ui.theme import theme

MOST_FRAMES = 48
_WIDEST_FRAME = 1100
_KEY_ZOOM = 1.2
_FRAME_MS, _LAST_FRAME_MS = 100, 1500
# Frames in quick succession may be rough. After this long with none, the last one is exact.
_QUIET_MS = 160


def plots(window: QWidget) -> list[QWidget]:
    """The plots on show, largest first. A hidden one is not kept up to date."""
    found = [w for w in window.findChildren(QWidget) if w.property("picture") and w.isVisible()]
    return sorted(found, key=lambda plot: -plot.width() * plot.height())


def picture(plot: QWidget, scale: float = 2) -> QImage:
    page = _Page(plot)
    image = QImage(page.size * scale, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    with QPainter(image) as painter:
        page.paint(painter)
    return image


def png_bytes(image: QImage) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def svg_bytes(plot: QWidget) -> bytes:
    buffer, svg = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # 1.1 can clip
    svg.setOutputDevice(buffer)
    page = _Page(plot)
    svg.setSize(page.size)
    svg.setViewBox(QRect(QPoint(), page.size))
    svg.setResolution(plot.logicalDpiX())
    svg.setTitle("Sketchfit")
    svg.setDescription("")
    views = [
        view for view in (plot, *plot.findChildren(QWidget)) if isinstance(view, QGraphicsView)
    ]
    # Told that it is being exported, pyqtgraph draws symbols as shapes rather than as sprites.
    items = [item for view in views for item in view.items() if hasattr(item, "setExportMode")]
    for item in items:
        item.setExportMode(True, {"antialias": True})
    try:
        with QPainter(svg) as painter:
            page.paint(painter)
    finally:
        for item in items:
            item.setExportMode(False)
    # XML has no way to write most control characters, which a column's name may hold.
    return re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b" ", bytes(buffer.data().data()))


class _Page:
    """A plot, and under it the key that on screen is somewhere else."""

    def __init__(self, plot: QWidget) -> None:
        self._plot, self._key = plot, Legend()
        self.size = plot.size()
        if isinstance(plot, Chart):
            self._key.zoom = _KEY_ZOOM
            self._key.setFixedWidth(plot.width())
            self._key.show_figure(*plot.key())
            self.size += QSize(0, self._key.height())

    def paint(self, painter: QPainter) -> None:
        ground = theme().colour("window" if self._plot.isWindow() else "surface")
        painter.fillRect(QRect(QPoint(), self.size), ground)
        self._set_saving(True)
        QWidget.render(self._plot, painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
        self._set_saving(False)
        painter.translate(0, self._plot.height())
        self._key.paint(painter)

    def _set_saving(self, saving: bool) -> None:
        if isinstance(self._plot, Chart):
            self._plot.being_saved = saving


def gif_bytes(frames: list[QImage], progress: Progress) -> bytes:
    """Safe on any thread."""
    # A key may gain a line in the course of a run. The plot above it must not move.
    size = max(frame.width() for frame in frames), max(frame.height() for frame in frames)

    ground = frames[0].pixelColor(0, frames[0].height() - 1)

    def pixels(frame: QImage) -> Image.Image:
        rgb = frame.convertToFormat(QImage.Format.Format_RGBX8888)
        image = Image.frombytes("RGBX", (rgb.width(), rgb.height()), bytes(rgb.constBits()))
        page = Image.new("RGB", size, ground.name())
        page.paste(image)
        return page

    # One palette for all the frames, so that colours do not flicker.
    sampled = frames[:: -(1 + len(frames) // 6)]
    samples = Image.fromarray(np.vstack([np.asarray(pixels(f))[::2, ::2] for f in sampled]))
    # The commonest colours keep shading smooth; the most varied keep thin lines true.
    shares = (175, Image.Quantize.MEDIANCUT), (80, Image.Quantize.MAXCOVERAGE)
    palette = Image.new("P", (1, 1))
    colours = [v for share in shares for v in samples.quantize(*share).getpalette() or ()]
    palette.putpalette(colours)
    # The background's entry is an average with its neighbours, which would show on a white slide.
    entry = 3 * Image.new("RGB", (1, 1), ground.name()).quantize(palette=palette).tobytes()[0]
    colours[entry : entry + 3] = ground.red(), ground.green(), ground.blue()

    def indexed() -> Iterator[Image.Image]:
        for done, frame in enumerate(frames):
            progress(done / len(frames))
            image = pixels(frame).quantize(palette=palette, dither=Image.Dither.NONE)
            image.putpalette(colours)
            yield image

    images, file = indexed(), io.BytesIO()
    durations = [_FRAME_MS] * (len(frames) - 1) + [_LAST_FRAME_MS]
    next(images).save(file, "GIF", save_all=True, append_images=images, duration=durations, loop=0)
    progress(1.0)
    return file.getvalue()


def steps_to_record(last: int) -> list[int]:
    """Closer together near the start, where a model changes most."""
    count = min(last + 1, MOST_FRAMES)
    spare = (last + 1 - count) * np.linspace(0, 1, count) ** 2.5
    return [step + round(extra) for step, extra in enumerate(spare.tolist())]


class Recorder(QObject):
    """Takes the timeline through the run, pictures each stop, and then puts it back."""

    def __init__(self, plot: QWidget, session: Session, done: Callable[[list[QImage]], None]):
        super().__init__(plot.window())
        self._plot, self._session, self._done = plot, session, done
        frame = session.frame
        self._home = frame.snapshot.step if frame.snapshot else 0
        self._steps, self._frames = steps_to_record(frame.newest_step), list[QImage]()
        self._scale = min(plot.devicePixelRatio(), _WIDEST_FRAME / plot.width())
        self._dialog = QProgressDialog(
            "Recording the run…", "Cancel", 0, len(self._steps), plot.window()
        )
        self._dialog.setObjectName("recording")
        self._dialog.setWindowTitle("Sketchfit")
        self._dialog.setWindowModality(Qt.WindowModality.WindowModal)
        self._dialog.canceled.connect(self._end)
        self._dialog.show()
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._quiet.timeout.connect(self._capture)
        session.framed.connect(self._wait)
        session.seek(0)

    @Slot()
    def _wait(self) -> None:
        if self._steps:
            self._quiet.start()

    @Slot()
    def _capture(self) -> None:
        if not self._session.settled:
            return
        self._frames.append(picture(self._plot, self._scale))
        if len(self._frames) < len(self._steps):
            self._session.seek(self._steps[len(self._frames)])
            self._dialog.setValue(len(self._frames))
        else:
            self._end()
            self._done(self._frames)

    @Slot()
    def _end(self) -> None:
        self._steps = []
        self._quiet.stop()
        self._session.seek(self._home)
        self._dialog.hide()
        self._dialog.deleteLater()
        self.deleteLater()
