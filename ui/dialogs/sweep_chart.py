"""A sweep's curve or heat map. A cell is pointed at with the mouse or the arrow keys."""

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QKeyEvent

from sketchfit.engine.experiments.sweep import Place, Sweep
from sketchfit.engine.experiments.sweep_figure import sweep_figure
from sketchfit.engine.marks import Figure, Spot
from sketchfit.ui.plots.figure_plot import FigurePlot

_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Down: (0, -1),
    Qt.Key.Key_Up: (0, 1),
}


class SweepChart(FigurePlot):
    pointer_moved = Signal()
    chosen = Signal(object)  # a cell's place

    def __init__(self) -> None:
        super().__init__()
        self.sweep: Sweep | None = None
        self.pointer: Place | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(360, 220)
        self.pointed.connect(self._hover)
        self.pressed.connect(self._press)

    def show_sweep(self, sweep: Sweep | None) -> None:
        if sweep is not self.sweep:
            self.sweep, self.pointer = sweep, None
        # The plot outlines the cell under the mouse itself.
        marked = None if self.spot else self.pointer
        self.show_figure(figure := sweep_figure(sweep, marked) if sweep else Figure())
        for item, axis in zip(self.axes, figure.axes or (), strict=False):
            item.setGrid(False if axis.ticks else 255)
        if figure.axes and (ticks := figure.axes[1].ticks):
            widest = max(self.fontMetrics().horizontalAdvance(text) for _, text in ticks)
            self.axes[1].setWidth(widest + 2 * self.fontMetrics().height())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.sweep and (move := _ARROWS.get(event.key())):
            moved = tuple(i + by for i, by in zip(self.pointer or (), move, strict=False))
            self.spot = None
            self._point(
                moved if moved in self.sweep.models else self.pointer or self.sweep.places[0]
            )
        elif self.pointer and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.chosen.emit(self.pointer)
        else:
            event.ignore()

    @Slot(object)
    def _hover(self, spot: Spot | None) -> None:
        self._point(spot.options["place"] if spot else None)

    @Slot(object)
    def _press(self, spot: Spot) -> None:
        self.chosen.emit(spot.options["place"])

    def _point(self, place: Place | None) -> None:
        if place != self.pointer:
            self.pointer = place
            self.show_sweep(self.sweep)
            self.pointer_moved.emit()
