"""Products as ONNX Runtime's quantize_dynamic writes them, through offload."""

import numpy as np
import onnxruntime as ort
import pytest
from onnx import TensorProto, helper, save
from onnxruntime.quantization import QuantType, quantize_dynamic
from support import cosine, random_bf16, release_session

MODELS = {
    "MatMul": ([24, 80], [80, 48], QuantType.QInt8),
    "Conv": ([1, 8, 12, 12], [16, 8, 3, 3], QuantType.QUInt8),
}


@pytest.mark.parametrize(("product", "count"), [("MatMul", 1), ("MatMul", 3), ("Conv", 1)])
def test_a_quantiser_and_its_products_are_one_operator(workspace, product, count):
    data, weights, codes = MODELS[product]
    names = [str(number) for number in range(count)]
    graph = helper.make_graph(
        [helper.make_node(product, ["x", "w" + name], ["y" + name]) for name in names],
        "floats",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, data)],
        [helper.make_tensor_value_info("y" + name, TensorProto.FLOAT, None) for name in names],
        [
            helper.make_tensor(
                "w" + name, TensorProto.FLOAT, weights, random_bf16(*weights, seed=seed).ravel()
            )
            for seed, name in enumerate(names, 1)
        ],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    save(model, workspace / "floats.onnx")
    quantize_dynamic(workspace / "floats.onnx", workspace / "m.onnx", weight_type=codes)

    result = workspace.run("offload", "--model", "m.onnx", "--take-all", "--no-tune", "--no-memcheck")
    assert result.status == 0 and set(result.rules("warning")) <= {"AIE022"}, result.json["diagnostics"]
    [operator] = result.json["operators"]
    assert operator["op_types"].count(product + "Integer") == count
    assert not result.json["left_on_cpu"]

    inputs = {"x": random_bf16(*data, seed=9) + np.float32(0.5)}
    expected = ort.InferenceSession(workspace / "m.onnx").run(None, inputs)
    actual = release_session(workspace / "build/release/m").run(None, inputs)
    for ours, theirs in zip(actual, expected, strict=True):
        assert cosine(ours, theirs) > 0.9999
        assert np.abs(ours - theirs).max() < 0.02 * np.abs(theirs).max()
