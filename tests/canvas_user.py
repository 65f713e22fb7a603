"""A user of the canvas, for its tests."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from sketchfit.engine.data.dataset import Dataset, Feature
from sketchfit.ui.canvas.panel import CanvasPanel

Key, Button, Modifier = Qt.Key, Qt.MouseButton, Qt.KeyboardModifier
PLANE = Feature("x1"), Feature("x2")
FOUR = Dataset.of(PLANE, "class", ("A", "B"), [[-3, -3], [-3, 3], [3, 3], [3, -3]], [0, 0, 1, 1])


class User:
    """Mouse and key events, at places in the data's units."""

    def __init__(self, qtbot, session):
        self.qtbot, self.session, self.document = qtbot, session, session.document
        self.panel = CanvasPanel(session)
        self.canvas = self.panel.canvas
        qtbot.addWidget(self.panel)
        self.panel.resize(780, 600)
        with qtbot.waitActive(self.panel):
            self.panel.show()
            self.panel.activateWindow()
        self.canvas.setFocus()
        qtbot.wait(1)

    @property
    def data(self):
        return self.document.data

    def pixel(self, place):
        return self.canvas.position_of(*place).toPoint()

    def key(self, *keys, modifier=Modifier.NoModifier):
        for key in keys:
            self.qtbot.keyClick(self.canvas, key, modifier)

    def hover(self, place):
        self.qtbot.mouseMove(self.canvas.viewport(), self.pixel(place))

    def drag(self, *places, button=Button.LeftButton):
        pixels, surface = [self.pixel(place) for place in places], self.canvas.viewport()
        self.qtbot.mousePress(surface, button, pos=pixels[0])
        for pixel in pixels[1:]:
            self.qtbot.mouseMove(surface, pixel)
        self.qtbot.mouseRelease(surface, button, pos=pixels[-1])

    click = drag

    def slide(self, name, value):
        self.panel.findChild(QSlider, name).setValue(value)

    def colour_at(self, place):
        self.qtbot.waitUntil(lambda: not self.canvas.points.busy)
        return self.canvas.grab().toImage().pixelColor(self.pixel(place)).name()


def near(values):
    return pytest.approx(np.array(values, float), abs=0.04)
