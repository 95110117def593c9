"""Random subgraphs over all families, on awkward shapes.

Each maker adds a node to the tensor that the graph has reached, and returns the node's result. Makers keep
values within their operators' domains, and steps away from rounded values, so that every graph has one
right answer.
"""

import math
import random

import numpy as np
import onnx
from onnx import helper, numpy_helper

EXTENTS = [1, 2, 3, 5, 7, 16, 17, 31, 33, 65, 129, 1025]
MOST_ELEMENTS = 12_000


class Graph:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.nodes, self.constants, self.inputs = [], [], {}

    def input(self, values):
        name = f"in{len(self.inputs)}"
        self.inputs[name] = np.asarray(values)
        return name

    def floats(self, shape, low=-2.0, high=2.0):
        return self.input(np.asarray(self.numbers.uniform(low, high, shape), np.float32))

    def constant(self, values, dtype=np.int64):
        self.constants.append(numpy_helper.from_array(np.asarray(values, dtype), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def add(self, op_type, *inputs, results=1, **attributes):
        outputs = [f"t{len(self.nodes)}_{number}" for number in range(results)]
        self.nodes.append(helper.make_node(op_type, inputs, outputs, **attributes))
        return outputs[0]

    def model(self, output):
        inputs = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(values.dtype), values.shape)
            for name, values in self.inputs.items()
        ]
        outputs = [helper.make_empty_tensor_value_info(output)]
        graph = helper.make_graph(self.nodes, "random", inputs, outputs, self.constants)
        model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", 21)])
        return onnx.shape_inference.infer_shapes(model, strict_mode=True)

    def shape(self, tensor):
        return [each.dim_value for each in self.model(tensor).graph.output[0].type.tensor_type.shape.dim]

    def pick(self, *choices):
        return self.random.choice(choices)

    def axis(self, shape):
        return self.random.randrange(-len(shape), len(shape))

    def broadcastable(self, shape):
        return [self.pick(1, extent) for extent in shape[self.random.randrange(len(shape) + 1) :]]

    def as_image(self, tensor, shape):
        """The tensor and its shape in rank 4."""
        image = [1, 1, 1, *shape][-4:]
        return (tensor if image == shape else self.add("Reshape", tensor, self.constant(image))), image


def unary(g, x, shape):
    return g.add(g.pick("Abs", "Atan", "Elu", "Gelu", "HardSwish", "Neg", "Sigmoid", "Softplus", "Tanh"), x)


def binary(g, x, shape):
    return g.add(g.pick("Add", "Max", "Min", "Mul", "Sub"), x, g.floats(g.broadcastable(shape)))


def where(g, x, shape):
    condition = g.add("Less", g.floats(g.broadcastable(shape)), g.constant(1, np.float32))
    return g.add("Where", condition, x, g.floats(g.broadcastable(shape)))


def add_dequantized(g, x, shape):
    codes = g.input(g.numbers.integers(-128, 128, shape, np.int8))
    return g.add("Add", x, g.add("DequantizeLinear", codes, g.floats([], 0.01, 0.02)))


def reduce(g, x, shape):
    axes = g.random.sample(range(len(shape)), g.random.randint(1, min(2, len(shape))))
    op_type = g.pick("ReduceL1", "ReduceL2", "ReduceLogSumExp", "ReduceMax", "ReduceMean", "ReduceMin")
    return g.add(op_type, x, g.constant(axes), keepdims=g.pick(1, int(len(axes) == len(shape))))


def softmax(g, x, shape):
    return g.add(g.pick("Softmax", "LogSoftmax"), x, axis=g.axis(shape))


def layer_norm(g, x, shape):
    axis = g.axis(shape)
    return g.add("LayerNormalization", x, g.floats(shape[axis:]), g.floats(shape[axis:]), axis=axis)


def running_sum(g, x, shape):
    return g.add("CumSum", x, g.constant(g.axis(shape)), reverse=g.pick(0, 1))


def top_values(g, x, shape):
    axis = g.axis(shape)
    k = g.constant([g.random.randint(1, min(shape[axis], 20))])
    return g.add("TopK", x, k, axis=axis, largest=g.pick(0, 1), results=2)


def pool(g, x, shape):
    x, shape = g.as_image(x, shape)
    kernel = [g.random.randint(1, min(extent, 4)) for extent in shape[2:]]
    pads = [g.random.randrange(size) for size in kernel * 2]
    strides = [g.pick(1, 2, 3) for _ in kernel]
    return g.add(g.pick("AveragePool", "MaxPool"), x, kernel_shape=kernel, pads=pads, strides=strides)


def resize(g, x, shape):
    x, shape = g.as_image(x, shape)
    scales = [1, 1, *(g.pick(2, 1.5, 0.5 if extent > 1 else 1) for extent in shape[2:])]
    return g.add("Resize", x, "", g.constant(scales, np.float32), mode=g.pick("nearest", "linear", "cubic"))


def pad(g, x, shape):
    pads = [g.random.randrange(min(extent, 3)) for extent in shape * 2]
    return g.add("Pad", x, g.constant(pads), mode=g.pick("constant", "edge", "reflect", "wrap"))


def gather(g, x, shape):
    axis = g.axis(shape)
    indices = g.numbers.integers(-shape[axis], shape[axis], [g.pick(1, 3, 17)])
    return g.add("Gather", x, g.input(indices), axis=axis)


def gather_elements(g, x, shape):
    axis = g.axis(shape)
    indices = g.numbers.integers(-shape[axis], shape[axis], shape, np.int32)
    return g.add("GatherElements", x, g.input(indices), axis=axis)


def grid_sample(g, x, shape):
    x, shape = g.as_image(x, shape)
    grid = g.floats([shape[0], g.pick(1, 3, 7), g.pick(2, 5, 33), 2], -1.1, 1.1)
    padding = g.pick("zeros", "border", "reflection")
    return g.add("GridSample", x, grid, padding_mode=padding, align_corners=g.pick(0, 1))


def transpose(g, x, shape):
    return g.add("Transpose", x, perm=g.random.sample(range(len(shape)), len(shape)))


def reshape(g, x, shape):
    return g.add("Reshape", x, g.constant(g.pick([-1], [-1, shape[0]], shape[::-1])))


def take_slice(g, x, shape):
    axis = g.axis(shape)
    start, step = g.random.randrange(shape[axis] // 2 + 1), g.pick(1, 1, 2, -1)
    end = shape[axis] if step > 0 else -shape[axis] - 1
    return g.add("Slice", x, *(g.constant([each]) for each in (start, end, axis, step)))


def concat(g, x, shape):
    axis, other = g.axis(shape), list(shape)
    other[axis] = g.pick(1, 2, 5)
    return g.add("Concat", *g.random.sample([x, g.floats(other)], 2), axis=axis)


def tile(g, x, shape):
    return g.add("Tile", x, g.constant([g.pick(1, 1, 2, 3) for _ in shape]))


FAMILIES = {
    "pointwise": [unary, binary, where, add_dequantized],
    "rowwise": [reduce, softmax, layer_norm, running_sum, top_values],
    "window": [pool, resize, pad],
    "gather": [gather, gather_elements, grid_sample],
    "layout": [transpose, reshape, take_slice, concat, tile],
}


def random_graph(seed):
    """A model of two to four makers' nodes, and its inputs."""
    g = Graph(seed)
    rank = g.random.randint(1, 4)
    while math.prod(shape := g.random.choices(EXTENTS, k=rank)) > MOST_ELEMENTS:
        pass
    tensor = g.floats(shape)
    for _ in range(g.random.randint(2, 4)):
        tensor = g.pick(*g.pick(*FAMILIES.values()))(g, tensor, shape)
        shape = g.shape(tensor)
        if math.prod(shape) > MOST_ELEMENTS:
            break
    if g.random.random() < 0.15:
        tensor = g.add(g.pick("ArgMax", "ArgMin"), tensor, axis=g.axis(shape))
    return g.model(tensor), g.inputs
