"""Models of a given number of nodes, in the shapes that tempt a graph algorithm to be quadratic.

Each holds Neg nodes, which ops/negate replaces, and has the nodes "first" and "last" at its ends.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

WIDTH = 8


class Builder:
    def __init__(self, name_of: Callable[[int], str] = "n{}".format) -> None:
        self.nodes, self.weights, self.functions = [], [], []
        self.name_of = name_of
        self.start = self.add("Tanh", "x", name="first")

    def add(self, kind: str, *inputs: str, name: str = "", **attributes) -> str:
        number = len(self.nodes)
        name = name or self.name_of(number)
        self.nodes.append(helper.make_node(kind, inputs, [f"t{number}"], name=name, **attributes))
        return f"t{number}"

    def weight(self, values) -> str:
        self.weights.append(numpy_helper.from_array(np.asarray(values), f"w{len(self.weights)}"))
        return self.weights[-1].name

    def save(self, path: Path, result: str, more_outputs: tuple[str, ...] = ()) -> None:
        def declared(name: str) -> onnx.ValueInfoProto:
            return helper.make_tensor_value_info(name, TensorProto.FLOAT, [WIDTH, WIDTH])

        outputs = [declared(name) for name in (self.add("Tanh", result, name="last"), *more_outputs)]
        graph = helper.make_graph(self.nodes, "g", [declared("x")], outputs, self.weights)
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid("lab", 1)]
        onnx.save(
            helper.make_model(graph, opset_imports=opsets, ir_version=10, functions=self.functions), path
        )


def chain(path: Path, nodes: int, name_of: Callable[[int], str] = "n{}".format) -> None:
    graph = Builder(name_of)
    result = graph.start
    for number in range(nodes):
        result = graph.add(("Neg", "Sin", "Relu", "Abs")[number % 4], result)
    graph.save(path, result)


def equal_names(path: Path, nodes: int) -> None:
    chain(path, nodes, lambda _: "node")


def fan_out(path: Path, nodes: int) -> None:
    """Branches from one tensor, each an output, and joined one after another. A sum would drift in bf16."""
    graph = Builder()
    shared = graph.weight(np.eye(WIDTH, dtype=np.float32) / nodes)
    branches = [graph.add("Neg", graph.start) for _ in range(nodes // 3)]
    total = graph.start
    for product in [graph.add("MatMul", graph.start, shared) for _ in branches]:
        total = graph.add("Max", total, product)
    graph.save(path, total, tuple(branches))


def transformer(path: Path, nodes: int) -> None:
    graph = Builder()
    random = np.random.default_rng(0)

    def linear(tensor: str) -> str:
        return graph.add("MatMul", tensor, graph.weight(random.normal(0, 0.1, (WIDTH, WIDTH)).astype("f")))

    def normalized(tensor: str) -> str:
        return graph.add("LayerNormalization", tensor, graph.weight(np.ones(WIDTH, "f")))

    state = graph.start
    while len(graph.nodes) < nodes:
        scores = graph.add("MatMul", linear(state), graph.add("Transpose", linear(state)))
        context = graph.add("MatMul", graph.add("Softmax", scores), linear(state))
        state = normalized(graph.add("Add", state, graph.add("Reshape", context, graph.add("Shape", state))))
        hidden = linear(graph.add("Gelu", linear(state)))
        state = normalized(graph.add("Add", state, graph.add("Neg", hidden)))
    graph.save(path, state)


def distinct_constants(path: Path, nodes: int) -> None:
    """No two runs between the products compute the same, so each is a candidate of its own."""
    graph = Builder()
    result = graph.start
    for number in range(nodes // 3):
        bounded = graph.add("Min", graph.add("Neg", result), graph.weight(np.float32(2 + number)))
        result = graph.add("MatMul", bounded, graph.weight(np.eye(WIDTH, dtype="f")))
    graph.save(path, result)


def functions(path: Path, nodes: int) -> None:
    """A local function for each layer, as from an exporter that keeps modules."""
    graph = Builder()
    result = graph.start
    for number in range(nodes // 8):
        body = [helper.make_node("Relu", ["a"], ["b"])]
        opsets = [helper.make_opsetid("", 21)]
        graph.functions.append(helper.make_function("lab", f"layer{number}", ["a"], ["b"], body, opsets))
        result = graph.add(f"layer{number}", result, domain="lab")
        for kind in ("Neg", "Sin", "Abs", "Cos", "Tanh", "Relu"):
            result = graph.add(kind, result)
    graph.save(path, result)


SHAPES = {
    "chain": chain,
    "equal names": equal_names,
    "fan-out": fan_out,
    "transformer": transformer,
    "distinct constants": distinct_constants,
    "functions": functions,
}
