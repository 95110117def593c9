"""Checks of `opsmith cut` and `opsmith stitch` by ONNX's checker and ONNX Runtime."""

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper


def names(entries):
    return [entry.name for entry in entries]


def types(model):
    return [node.op_type for node in model.graph.node]


def custom_nodes(model):
    return [node for node in model.graph.node if node.domain == "mydomain"]


def attributes(node):
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


def live_inputs(model):
    return [each for each in model.graph.input if each.name not in names(model.graph.initializer)]


def sample_inputs(model):
    random = np.random.default_rng(0)
    inputs = {}
    for each in live_inputs(model):
        tensor = each.type.tensor_type
        values = random.standard_normal([dim.dim_value or 3 for dim in tensor.shape.dim])
        inputs[each.name] = np.asarray(values, helper.tensor_dtype_to_np_dtype(tensor.elem_type))
    return inputs


def evaluate(model, inputs, taps=()):
    """The inputs, the outputs and the inner tensors `taps`, by name."""
    tapped = onnx.ModelProto()
    tapped.CopyFrom(model)
    known = {*inputs, *names(model.graph.output)}
    tapped.graph.output.extend(onnx.ValueInfoProto(name=tap) for tap in set(taps) - known)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(tapped.SerializeToString(), options)
    results = session.run(None, {name: inputs[name] for name in names(session.get_inputs())})
    return inputs | dict(zip(names(session.get_outputs()), results, strict=True))


def written(workspace, verb, model, *options):
    workspace.ok(verb, "--model", model, "--output", f"{verb}.onnx", *options)
    result = onnx.load(workspace / f"{verb}.onnx")
    onnx.checker.check_model(result, full_check=True)
    return result


def run_with_cut(stitched, piece, inputs):
    """Runs a stitched model whose one custom node is computed by the cut of the same region."""
    (node,) = custom_nodes(stitched)
    rest = onnx.ModelProto()
    rest.CopyFrom(stitched)
    rest.graph.node.remove(node)
    shape, dtype = attributes(node)["shape"], np.dtype(attributes(node)["data_type"].decode())
    result = node.output[0]
    rest.graph.input.append(
        helper.make_tensor_value_info(result, helper.np_dtype_to_tensor_dtype(dtype), shape)
    )

    operands = [name for name in node.input if name in names(piece.graph.input)]
    before = evaluate(rest, inputs | {result: np.zeros(shape, dtype)}, operands)
    values = evaluate(piece, {name: before[name] for name in operands})
    packed = np.concatenate([values[name].ravel() for name in names(piece.graph.output)])
    return evaluate(rest, inputs | {result: packed.reshape(shape)})


def check_surgery(workspace, path, *options, inputs=None, original=None):
    """Cuts and stitches one region, checks the values of both, and returns both."""
    original = original or onnx.load(workspace / path)
    inputs = inputs or sample_inputs(original)
    piece, stitched = (written(workspace, verb, path, *options) for verb in ("cut", "stitch"))
    expected = evaluate(original, inputs, names([*piece.graph.input, *piece.graph.output]))

    for each in [*piece.graph.input, *piece.graph.output]:
        assert [dim.dim_value for dim in each.type.tensor_type.shape.dim] == list(expected[each.name].shape)
    values = evaluate(piece, {name: expected[name] for name in names(piece.graph.input)})
    for name in names(piece.graph.output):
        np.testing.assert_array_equal(values[name], expected[name], strict=True)

    assert names(live_inputs(stitched)) == names(live_inputs(original))
    assert names(stitched.graph.output) == names(original.graph.output)
    values = run_with_cut(stitched, piece, inputs)
    for name in names(original.graph.output):
        np.testing.assert_array_equal(values[name], expected[name], strict=True)
    return piece, stitched


def refusal(workspace, verb, model, rule, *options):
    """The error's text, after a check that no model was written."""
    error = workspace.run(verb, "--model", model, "--output", "refused.onnx", *options).only(rule, status=2)
    assert not (workspace / "refused.onnx").exists()
    return f"{error['what']} {error['fix']}"


def save_text(workspace, graph, opset=21, ir=10, imports=""):
    model = onnx.parser.parse_model(f'<ir_version: {ir}, opset_import: ["" : {opset}{imports}]> {graph}')
    onnx.save(model, workspace / "m.onnx")
    return model


def matmul_chain(weights, width):
    nodes = [helper.make_node("MatMul", [f"t{i}", w.name], [f"t{i + 1}"]) for i, w in enumerate(weights)]
    first, last = (
        helper.make_tensor_value_info(f"t{i}", TensorProto.FLOAT, [1, width]) for i in (0, len(nodes))
    )
    graph = helper.make_graph(nodes, "chain", [first], [last], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)
