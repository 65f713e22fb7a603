"""Projects: data, settings, a lesson and runs in one `.sketchfit` file."""

from sketchfit.engine.export.atomic import AnyPath
from sketchfit.engine.project.contents import EXTENSION, Project
from sketchfit.engine.typedefs import Progress

__all__ = ["EXTENSION", "Project", "load_project", "save_project"]


def save_project(project: Project, path: AnyPath, progress: Progress = lambda share: None) -> None:
    """The project's runs must not be advanced meanwhile; `Run.branch` makes a copy that is safe."""
    from sketchfit.engine.project.saving import write

    write(project, path, progress)


def load_project(path: AnyPath, progress: Progress = lambda share: None) -> Project:
    from sketchfit.engine.project.loading import read

    return read(path, progress)
