"""A model as an ONNX graph. It computes in double precision, as the live model does."""

import json
import math
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from sketchfit.engine.errors import InputError
from sketchfit.engine.export.anatomy import label_array
from sketchfit.engine.export.fitted import Fitted
from sketchfit.engine.maths.activations import GELU_A, GELU_B, LEAK
from sketchfit.engine.maths.formulas import fold
from sketchfit.engine.maths.kernels import LOWEST_EXPONENT
from sketchfit.engine.prediction.predictor import Predictor
from sketchfit.engine.prediction.stages import (
    Activate,
    Affine,
    Encode,
    Expand,
    Kernel,
    Scale,
    Stage,
)

# Old enough for any runtime in use.
_OPSETS = {"": 17, "ai.onnx.ml": 2}
_IR_VERSION = 8
_MAX_BYTES = 2**31 - 2**20  # of any protocol buffer
_DOUBLE = TensorProto.DOUBLE


@np.errstate(all="ignore")
def onnx_bytes(fitted: Fitted) -> bytes:
    predictor = fitted.predictor
    graph = _Graph(predictor)
    x = ""
    for stage in predictor.stages[:-1]:
        x = graph.stage(stage, x)
    graph.finish(x)
    if sum(constant.ByteSize() for constant in graph.constants) > _MAX_BYTES:
        raise InputError("This model is larger than ONNX's limit of 2 GB. Export it as .npz.")
    domains = sorted({node.domain for node in graph.nodes})
    model = helper.make_model(
        helper.make_graph(graph.nodes, "model", graph.inputs, graph.outputs, graph.constants),
        opset_imports=[helper.make_opsetid(domain, _OPSETS[domain]) for domain in domains],
        ir_version=_IR_VERSION,
        producer_name="Sketchfit",
    )
    names = {"features": [f.name for f in predictor.features], "target": predictor.target}
    helper.set_model_props(
        model, {k: json.dumps(v) for k, v in (names | {"classes": predictor.classes}).items()}
    )
    content: bytes = model.SerializeToString()
    return content


class _Graph:
    """Each method takes and returns the names of tensors."""

    def __init__(self, predictor: Predictor) -> None:
        self.predictor = predictor
        self.number = TensorProto.FLOAT if predictor.precision == "single" else _DOUBLE
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.inputs: list[ValueInfoProto] = []
        self.outputs: list[ValueInfoProto] = []
        self._taken = {"prediction", "probabilities"}

    def name(self, wish: str) -> str:
        while wish in self._taken or not wish:
            wish += "_"
        self._taken.add(wish)
        return wish

    def op(self, kind: str, *operands: Any, **attributes: Any) -> str:
        """An operand is a tensor's name, or a constant."""
        names = []
        for operand in operands:
            if not isinstance(operand, str):
                value, operand = np.asarray(operand), self.name(f"c{len(self.constants)}")
                self.constants.append(numpy_helper.from_array(value, operand))
            names.append(operand)
        result = self.name(f"t{len(self.nodes)}")
        self.nodes.append(helper.make_node(kind, names, [result], **attributes))
        return result

    def stage(self, stage: Stage, x: str) -> str:
        match stage:
            case Encode():
                return self.encode(stage)
            case Expand():
                return self.expand(stage, x)
            case Scale():
                return self.op("Div", self.op("Sub", x, stage.shift), stage.divisor)
            case Kernel():
                return self.kernel(stage, x)
            case Affine():
                return self.op("Gemm", x, stage.weights, stage.bias, transB=1)
        assert isinstance(stage, Activate)
        return self.activate(stage, x)

    def encode(self, stage: Encode) -> str:
        if not any(feature.levels for feature in stage.features):
            return self.filled(self.input("X", self.number, len(stage.features)), stage.fills)
        inputs = [
            self.input(feature.name, TensorProto.STRING if feature.levels else self.number, 1)
            for feature in stage.features
        ]
        columns = [
            self.indicators(x, feature.levels, int(fill))
            if feature.levels
            else self.filled(x, fill)
            for x, feature, fill in zip(inputs, stage.features, stage.fills, strict=True)
            if len(feature.levels) != 1
        ]
        return self.op("Concat", *columns, axis=1)

    def input(self, name: str, kind: int, width: int) -> str:
        self.inputs.append(helper.make_tensor_value_info(self.name(name), kind, ["rows", width]))
        return self.inputs[-1].name

    def filled(self, x: str, fills: Any) -> str:
        return self.op("Where", self.op("IsNaN", x), fills, self.op("Cast", x, to=_DOUBLE))

    def indicators(self, x: str, levels: tuple[str, ...], fill: int) -> str:
        count = len(levels)
        codes = {"": fill} | {level: i for i, level in enumerate(levels)}
        index = self.op(
            "LabelEncoder",
            x,
            domain="ai.onnx.ml",
            keys_strings=list(codes),
            values_int64s=list(codes.values()),
            default_int64=count,
        )
        # An unseen level has an index past the end, so that this raises rather than guesses.
        index = self.op("Gather", np.arange(count, dtype=np.int64), index)
        matches = self.op("Equal", index, np.arange(1, count, dtype=np.int64))
        return self.op("Cast", matches, to=_DOUBLE)

    def expand(self, stage: Expand, x: str) -> str:
        column, zeros = cache(lambda j: self.column(x, j)), self.zeros(x)
        terms = [fold(program, column, np.float64, self.calculate) for program in stage.programs]
        # Adding zeros gives a term that is a bare number a value in every row.
        return self.op("Concat", *(self.op("Add", zeros, term) for term in terms), axis=1)

    def column(self, x: str, j: int) -> Any:
        return self.op("Gather", x, np.array([j], np.int64), axis=1)

    def zeros(self, x: str) -> str:
        shape = self.op("Shape", self.column(x, 0))
        return self.op("ConstantOfShape", shape, value=numpy_helper.from_array(np.zeros(1)))

    def calculate(self, name: str, *operands: Any) -> Any:
        # Runtimes often have the sine alone in double precision.
        if name == "cos":
            return self.op("Sin", self.op("Add", *operands, math.pi / 2))
        if name == "tan":
            return self.op("Div", self.op("Sin", *operands), self.calculate("cos", *operands))
        if name == "log10":
            return self.op("Div", self.op("Log", *operands), math.log(10))
        return self.op(name.capitalize(), *operands)

    def kernel(self, stage: Kernel, x: str) -> str:
        vectors, gamma = stage.vectors.astype(float), float(stage.gamma)
        if stage.name == "rbf":
            origin = vectors.mean(axis=0)
            u, v = self.op("Sub", x, origin), vectors - origin
            lengths = self.op("Gemm", self.op("Mul", u, u), np.ones((v.shape[1], 1)))
            rest = self.op("Gemm", u, -2 * v, (v * v).sum(axis=1), transB=1)
            distances = self.op("Max", self.op("Add", lengths, rest), 0.0)
            return self.op(
                "Exp", self.op("Max", self.op("Mul", distances, -gamma), LOWEST_EXPONENT)
            )
        dots = self.op("Gemm", x, vectors, transB=1)
        if stage.name == "linear":
            return dots
        inner = self.op("Add", self.op("Mul", dots, gamma), float(stage.coef0))
        if stage.name == "sigmoid":
            return self.op("Tanh", inner)
        return self.op("Pow", inner, float(stage.degree))

    def activate(self, stage: Activate, x: str) -> str:
        match stage.name:
            case "linear":
                return x
            case "relu":
                return self.op("Max", x, 0.0)
            case "leaky-relu":
                return self.op("Max", x, self.op("Mul", x, LEAK))
            case "gelu":
                slope = self.op("Add", self.op("Mul", self.op("Mul", x, x), -GELU_B), -GELU_A)
                return self.op(
                    "Div", x, self.op("Add", self.op("Exp", self.op("Mul", x, slope)), 1.0)
                )
        return self.op("Sin" if stage.name == "sine" else stage.name.capitalize(), x)

    def finish(self, scores: str) -> None:
        link, classes = self.predictor.link.name, self.predictor.classes
        if classes is None:
            value = self.op("Gather", scores, np.int64(0), axis=1)
            value = self.op("Exp", value) if link == "exp" else value
            self.output("prediction", self.op("Cast", value, to=self.number), self.number)
            return
        if link == "sigmoid":
            scores = self.op("Concat", self.zeros(scores), scores, axis=1)
        elif link == "vote":
            earlier, later = np.eye(len(classes))[
                np.transpose([*combinations(range(len(classes)), 2)])
            ]
            wins = self.op("Cast", self.op("Greater", scores, 0.0), to=_DOUBLE)
            scores = self.op("Gemm", wins, later - earlier, earlier.sum(axis=0))
        labels = label_array(classes)
        labels = labels.astype(object) if labels.dtype.kind == "U" else labels
        winners = self.op("Gather", labels, self.op("ArgMax", scores, axis=1, keepdims=0))
        self.output("prediction", winners, self.constants[-1].data_type)
        if self.predictor.has_probabilities:
            shares = self.op("Cast", self.op("Softmax", scores, axis=1), to=self.number)
            self.output("probabilities", shares, self.number, len(classes))

    def output(self, name: str, tensor: str, kind: int, *width: int) -> None:
        self.nodes.append(helper.make_node("Identity", [tensor], [name]))
        self.outputs.append(helper.make_tensor_value_info(name, kind, ["rows", *width]))
