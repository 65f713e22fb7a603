"""The `sketchfit` command. Only its bare form, which opens the window, loads Qt."""

from sketchfit.ui.cli.commands import main

__all__ = ["main"]
