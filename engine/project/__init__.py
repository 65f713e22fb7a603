"""Projects: data, settings, a lesson and runs in one `.sketchfit` file."""

from sketchfit.engine.project.contents import EXTENSION, Project
from sketchfit.engine.project.loading import load_project
from sketchfit.engine.project.saving import save_project

__all__ = ["EXTENSION", "Project", "load_project", "save_project"]
