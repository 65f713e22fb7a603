"""Formulas as pictures. Typesetting is slow, so it is done away from the window's thread."""

import math
import re
from collections.abc import Callable, Sequence

from PySide6.QtCore import QByteArray, QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from sketchfit.engine.errors import InputError
from sketchfit.ui.plots.typesetter import Typesetter
from sketchfit.ui.tasks import Task
from sketchfit.ui.theme import theme

_TYPESETTER = Typesetter()
_LEADING_MINUS = re.compile(r"([=(] ?)-")  # which ziamath would space as a subtraction


def typeset(
    owner: QWidget,
    formulas: Sequence[str],
    done: Callable[[list[QImage]], None],
    zoom: float = 1,
    inline: bool = False,
) -> None:
    """Call `done` with a picture of each LaTeX formula, or with none if one cannot be set."""
    size, ink = 1.2 * theme().font().pixelSize(), theme().colours.ink
    ratio = owner.devicePixelRatioF() * zoom
    Task(
        owner,
        lambda _: [_picture(latex, size, ink, ratio, inline) for latex in formulas],
        done,
        failed=lambda _: done([]),
    )


def _picture(latex: str, size: float, ink: str, ratio: float, inline: bool) -> QImage:
    if not (svg := _TYPESETTER.svg(_LEADING_MINUS.sub(r"\1{-}", latex), size, ink, inline)):
        raise InputError("This formula cannot be typeset.")
    renderer = QSvgRenderer(QByteArray(svg.encode()))
    renderer.setViewBox(renderer.viewBoxF().adjusted(0, 0, 3, 0))  # italics lean past the end
    box = QRectF(0, 0, renderer.viewBoxF().width(), renderer.viewBoxF().height())
    width, height = (math.ceil(side * ratio) for side in (box.width(), box.height()))
    image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        renderer.render(painter, box)
    return image
