"""Every view, by key, and when each applies."""

from collections.abc import Callable
from functools import partial

from sketchfit.engine.training.snapshot import Snapshot
from sketchfit.engine.views import fit, images, kernels, layers, linear, metrics, parameters
from sketchfit.engine.views.network import network
from sketchfit.engine.views.pad import pad
from sketchfit.engine.views.scene import View, Viewport
from sketchfit.engine.views.surface import surface
from sketchfit.engine.views.working import working

Test = Callable[[Snapshot, Viewport | None], bool]

# Every model has these as well as its own `Model.views`.
COMMON = (
    *("fit", "mistakes", "truth", "residuals", "equation", "parameters"),
    *("confusion", "roc", "residual-histogram", "predicted", "residual-plot"),
    *("weight-images", "readings", "worst", "pad"),
)
LOG_COST = "log-cost"  # among an example's or a project's views: the cost plot on a log scale

_NEEDS: dict[str, Test] = {
    "canvas": lambda _, viewport: viewport is not None,
    "line": lambda _, viewport: viewport is not None and len(viewport.columns) == 1,
    "plane": lambda _, viewport: viewport is not None and len(viewport.columns) == 2,
    "numbers": lambda snapshot, viewport: (
        viewport is not None
        and not any(snapshot.problem.data.features[j].levels for j in viewport.columns)
    ),
    "classes": lambda snapshot, _: snapshot.problem.classes is not None,
    "values": lambda snapshot, _: snapshot.problem.classes is None,
    "truth": lambda snapshot, _: snapshot.problem.data.truth is not None,
    "images": lambda snapshot, _: snapshot.problem.data.image_shape is not None,
    "no images": lambda snapshot, _: snapshot.problem.data.image_shape is None,
    "sum": lambda snapshot, _: not snapshot.settings.get("log_target"),
    "log": lambda snapshot, _: bool(snapshot.settings.get("log_target")),
    "hidden": lambda snapshot, _: bool(snapshot.settings.get("layers")),
}


def _when(*needs: str) -> Test:
    return lambda snapshot, viewport: all(_NEEDS[need](snapshot, viewport) for need in needs)


_canvas, _tab = partial(View, place="canvas"), partial(View, place="tab")
_board = partial(View, place="board", applies=_when("images", "classes"))

# fmt: off
_ALL = (
    _canvas("fit", "Fit", "The model's regions or its curve, and those of pinned runs.",
            draw=fit.fit, applies=_when("canvas"), default=True),
    _canvas("mistakes", "Mistakes", "A red collar round each misclassified point.",
            draw=fit.mistakes, applies=_when("canvas", "classes"), default=True),
    _canvas("truth", "Truth", "The formula that the points were generated from.",
            draw=fit.truth, applies=_when("canvas", "truth")),
    _canvas("residuals", "Residuals", "A line from each point to its prediction.",
            draw=fit.residuals, applies=_when("line", "values")),
    _canvas("terms", "Terms", "Each term times its weight. They add up to the fit.",
            draw=linear.terms, applies=_when("line", "sum")),
    _canvas("optimum", "Optimum", "The best fit there is, which training is heading for.",
            draw=linear.optimum, applies=_when("canvas")),
    _canvas("bands", "Bands", "Where the true curve and a new point lie, 95 times in 100.",
            draw=linear.bands, applies=_when("line")),
    _canvas("margins", "Margins", "The margins or the tube, support vectors, and slack.",
            draw=kernels.margins, applies=_when("canvas"), default=True),
    _canvas("centres", "Centres", "Where each bump is, and how far it reaches.",
            draw=kernels.centres, applies=_when("numbers"), default=True),
    _canvas("bumps", "Bumps", "What each unit adds.",
            draw=kernels.bumps, applies=_when("numbers")),
    _canvas("neuron", "Neuron", "The output of the neuron last pointed at in the network.",
            draw=layers.neuron, applies=_when("canvas")),
    _canvas("floor", "Least cost", "The lowest cost there is, for the cost plot.",
            draw=linear.floor, applies=_when("values"), default=True, listed=False),
    _board("readings", "Images", "Some images of each class, and what the model reads each as.",
           draw=images.readings),
    _board("worst", "Worst", "The images that the model is most wrong about.",
           draw=images.worst),
    _board("pad", "Pad", "Draw an image, and see what the model makes of it.",
           draw=pad),
    _tab("equation", "Equation", "The fitted equation, for the line under the canvas.",
         draw=parameters.equation, listed=False),
    _tab("parameters", "Parameters", "Every number that the model has learned.",
         draw=parameters.parameters),
    _tab("weight-images", "Weights", "The weights as images.",
         draw=images.weight_images, applies=_when("images")),
    _tab("network", "Network", "Every weight, and what every neuron computes.",
         draw=network, applies=_when("canvas")),
    _tab("coefficients", "Bars", "The coefficients as bars, beside any true values.",
         draw=parameters.coefficients),
    _tab("surface", "Surface", "The cost over two weights, and the path across it.",
         draw=surface),
    _tab("duality", "Duality", "The primal and the dual objective, closing in on each other.",
         draw=kernels.duality),
    _tab("working", "Working", "One step's rule and numbers, to check on paper.",
         draw=working),
    _tab("warp", "Warp", "How a hidden layer bends the plane.",
         draw=layers.warp, applies=_when("plane", "hidden", "no images")),
    _tab("gradients", "Gradients", "The size of the gradient in each layer.",
         draw=layers.gradients),
    _tab("log-scale", "Log scale", "An exponential fit as the straight line that it is in log y.",
         draw=linear.log_scale, applies=_when("line", "log")),
    _tab("path", "Penalty", "The best weights at every ridge or lasso penalty.",
         draw=linear.path),
    _tab("confusion", "Confusion", "How often each class is taken for each other.",
         draw=metrics.confusion, applies=_when("classes")),
    _tab("roc", "ROC", "True against false positives, at every threshold.",
         draw=metrics.roc, applies=_when("classes")),
    _tab("predicted", "Predicted", "Predicted against actual values.",
         draw=metrics.predicted, applies=_when("values")),
    _tab("residual-plot", "Residuals", "Each residual against its prediction.",
         draw=metrics.residual_plot, applies=_when("values")),
    _tab("residual-histogram", "Histogram", "How the residuals are spread.",
         draw=metrics.residual_histogram, applies=_when("values")),
)
# fmt: on
VIEWS: dict[str, View] = {view.key: view for view in _ALL}
_ON_THE_CANVAS = {view.key for view in _ALL if view.place == "canvas" and view.listed}


def views_for(snapshot: Snapshot, viewport: Viewport | None) -> tuple[View, ...]:
    features = len(snapshot.problem.data.features)
    if viewport and len(viewport.held) != features:
        viewport = None  # the canvas has yet to catch up with new data
    keys = {*COMMON, *snapshot.model.views}
    if viewport and viewport.covered:
        keys -= _ON_THE_CANVAS
    return tuple(view for view in _ALL if view.key in keys and view.applies(snapshot, viewport))
