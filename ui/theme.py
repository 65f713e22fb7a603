"""One palette, one type scale and one set of icons, light and dark, for everything on screen."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from string import Template
from typing import Literal

from PySide6.QtCore import QObject, Qt, Signal, Slot
from PySide6.QtGui import QAction, QColor, QFont, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication

from sketchfit.engine.marks import Colour, Series

Scheme = Literal["system", "light", "dark"]

# pyqtgraph's names. Classes differ by shape as well as by colour.
CLASS_SYMBOLS = ("o", "s", "t1", "d", "t", "p", "star", "h", "t2", "t3", "+", "x")
ASSETS = Path(__file__).parent / "assets"


@dataclass(frozen=True)
class Colours:
    window: str  # behind the panels
    surface: str  # plots, tables and fields
    hover: str
    border: str
    grid: str
    ink: str
    muted: str
    accent: str
    accent_soft: str
    on_accent: str
    accent_ink: str  # text on `accent_soft`
    fit: str
    train: str
    test: str
    truth: str
    positive: str
    negative: str
    warning: str
    warning_soft: str
    classes: tuple[str, ...]  # the first seven are after Okabe and Ito, safe for colour blindness
    series: tuple[str, ...]


LIGHT = Colours(
    *("#f4f5f7", "#ffffff", "#e6e9ee", "#d5d9e0", "#eceef2", "#1d2430", "#626c7c"),
    *("#2563d9", "#dde8fc", "#ffffff", "#1747a6"),
    *("#c2356b", "#2563d9", "#d9730d", "#12866b", "#1f78c1", "#e07b12", "#b93a1c", "#fdeee6"),
    classes=(
        *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"),
        *("#b5a800", "#5b3fb0", "#7f7f7f", "#882255", "#2aa6a0", "#8c5a2b"),
    ),
    series=("#8e44ad", "#12866b", "#b8860b", "#c0392b", "#0e8fb0", "#6d7b2c", "#7a5c48", "#555c66"),
)
DARK = Colours(
    *("#1c2027", "#14171c", "#2d333d", "#363d49", "#232831", "#e4e8ee", "#98a2b2"),
    *("#6ea3ff", "#243652", "#0d1420", "#a9c8ff"),
    *("#ff7aa8", "#6ea3ff", "#ffab57", "#4fd1b0", "#56b4e9", "#f5a340", "#ff9a7a", "#3a2620"),
    classes=(
        *("#3d9fe0", "#f0b030", "#22bd90", "#e08fbd", "#f07830", "#9bd6f7"),
        *("#f0e442", "#a18cf0", "#b0b0b0", "#d4588f", "#5fd4ce", "#c08f5f"),
    ),
    series=("#c792ea", "#4fd1b0", "#e6c14f", "#ff7b72", "#55cdee", "#b3c95a", "#c9a58c", "#aab2be"),
)


class Theme(QObject):
    changed = Signal()  # whatever paints itself should do so again

    def __init__(self) -> None:
        super().__init__()
        self.scheme: Scheme = "system"
        self.presenting = False
        self.colours = LIGHT
        self._font = QFont(QApplication.font())
        QApplication.setStyle("Fusion")
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    @property
    def dark(self) -> bool:
        return self.colours is DARK

    @property
    def scale(self) -> float:
        """Multiply line widths and point sizes by this."""
        return 1.6 if self.presenting else 1.0

    def set_scheme(self, scheme: Scheme) -> None:
        self.scheme = scheme
        self._apply()

    def set_presenting(self, presenting: bool) -> None:
        self.presenting = presenting
        self._apply()

    @contextmanager
    def unstyled(self) -> Iterator[None]:
        """For building the window: under a style sheet, each change of parent styles all again."""
        application = _application()
        sheet = application.styleSheet()
        application.setStyleSheet("")
        try:
            yield
        finally:
            application.setStyleSheet(sheet)

    def colour(self, colour: Colour | str, alpha: float = 1.0) -> QColor:
        """A mark's colour, or any field of `Colours` by name."""
        if isinstance(colour, Series):
            name = self.colours.series[colour.index % len(self.colours.series)]
        elif isinstance(colour, str):
            name = getattr(self.colours, colour)
        else:
            name = self.colours.classes[colour % len(self.colours.classes)]
        result = QColor(name)
        result.setAlphaF(alpha)
        return result

    def font(self, small: bool = False) -> QFont:
        """The interface's font, or the smaller one of axes and captions."""
        font = QFont(self._font)
        font.setPixelSize(round((11 if small else 13) * (1.4 if self.presenting else 1)))
        return font

    def icon(self, name: str, colour: str = "ink") -> QIcon:
        """A Material Design icon, such as "play"."""
        import qtawesome

        icon: QIcon = qtawesome.icon(
            f"mdi6.{name}", color=self.colour(colour), color_disabled=self.colour("muted", 0.5)
        )
        return icon

    def give_icon(self, target: QAction | QAbstractButton, name: str, colour: str = "ink") -> None:
        """Set an icon that follows the theme. The target must have a parent, or be given one."""
        target.setProperty("themed_icon", f"{name} {colour}")
        target.setIcon(self.icon(name, colour))

    @Slot()
    def _apply(self) -> None:
        system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_dark if self.scheme == "system" else self.scheme == "dark"
        self.colours = DARK if dark else LIGHT
        application = _application()
        application.setFont(self.font())
        application.setPalette(self._palette())
        size = self.font().pixelSize()
        application.setStyleSheet(
            Template((ASSETS / "style.qss").read_text(encoding="utf-8")).substitute(
                asdict(self.colours),
                assets=ASSETS.as_posix(),
                body=f"{size}px",
                small=f"{self.font(small=True).pixelSize()}px",
                large=f"{round(1.3 * size)}px",
            )
        )
        for window in application.topLevelWidgets():
            targets: list[QAction | QAbstractButton] = [*window.findChildren(QAction)]
            for target in targets + window.findChildren(QAbstractButton):
                if themed := target.property("themed_icon"):
                    target.setIcon(self.icon(*themed.split()))
        self.changed.emit()

    def _palette(self) -> QPalette:
        palette, role = QPalette(self.colour("window")), QPalette.ColorRole
        for name, roles in {
            "window": (role.Window, role.AlternateBase),
            "surface": (role.Base, role.Button, role.ToolTipBase),
            "ink": (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
            "muted": (role.PlaceholderText,),
            "border": (role.Mid,),
            "accent": (role.Highlight, role.Accent, role.Link),
            "on_accent": (role.HighlightedText,),
        }.items():
            for each in roles:
                palette.setColor(each, self.colour(name))
                if name == "ink":
                    palette.setColor(QPalette.ColorGroup.Disabled, each, self.colour("muted", 0.6))
        return palette


def _application() -> QApplication:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    return application


@cache
def theme() -> Theme:
    """The application's one theme. The first call styles the application."""
    return Theme()
