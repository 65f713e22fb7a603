"""With more than two features: which two are shown, and where the others are held."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, QStringListModel, Qt, Slot
from PySide6.QtWidgets import QScrollBar, QSlider, QWidget

from sketchfit.engine.data.cells import counted
from sketchfit.engine.data.dataset import Feature
from sketchfit.engine.typedefs import Floats
from sketchfit.ui.actions import action
from sketchfit.ui.canvas.plane import Plane, extent
from sketchfit.ui.canvas.readings import shortened, value_text
from sketchfit.ui.canvas.surface import Canvas
from sketchfit.ui.panels.editors import Choice
from sketchfit.ui.widgets import Readout, column, named, plain_label, plain_tip, row, tool_button

_SLIDERS = 3  # at a time, however many features there are
_NOTCHES = 200


class Slicer(QWidget):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas, self._sketch = canvas, canvas.sketch
        self._features: tuple[Feature, ...] = ()
        self.axes = [
            named(Choice(), f"slice_{side}", f"The feature {side}") for side in ("across", "up")
        ]
        self._names = QStringListModel(self)
        for axis, box in enumerate(self.axes):
            box.setModel(self._names)
            box.setMinimumContentsLength(12)
            box.activated.connect(partial(self._choose_axis, axis))
        self.note, self.holds = Readout(), [_Hold(canvas) for _ in range(_SLIDERS)]
        self.scroller = named(
            QScrollBar(Qt.Orientation.Horizontal), "slice_scroll", "More features"
        )
        self.scroller.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.scroller.setPageStep(_SLIDERS)
        self.scroller.valueChanged.connect(self._follow)
        tip = "Hold the other features at their typical values"
        reset = action(self, "slice_reset", "Typical values", self._reset, "restore", tip=tip)
        across, up = plain_label("Across", "muted"), plain_label("Up", "muted")
        top = row(across, self.axes[0], up, self.axes[1], self.note, tool_button(reset))
        self.setLayout(
            column(top, row(*self.holds, spacing=16), self.scroller, spacing=2, margin=4)
        )
        canvas.plane_changed.connect(self._follow)
        self._follow()

    @Slot()
    def _follow(self) -> None:
        plane, features = self._sketch.plane, self._sketch.data.features
        if not plane.is_slice:
            return
        if features != self._features:
            self._features = features
            self._names.setStringList([feature.name[:80] for feature in features])
        for box, j in zip(self.axes, plane.columns, strict=True):
            box.setCurrentIndex(j)
        others = [j for j in range(len(features)) if j not in plane.columns]
        held = counted(len(others), "other feature")
        self.note.setText(f"A slice, with {held} held fixed.")
        self.note.setToolTip(
            plain_tip(
                f"The model trains on all {len(features):,} features. Every point is drawn, "
                "wherever it lies along the others, so one may stand on another class's colour "
                "and still be predicted rightly."
            )
        )
        with QSignalBlocker(self.scroller):
            self.scroller.setRange(0, max(0, len(others) - _SLIDERS))
        self.scroller.setVisible(len(others) > _SLIDERS)
        shown = others[self.scroller.value() :]
        for k, hold in enumerate(self.holds):
            hold.setVisible(k < len(shown))
            if k < len(shown):
                hold.show_feature(shown[k])

    def _choose_axis(self, axis: int, j: int) -> None:
        plane = self._sketch.plane
        columns = list(plane.columns)
        if columns[1 - axis] == j:
            columns[1 - axis] = columns[axis]
        columns[axis] = j
        self._canvas.set_plane(replace(plane, columns=tuple(columns)))

    def _reset(self) -> None:
        self._canvas.set_plane(replace(self._sketch.plane, held=Plane.of(self._sketch.data).held))


class _Hold(QWidget):
    """One held feature: its name, its value, and a slider over its range."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas, self._sketch = canvas, canvas.sketch
        self._column, self._source = 0, 0
        self._stops: Floats = np.zeros(1)
        self.readout, self.slider = Readout(), QSlider(Qt.Orientation.Horizontal)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.valueChanged.connect(self._slid)
        self.setLayout(column(self.readout, self.slider, spacing=0))

    def show_feature(self, j: int) -> None:
        data, value = self._sketch.data, self._sketch.plane.held[j]
        feature = data.features[j]
        if (j, id(data.x)) != (self._column, self._source):
            self._column, self._source, self._stops = j, id(data.x), _stops(feature, data.x[:, j])
        text = f"{value:.6g}" if feature.kind == "number" else value_text(feature, value)
        self.readout.setText(f"{shortened(feature.name, 22)} = {text}")
        named(self.slider, f"hold_{j}", feature.name)
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, len(self._stops) - 1)
            self.slider.setValue(int(np.abs(self._stops - value).argmin()))

    @Slot(int)
    def _slid(self, stop: int) -> None:
        held = list(self._sketch.plane.held)
        held[self._column] = float(self._stops[stop])
        self._canvas.set_plane(replace(self._sketch.plane, held=tuple(held)))


def _stops(feature: Feature, values: Floats) -> Floats:
    if feature.levels:
        return np.arange(float(len(feature.levels)))
    low, high = extent(values)
    digits = int(np.ceil(-np.log10((high - low) / _NOTCHES))) if high > low else 15
    whole = not np.any(np.nan_to_num(values[:1000], posinf=0, neginf=0) % 1)
    return np.unique(np.linspace(low, high, _NOTCHES + 1).round(0 if whole else digits))
