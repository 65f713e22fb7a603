"""Whether a window can open at all. Qt would abort, so this asks first and answers in words."""

import ctypes
import importlib.util
import os
import sys
from pathlib import Path

from sketchfit.engine.errors import InputError

_INSTALL = (
    "On Debian or Ubuntu, scripts/run installs what is missing; elsewhere, install the package "
    "that provides that library (the usual one is libxcb-cursor0 or xcb-util-cursor)."
)


def check_display() -> None:
    if sys.platform == "linux":
        _check_linux()


def _check_linux() -> None:
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    _load("lib/libQt6Gui.so.6")
    if platform not in ("", "xcb") or (not platform and os.environ.get("WAYLAND_DISPLAY")):
        return
    if not os.environ.get("DISPLAY"):
        raise InputError(
            "There is no display to open the window on: DISPLAY is not set. Run Sketchfit on a "
            "desktop or through `ssh -X`, or train without a window: `sketchfit train --help`."
        )
    _load("plugins/platforms/libqxcb.so")
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: an X server with no other client resets when its last one leaves.
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    if xcb.xcb_connection_has_error(connection):
        raise InputError(
            f"The display {os.environ['DISPLAY']} does not answer. Check DISPLAY, or train "
            "without a window: `sketchfit train --help`."
        )


def _load(library: str) -> None:
    """Loading one of Qt's own libraries names any system library that it lacks."""
    package = importlib.util.find_spec("PySide6")
    path = Path(str(package and package.origin)).parent / "Qt" / library
    try:
        if path.exists():  # a distribution's own Qt is elsewhere, and has its dependencies
            ctypes.CDLL(str(path))
    except OSError as error:
        raise InputError(f"Qt needs a system library: {error}. {_INSTALL}") from None
