"""Actions as data: each has a name, a menu text, an icon and keys, and is in a menu."""

from collections.abc import Callable

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from sketchfit.ui.theme import theme
from sketchfit.ui.widgets import plain_tip

Keys = str | QKeySequence.StandardKey


def action(
    owner: QWidget,
    name: str,
    text: str,
    slot: Callable[..., object],
    icon: str = "",
    keys: Keys | tuple[Keys, ...] = (),
    tip: str = "",
    checkable: bool = False,
) -> QAction:
    """A checkable action's slot is given the new state; any other's is given nothing."""
    made = QAction(text, owner)
    made.setObjectName(name)
    made.setCheckable(checkable)
    if icon:
        theme().give_icon(made, icon)
    sequences: list[QKeySequence] = []
    for key in keys if isinstance(keys, tuple) else (keys,):
        found = [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
        sequences += [sequence for sequence in found if sequence not in sequences]
    made.setShortcuts(sequences)
    shown = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    made.setToolTip(plain_tip((tip or made.iconText()) + (f" ({shown})" if shown else "")))
    if checkable:
        made.toggled.connect(slot)
    else:
        made.triggered.connect(lambda: slot())
    owner.addAction(made)
    return made
