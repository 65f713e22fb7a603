"""The base of every model: the settings they all have, and `fit` and `start`."""

from abc import abstractmethod
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

from sketchfit.engine.data.arrays import dataset_from
from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.data.scaling import Scaling
from sketchfit.engine.errors import InputError
from sketchfit.engine.settings import Setting, Settings, declarations
from sketchfit.engine.training.learner import Learner
from sketchfit.engine.training.run import Run
from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.typedefs import Task

TASK = Setting(
    "Task",
    "Whether the target is a number to predict or a class.",
    automatic="from the target",
    live=False,
    group="hidden",
)
PRECISION = Setting(
    "Precision",
    "Single precision makes descent quicker; double keeps more digits.",
    group="advanced",
)
TOLERANCE = Setting(
    "Tolerance",
    "How close to optimal counts as converged. 0 never stops early.",
    low=0,
    high=1,
    slider=(1e-12, 1e-2),
    log=True,
    group="advanced",
)


class Model(Settings):
    """A choice of algorithm and settings. It is immutable, and holds nothing that is learned."""

    name: ClassVar[str]  # on the command line and in files
    views: ClassVar[tuple[str, ...]] = ()  # its own views, by their keys in `engine.views`
    # What the window starts it on, so that it can be watched: settings, and steps a second.
    watchable: ClassVar[dict[str, Any]] = {}
    speed: ClassVar[float] = 30
    # Whether the window rushes to the new answer when a setting changes, to keep up with a slider.
    hurries: ClassVar[bool] = False

    task: Annotated[Task | None, TASK] = None
    scale: Annotated[
        Scaling,
        Setting(
            "Scaling",
            "Puts the inputs on one scale while training. Results stay in your own units.",
            group="advanced",
        ),
    ] = "standard"
    steps: Annotated[
        int | None,
        Setting(
            "Step limit",
            "The most steps to take, counted from the start or the last change.",
            low=0,
            high=10**12,
            slider=(1, 1e7),
            log=True,
            automatic="chosen from the data",
            group="advanced",
        ),
    ] = None
    tol: Annotated[float, TOLERANCE] = 1e-9
    precision: Annotated[Literal["single", "double"], PRECISION] = "double"
    seed: Annotated[
        int,
        Setting(
            "Seed",
            "Fixes everything random: the same seed gives the same result.",
            low=0,
            high=2**31 - 1,
            live=False,
            group="advanced",
        ),
    ] = 0

    @classmethod
    def tasks(cls) -> tuple[str, ...]:
        return declarations(cls)["task"].choices

    @abstractmethod
    def _bind(self, data: Dataset) -> Learner[Any]: ...

    def learner(self, data: Dataset) -> Learner[Any]:
        if self.task not in (None, data.task):
            raise InputError(
                f"This {self.title} is for {self.task}, but {data.target} is set up for "
                f"{data.task}. Choose another model or task."
            )
        return self._bind(data)

    def fit(self, X: Any, y: Any = None) -> Snapshot:
        """Train to the end on arrays, lists, a data frame, a table or a dataset."""
        # The caller's arrays need no copy: all that a snapshot tells is from its own scaled rows.
        data = X if isinstance(X, Dataset) else dataset_from(X, y, self.task)
        return Run(self, data, checkpoints=False).advance().now()

    def start(self, X: Any, y: Any = None) -> Run:
        """A run at step 0, to be advanced, changed and rewound."""
        if isinstance(X, Dataset):
            return Run(self, X)
        data = dataset_from(X, y, self.task)
        # A run returns to its rows later, by when the caller may have changed their arrays.
        return Run(self, replace(data, x=data.x.copy(), y=data.y.copy()))
