"""A support vector machine: the widest margin between classes, or the flattest tube round values.

    score(x) = b + Σᵢ βᵢ·K(xᵢ, x)

Only the support vectors have a β other than zero. More than two classes get one machine for each
pair of classes, and the machines vote.
"""

from dataclasses import replace
from typing import Annotated

from sketchfit.engine.data.dataset import Dataset
from sketchfit.engine.maths.kernels import KernelName
from sketchfit.engine.models.svm_learner import SvmLearner
from sketchfit.engine.settings import Setting
from sketchfit.engine.solvers.gram import MAX_DEGREE
from sketchfit.engine.training.model import TOLERANCE, Model

_TOLERANCE = replace(TOLERANCE, slider=(1e-10, 0.1), automatic="0.001, or finer for up to 100 rows")


class SVM(Model):
    name = "svm"
    views = ("margins", "duality", "working")
    title = "Support vector machine"
    speed = 25
    hurries = True

    kernel: Annotated[
        KernelName,
        Setting("Kernel", "How alike two points count as; it sets the shapes that can be learned."),
    ] = "rbf"
    C: Annotated[
        float,
        Setting(
            "Error cost",
            "The price of a point past its margin. High fits every point; low is smoother.",
            symbol="C",
            low=1e-30,
            high=1e30,
            positive=True,
            slider=(0.01, 1000),
            log=True,
            when={"hard_margin": (False,)},
        ),
    ] = 1.0
    gamma: Annotated[
        float | None,
        Setting(
            "Sharpness",
            "How fast a point's influence changes with distance. High gives a wigglier fit.",
            symbol="γ",
            high=1e30,
            positive=True,
            slider=(0.01, 100),
            log=True,
            automatic="from the spread of the inputs",
            when={"kernel": ("rbf", "polynomial", "sigmoid")},
        ),
    ] = None
    degree: Annotated[
        int,
        Setting(
            "Degree",
            "The highest power in the polynomial.",
            low=1,
            high=MAX_DEGREE,
            slider=(1, 8),
            when={"kernel": ("polynomial",)},
        ),
    ] = 3
    coef0: Annotated[
        float,
        Setting(
            "Offset",
            "Added inside the kernel. Above 0, a polynomial has its lower powers too.",
            symbol="c₀",
            low=-1e30,
            high=1e30,
            slider=(-2, 5),
            when={"kernel": ("polynomial", "sigmoid")},
        ),
    ] = 0.0
    epsilon: Annotated[
        float,
        Setting(
            "Tube",
            "Errors up to this size, in the target's units, cost nothing.",
            symbol="ε",
            low=0,
            high=1e100,
            slider=(0.001, 10),
            log=True,
            when={"task": ("regression",)},
        ),
    ] = 0.1
    hard_margin: Annotated[
        bool,
        Setting(
            "Hard margin",
            "Allows no point past its margin, and says so if that cannot be done.",
            when={"task": ("classification",), "kernel": ("rbf", "linear", "polynomial")},
        ),
    ] = False
    tol: Annotated[float | None, _TOLERANCE] = None  # type: ignore[assignment]

    def _bind(self, data: Dataset) -> SvmLearner:
        return SvmLearner(self, data)
