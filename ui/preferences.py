"""Where the user's layout, recent files and autosaves are kept."""

import os
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings


def home() -> Path:
    return Path(os.environ.get("SKETCHFIT_HOME") or platformdirs.user_data_dir("sketchfit"))


def preferences() -> QSettings:
    return QSettings(str(home() / "preferences.ini"), QSettings.Format.IniFormat)
