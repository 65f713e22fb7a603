"""Any figure's marks, on axes or as a diagram, with its buttons, its pad and its clicks."""

import math

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QGraphicsView

from sketchfit.engine.marks import Bars, Curves, Figure, Labels, Mark, Spot
from sketchfit.ui.plots.chart import Chart, log_ticks
from sketchfit.ui.plots.renderers import MarkLayer
from sketchfit.ui.widgets import plain_tip

import pyqtgraph as pg  # isort: skip  # after PySide6, so that it takes that binding

_LEAST_MOVE = 0.02  # of the pad's size, between the points of a stroke


class FigurePlot(Chart):
    resized = Signal()
    pointed = Signal(object)  # the Spot under the pointer, or None
    pressed = Signal(object)  # a Spot
    picked = Signal(float, float)  # a place on the axes
    drawn = Signal(tuple, bool)  # a point on the pad, and whether it begins a stroke

    zoom = 1.0

    def __init__(self) -> None:
        super().__init__("Side view")
        self.figure = Figure()
        self.spot: Spot | None = None
        self.layer, self._buttons = MarkLayer(self.view_box), MarkLayer(self.view_box, z=5)
        self._axes: object = ()
        self._pen_at: tuple[float, float] | None = None
        self.setProperty("picture", None)  # it is saved with its legend
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view_box.disableAutoRange()

    @property
    def room(self) -> tuple[int, int]:
        return int(self.width() / self.zoom), int(self.height() / self.zoom)

    def show_figure(self, figure: Figure) -> None:
        before, self.figure = self.figure, figure
        self._set_axes()
        self.layer.show(figure.marks)
        if [spot.box for spot in figure.spots] != [spot.box for spot in before.spots]:
            self._point_at(self.mapFromGlobal(self.cursor().pos()).toPointF(), self.underMouse())
            self._show_buttons()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        if hasattr(self, "layer") and self.width():
            whole = QRectF(0, 0, self.width() / self.zoom, self.height() / self.zoom)
            pg.GraphicsView.setRange(self, whole, padding=0)
            self._set_axes()
            self.resized.emit()

    def _set_axes(self) -> None:
        axes = self.figure.axes
        if (wanted := axes or self.room) == self._axes:
            return
        self._axes = wanted
        self.getPlotItem().layout.setContentsMargins(*((2, 6, 10, 0) if axes else (0, 0, 0, 0)))
        self.view_box.invertY(not axes)
        for side in ("left", "bottom"):
            self.showAxis(side, bool(axes))
        if not axes:
            self.view_box.setRange(QRectF(0, 0, *self.room), padding=0)
            return
        self.set_labels(axes[0].label, axes[1].label)
        for item, axis in zip(self.axes, axes, strict=True):
            ticks = log_ticks(axis.span) if axis.log else axis.ticks
            item.setTicks(None if ticks is None else [list(ticks)])
        if all(abs(end) < 1e200 for axis in axes for end in axis.span):
            self.view_box.setRange(xRange=axes[0].span, yRange=axes[1].span, padding=0)

    def _show_buttons(self) -> None:
        marks: list[Mark] = []
        if buttons := [spot for spot in self.figure.spots if spot.button]:
            boxes = np.array([spot.box for spot in buttons])
            x, y = boxes[:, :2].mean(axis=1), boxes[:, 2:].mean(axis=1)
            marks.append(Bars(boxes, "muted", opacity=0.17))
            marks.append(Labels(x, y, [spot.button for spot in buttons], "ink"))
        if self.spot:
            box = np.array(self.spot.box)
            marks.append(Curves(box[[0, 1, 1, 0, 0]], box[[2, 2, 3, 3, 2]], "ink", 1.5))
        self._buttons.show(marks)

    def _place(self, position: QPointF) -> tuple[float, float]:
        place = self.view_box.mapSceneToView(QGraphicsView.mapToScene(self, position.toPoint()))
        return place.x(), place.y()

    def _point_at(self, position: QPointF, inside: bool = True) -> None:
        place, figure = self._place(position), self.figure
        spot = next((s for s in figure.spots if inside and _share(s.box, place)[2]), None)
        shape = Qt.CursorShape.PointingHandCursor if spot and spot.button else None
        if figure.weights_at or (figure.pad and _share(figure.pad, place)[2]):
            shape = Qt.CursorShape.CrossCursor
        self.viewport().setCursor(shape or Qt.CursorShape.ArrowCursor)
        before, self.spot = self.spot, spot
        self.setToolTip(plain_tip(spot.tip) if spot else "")
        if (spot and spot.box) != (before and before.box):
            self._show_buttons()
            self.pointed.emit(spot)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pen_at and self.figure.pad:
            x, y, _ = _share(self.figure.pad, self._place(event.position()))
            if math.dist((x, y), self._pen_at) >= _LEAST_MOVE:
                self._pen_at = x, y
                self.drawn.emit((x, y), False)
        else:
            self._point_at(event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self._point_at(event.position())
        place, figure = self._place(event.position()), self.figure
        if self.spot:
            self.pressed.emit(self.spot)
        elif figure.pad and (share := _share(figure.pad, place))[2]:
            self._pen_at = share[:2]
            self.drawn.emit(share[:2], True)
        elif figure.axes and _share((*figure.axes[0].span, *figure.axes[1].span), place)[2]:
            self.picked.emit(*place)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pen_at = None

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(QPointF(), inside=False)


def _share(box: tuple[float, ...], place: tuple[float, float]) -> tuple[float, float, bool]:
    """How far across and along a box a place is, from 0 to 1, and whether it is inside."""
    x, y = (place[0] - box[0]) / (box[1] - box[0]), (place[1] - box[2]) / (box[3] - box[2])
    return min(max(x, 0), 1), min(max(y, 0), 1), 0 <= x <= 1 and 0 <= y <= 1
