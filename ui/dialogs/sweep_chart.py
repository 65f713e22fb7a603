"""A sweep's curve or heat map. A cell is pointed at with the mouse or the arrow keys."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from sketchfit.engine.experiments.sweep import Place, Sweep
from sketchfit.engine.experiments.sweep_figure import sweep_figure
from sketchfit.ui.plots.chart import Chart
from sketchfit.ui.plots.renderers import MarkLayer

_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Down: (0, -1),
    Qt.Key.Key_Up: (0, 1),
}


class SweepChart(Chart):
    pointed = Signal()
    picked = Signal(object)  # a cell's place

    def __init__(self) -> None:
        super().__init__("Sweep")
        self.sweep: Sweep | None = None
        self.pointer: Place | None = None
        self.layer = MarkLayer(self.view_box)
        self.view_box.disableAutoRange()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(360, 220)

    def show_sweep(self, sweep: Sweep | None) -> None:
        if sweep is not self.sweep:
            self.sweep, self.pointer = sweep, None
        figure = sweep_figure(sweep, self.pointer) if sweep else None
        self.layer.show(figure.marks if figure else ())
        for item in self.axes:
            item.setVisible(figure is not None)
        if not (sweep and figure and figure.axes):
            return
        across, up = figure.axes
        self.set_labels(across.label, up.label)
        for item, axis in zip(self.axes, figure.axes, strict=True):
            item.setLogMode(axis.log)
            item.setTicks(None if axis.ticks is None else [list(axis.ticks)])
            item.setGrid(255 if axis.ticks is None else False)
        if up.ticks:
            widest = max(self.fontMetrics().horizontalAdvance(text) for _, text in up.ticks)
            self.axes[1].setWidth(widest + 2 * self.fontMetrics().height())
        self.view_box.setRange(xRange=across.span, yRange=up.span, padding=0)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        where = self.view_box.mapSceneToView(self.mapToScene(event.position().toPoint()))
        inside = self.view_box.viewRect().contains(where)
        self._point((round(where.x()), round(where.y())) if inside else None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if self.pointer and event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(self.pointer)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """The scene never saw the press, so it must not see this."""

    def leaveEvent(self, event: QEvent) -> None:
        self._point(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if move := _ARROWS.get(event.key()):
            now = self.pointer
            self._point(tuple(i + by for i, by in zip(now, move, strict=False)) if now else (0, 0))
        elif self.pointer and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.picked.emit(self.pointer)
        else:
            event.ignore()

    def _point(self, place: Place | None) -> None:
        if place and self.sweep:
            pairs = zip(place, self.sweep.axes, strict=False)
            place = tuple(min(max(i, 0), len(axis.values) - 1) for i, axis in pairs)
        if self.sweep and place != self.pointer:
            self.pointer = place
            self.show_sweep(self.sweep)
            self.pointed.emit()
