"""The drawing surface: the model's picture, the points over it, and the tool over both."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal, Slot
from PySide6.QtGui import (
    QFocusEvent,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPen,
    QWheelEvent,
)

from sketchfit.engine.frames import Frame
from sketchfit.engine.marks import Figure, Mark
from sketchfit.engine.typedefs import Floats
from sketchfit.ui.canvas.axes import mark_axis, number_texts, widest_text
from sketchfit.ui.canvas.hand import KEYBOARD_HELP, Hand
from sketchfit.ui.canvas.key import key_to
from sketchfit.ui.canvas.notes import Align, paint_key, paint_note
from sketchfit.ui.canvas.plane import Lens, Plane, Range, extent
from sketchfit.ui.canvas.points import PointsItem
from sketchfit.ui.canvas.readings import prediction_text, shortened, value_text
from sketchfit.ui.canvas.sketch import Sketch
from sketchfit.ui.plots.chart import Chart
from sketchfit.ui.plots.legend import Named
from sketchfit.ui.plots.renderers import MarkLayer
from sketchfit.ui.session import Session
from sketchfit.ui.theme import theme

HINT = "Click to add points, then press Space to train."


class Canvas(Chart):
    plane_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__("Canvas")
        box = self.view_box
        self.setObjectName("canvas")
        self.setAccessibleDescription(KEYBOARD_HELP)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAcceptDrops(False)  # a dropped file is the window's
        self._session, self.sketch = session, Sketch(session.document)
        self.hand, self.points = Hand(self.sketch, self.pan), PointsItem()
        self.hinting = True
        self.layers: dict[str, tuple[MarkLayer, Figure | None]] = {}
        self._subject = self._subject_now()
        self._covered = False
        self._fitted = True  # until the user pans or zooms
        box.addItem(self.points, ignoreBounds=True)
        box.disableAutoRange()
        for axis in self.axes:
            axis.tickStrings = number_texts
        box.sigRangeChanged.connect(self._look_again)
        box.sigResized.connect(self._look_again)
        self.hand.moved.connect(self._repaint)
        self.hand.refused.connect(session.notice)
        self.sketch.chosen.connect(self._repaint)
        session.document.changed.connect(self._follow_data)
        session.framed.connect(self._show_frame)
        theme().changed.connect(self._make_room)
        self.set_plane(self.sketch.plane, fit=True)

    def set_plane(self, plane: Plane, fit: bool = False) -> None:
        fit = fit or plane.columns != self.sketch.plane.columns
        self.sketch.plane = plane
        if fit:
            self.hand.take(self.hand.tool)
            self.points.forget()
            self._clear_layers(keep=set())
            self.set_labels(*(feature.name for feature in plane.axes(self.sketch.data)))
            self.fit()
        self._look_again()
        self.plane_changed.emit()

    def set_covered(self, covered: bool) -> None:
        """While something else takes its place, nothing is worked out for it."""
        self._covered = covered
        self.setVisible(not covered)
        self._look_again()

    def fit(self) -> None:
        data, plane = self.sketch.data, self.sketch.plane
        across, up = plane.bounds(data)
        # With like units on both axes a circle should be round, and a margin square to its line.
        plain = len(data.features) == 2 and all(f.kind == "number" for f in data.features)
        alike = plain and 0.4 < (across[1] - across[0]) / (up[1] - up[0]) < 2.5
        self.view_box.setAspectLocked(alike)
        self._show_ranges(across, up)
        self._fitted = True
        self._make_room()

    def pan(self, pixels: Floats) -> None:
        lens = self.sketch.lens
        self._show_pixels(-pixels, np.array(lens.size) - pixels)

    def zoom(self, factor: float, about: Floats | None = None) -> None:
        size = np.array(self.sketch.lens.size)
        about = size / 2 if about is None else about
        self._show_pixels(about - about / factor, about + (size - about) / factor)

    def position_of(self, across: float, up: float) -> QPointF:
        """Where in this widget a place in the user's units is."""
        x, y = self.sketch.lens.pixels(np.array([across], float), np.array([up], float))
        return self._plot.topLeft() + QPointF(x[0], y[0])

    def key(self) -> tuple[list[Named], str]:
        snapshot = self._session.frame.snapshot
        caption = f"{snapshot.model.title}, step {snapshot.step:,}" if snapshot else ""
        return key_to(self.sketch, self.marks), caption[:1].upper() + caption[1:]

    @property
    def marks(self) -> list[Mark]:
        """All that is drawn of the model."""
        return [mark for layer, _ in self.layers.values() for mark in layer.marks]

    @property
    def message(self) -> str:
        frame, sketch = self._session.frame, self.sketch
        if not len(sketch.data) and not frame.refused and not sketch.plane.is_slice:
            if sketch.data.classes is None:
                return "Click to add points, or choose Line and draw a function."
            return "Click or spray to draw points.\nKeys 1 to 9 choose the class."
        return "" if frame.snapshot else frame.message

    @property
    def reading(self) -> str:
        """The coordinates under the pointer, and the model's prediction there."""
        at, data, plane = self.hand.at, self.sketch.data, self.sketch.plane
        if at is None or not self.sketch.lens.contains(at):
            return ""
        places = self.sketch.lens.rounded(self.sketch.lens.places(at[None]))
        x = plane.inputs(data, places)[0]
        values = [*x[list(plane.columns)], *places[0, 1:][: plane.shows_value(data)]]
        text = "   ".join(
            f"{shortened(feature.name, 20)} = {shortened(value_text(feature, value), 20)}"
            for feature, value in zip(plane.axes(data), values, strict=False)
        )
        predicted = prediction_text(self._session.frame, data, x)
        return f"{text}   →   {predicted}" if predicted else text

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hand.by_keys = False
        self.hand.press(self._pixel(event.position()), event.button())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.hand.by_keys = False
        self.hand.move(self._pixel(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.hand.release()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.2 ** (event.angleDelta().y() / 120), self._pixel(event.position()))

    def viewportEvent(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self.zoom(max(0.5, 1 + event.value()), self._pixel(event.position()))
            return True
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self._show_points()
        return bool(super().viewportEvent(event))

    def leaveEvent(self, event: QEvent) -> None:
        if not (self.hand.using or self.hand.by_keys):
            self.hand.move(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(self.hand.key_pressed(event))

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Shift and self.hand.by_keys:
            self.hand.release()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self.hand.by_keys = True
            self.hand.move(np.array(self.sketch.lens.size) / 2)
            self._session.notice.emit(KEYBOARD_HELP)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.hand.release()
        if self.hand.by_keys:
            self.hand.move(None)

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        plot = QRectF(QPointF(), self._plot.size())
        painter.save()
        painter.translate(self._plot.topLeft())
        painter.setClipRect(plot)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_key(painter, plot, self.marks)
        if not self.being_saved:
            self._paint_guidance(painter, plot)
        painter.restore()

    def _paint_guidance(self, painter: QPainter, plot: QRectF) -> None:
        hand = self.hand
        if not hand.tool.refusal:
            hand.tool.paint(painter, hand.at)
        if hand.by_keys and hand.at is not None:
            painter.setPen(QPen(theme().colour("ink"), 1.5))
            for arm in (QPointF(9, 0), QPointF(0, 9)):
                painter.drawLine(QPointF(*hand.at) - arm, QPointF(*hand.at) + arm)
        foot = Align.AlignBottom | Align.AlignHCenter
        if message := self.message:
            # It keeps out of the way of the points, once there are any.
            where = foot if len(self.sketch.data) else Align.AlignCenter
            colour = "warning" if self._session.frame.refused else "muted"
            paint_note(painter, plot, message, where, colour)
        elif self.hinting:
            hint = "Press Space to train." if self.sketch.plane.is_slice else HINT
            paint_note(painter, plot, hint, foot, "accent")
        if hand.at is not None and (reading := self.reading):
            under = hand.at[1] < 60 and hand.at[0] > plot.width() / 2
            where = Align.AlignRight | (Align.AlignBottom if under else Align.AlignTop)
            paint_note(painter, plot, reading, where, "ink")

    @property
    def _plot(self) -> QRectF:
        plot: QRectF = self.view_box.mapRectToScene(self.view_box.rect())
        return plot

    def _pixel(self, position: QPointF) -> Floats:
        return np.array((position - self._plot.topLeft()).toTuple())

    def _show_pixels(self, corner: Floats, other: Floats) -> None:
        (left, top), (right, bottom) = self.sketch.lens.places(np.array([corner, other]))
        # Beyond these, floating point has no more digits or no more room.
        if all(
            max(1e-12 * abs(a), 1e-150) < b - a < 1e150 for a, b in ((left, right), (bottom, top))
        ):
            self._show_ranges((left, right), (bottom, top))
            self._fitted = False

    def _show_ranges(self, across: Range, up: Range) -> None:
        self.view_box.setRange(xRange=across, yRange=up, padding=0)

    def _reveal(self) -> None:
        """Bring a typed or restored point into view, unless the user has chosen the view."""
        if self._fitted and not self.hand.using and len(data := self.sketch.data):
            corners = np.array([extent(values) for values in self.sketch.plane.places(data)])
            if not self.sketch.lens.contains(np.transpose(self.sketch.lens.pixels(*corners))).all():
                self.fit()

    def _subject_now(self) -> tuple[object, ...]:
        """When this changes, the old view of the data means nothing."""
        work = self._session.document.shown
        return work.origin, work.recipe, work.data.features, work.data.target, work.data.task

    @Slot()
    def _follow_data(self) -> None:
        subject, before = self._subject_now(), self._subject
        self._subject, shown = subject, self.sketch.data
        self.sketch.data = self._session.document.data
        if subject != before:
            self.set_plane(Plane.of(self.sketch.data), fit=True)
        else:
            if self.sketch.data is not shown and not self.hand.editing:
                self._reveal()
            self._show_points()
        self.hinting &= self._session.document.work.authored is None

    @Slot()
    def _make_room(self) -> None:
        """For the labels up the side. Not on every pan, which would make the plot shift."""
        feature = self.sketch.plane.axes(self.sketch.data)[1]
        metrics = QFontMetrics(theme().font(small=True))
        text = widest_text(feature, self.view_box.viewRange()[1])
        self.axes[1].setWidth(metrics.horizontalAdvance(text) + 2 * metrics.height() + 4)
        self._look_again()

    @Slot()
    def _look_again(self) -> None:
        (across, up), size, sketch = self.view_box.viewRange(), self._plot.size(), self.sketch
        if size.isEmpty():
            return
        sketch.lens = lens = Lens(tuple(across), tuple(up), (size.width(), size.height()))
        sides = self.axes, sketch.plane.axes(sketch.data), (lens.across, lens.up), lens.size
        for axis, feature, span, pixels in zip(*sides, strict=True):
            mark_axis(axis, feature, span, pixels)
        self._session.set_viewport(sketch.plane.viewport(lens, self._covered))
        self._show_points()

    def _show_points(self) -> None:
        sketch = self.sketch
        self.points.show_points(sketch.data, sketch.plane, sketch.lens, self.devicePixelRatioF())

    @Slot(object)
    def _show_frame(self, frame: Frame) -> None:
        keys = [v.key for v in frame.views if v.place == "canvas" and v.key in frame.figures]
        self._clear_layers(keep=set(keys))
        for key in keys:
            layer, shown = self.layers.get(key) or (MarkLayer(self.view_box), None)
            if frame.figures[key] is not shown:
                layer.show(frame.figures[key].marks)
                self.layers[key] = layer, frame.figures[key]
        self.hinting &= not (frame.running or frame.newest_step)
        self._repaint()

    def _clear_layers(self, keep: set[str]) -> None:
        for key in self.layers.keys() - keep:
            self.layers[key][0].clear()
            self.layers[key] = self.layers[key][0], None

    @Slot()
    def _repaint(self) -> None:
        tool = self.hand.using if self.hand.using is self.hand.panner else self.hand.tool
        self.viewport().setCursor(Qt.CursorShape.ForbiddenCursor if tool.refusal else tool.cursor)
        self.viewport().update()
