"""The fitted equation as one typeset line, in the user's names and units."""

import time
from functools import partial

from PySide6.QtCore import QRectF, Qt, QTimer, Signal, Slot
from PySide6.QtGui import QGuiApplication, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from sketchfit.engine.experiments.lab import Lab
from sketchfit.engine.export.equation import equation_latex, equation_lines
from sketchfit.engine.frames import Frame
from sketchfit.engine.marks import Formula
from sketchfit.engine.views.rounding import tidied
from sketchfit.ui.actions import action
from sketchfit.ui.plots.typeset import typeset
from sketchfit.ui.session import Session
from sketchfit.ui.theme import theme
from sketchfit.ui.widgets import STRETCH, named, row, tool_button

_BUTTON = 34  # pixels kept clear for it
_REST = 8  # while training, typesetting waits this many times as long as it took
_MOST_COPIED = 500  # terms


class EquationStrip(QWidget):
    _written = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.formula: Formula | None = None  # the newest
        self.picture: QImage | None = None  # of that one, or of one a moment older
        self._asked: Formula | None = None
        self._busy = False
        self._clearings = 0
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._typeset)
        self.copy = action(
            *(self, "copy_equation", "Copy the e&quation", partial(self._copy, False)),
            icon="content-copy",
            tip="Copy the equation as text. Right-click for LaTeX",
        )
        self.copy_latex = action(
            self, "copy_latex", "Copy the equation as La&TeX", partial(self._copy, True)
        )
        self.menu_actions = [self.copy, self.copy_latex]
        named(self, "equation", "Fitted equation")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(row(STRETCH, tool_button(self.copy)))
        self._written.connect(self._put_on_clipboard)
        session.framed.connect(self._take)
        theme().changed.connect(self._restyle)
        self._restyle()
        self._take(session.frame)
        session.show_view("equation", True)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        letters = int((self.width() - _BUTTON) / (0.52 * theme().font().pixelSize()))
        self.session.set_view_options("equation", {"letters": max(20, letters // 5 * 5)})

    def paintEvent(self, event: QPaintEvent) -> None:
        room = QRectF(self.rect().adjusted(8, 1, -_BUTTON, -1))
        with QPainter(self) as painter:
            if self.picture:
                size = self.picture.deviceIndependentSize()
                if size.width() > room.width() or size.height() > room.height():
                    size.scale(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
                    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                top = round(room.center().y() - size.height() / 2)
                painter.drawImage(
                    QRectF(room.left(), top, size.width(), size.height()), self.picture
                )
            elif self.formula:
                painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, self.formula.plain)

    @Slot()
    def _restyle(self) -> None:
        self.setFixedHeight(round(2.5 * theme().font().pixelSize()))
        self._forget()
        self.resizeEvent(None)
        self._typeset()

    def _forget(self) -> None:
        self.picture = self._asked = None
        self._clearings += 1
        self.update()

    @Slot(object)
    def _take(self, frame: Frame) -> None:
        figure = frame.figures.get("equation")
        first = figure.blocks[0] if figure and figure.blocks else None
        formula = first if isinstance(first, Formula) else None
        for each in self.menu_actions:
            each.setEnabled(formula is not None)
        if formula != self.formula:
            self.formula = formula
            self.setAccessibleDescription(formula.plain if formula else "")
            if not (formula and self.picture):
                self.update()
            if formula is None:
                self._forget()
        if not (frame.running and self._rest.isActive()):
            self._typeset()

    @Slot()
    def _typeset(self) -> None:
        if self.formula and self.formula != self._asked and not self._busy:
            self._asked, self._busy = self.formula, True
            done = partial(self._show, self._clearings, time.perf_counter())
            typeset(self, [self.formula.latex], done, inline=True)

    def _show(self, clearings: int, started: float, pictures: list[QImage]) -> None:
        self._busy = False
        if clearings == self._clearings:
            self.picture = pictures[0] if pictures else None
            self.update()
        seconds = min(max(_REST * (time.perf_counter() - started), 0.15), 0.6)
        self._rest.start(round(1000 * seconds) if self.session.frame.running else 30)

    def _copy(self, latex: bool) -> None:
        def write(lab: Lab) -> None:
            if (snapshot := lab.shown()) and latex:
                self._written.emit(equation_latex(tidied(snapshot), 6, _MOST_COPIED, _MOST_COPIED))
            elif snapshot:
                lines = equation_lines(tidied(snapshot), 6, _MOST_COPIED, latex=False)
                self._written.emit("\n".join(lines))

        self.session.call(write)

    @Slot(str)
    def _put_on_clipboard(self, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self.session.notice.emit("The equation is copied.")
