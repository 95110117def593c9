"""Einsum, whose node tests are all in float64."""

import numpy as np
import onnx
import onnxruntime
import pytest
from operator_cases import passes_with_chained_descriptors, steps_of


def graph_of(equation, shapes, dtype="float"):
    result = np.einsum(equation, *map(np.zeros, shapes)).shape
    declared = [f"{dtype}{list(shape) or ''}" for shape in [*shapes, result]]
    names = [f"x{number}" for number in range(len(shapes))]
    inputs = ", ".join(f"{kind} {name}" for kind, name in zip(declared, names, strict=False))
    return f'({inputs}) => ({declared[-1]} y) {{ y = Einsum <equation = "{equation}"> ({", ".join(names)}) }}'


EQUATIONS = [
    ("ij->ij", [[2, 3]]),
    ("ba", [[2, 3]]),
    ("ij->", [[2, 3]]),
    ("ii", [[4, 4]]),
    ("iji->ji", [[3, 2, 3]]),
    ("iii->i", [[3, 3, 3]]),
    ("...ii->...i", [[2, 3, 3]]),
    ("i,i", [[5], [5]]),
    (",ij->ji", [[], [2, 3]]),
    ("i,kj->kij", [[2], [3, 4]]),
    ("ij,j", [[2, 3], [3]]),
    ("j,bjk->kb", [[3], [2, 3, 4]]),
    ("ij,jk->i", [[2, 3], [3, 4]]),
    ("ij,jk->ik", [[2, 1], [3, 4]]),
    ("ij,jk->ik", [[2, 3], [1, 4]]),
    ("bij, bjk -> bik", [[5, 2, 3], [1, 3, 4]]),
    ("...ij,...jk", [[5, 6, 2, 3], [1, 6, 3, 4]]),
    ("bld,dhk->blhk", [[2, 3, 4], [4, 5, 6]]),
    ("blhk,khd->bld", [[2, 3, 4, 5], [5, 4, 6]]),
    ("abc,cb", [[2, 3, 4], [4, 3]]),
    ("ab,cd,bc->ad", [[2, 3], [4, 5], [3, 4]]),
    ("bn,anm,bm->ba", [[2, 3], [4, 3, 5], [2, 5]]),
    ("iij,jkk->ik", [[2, 2, 3], [3, 4, 4]]),
]


def test_the_rewrite_agrees_with_numpy(workspace):
    """One model has them all. An Einsum with a support file that lacks it is worth rewriting."""
    random = np.random.default_rng(0)
    nodes, inputs, expected = [], {}, {}
    for number, (equation, shapes) in enumerate(EQUATIONS):
        own = {
            f"x{number}_{place}": random.normal(size=shape).astype("f") for place, shape in enumerate(shapes)
        }
        nodes.append(onnx.helper.make_node("Einsum", own, [f"y{number}"], equation=equation))
        expected[f"y{number}"] = np.einsum(equation, *own.values())
        inputs |= own
    declared = [
        [
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, each.shape)
            for name, each in named.items()
        ]
        for named in (inputs, expected)
    ]
    graph = onnx.helper.make_graph(nodes, "g", *declared)
    opsets = [onnx.helper.make_opsetid("", 17)]
    onnx.save(onnx.helper.make_model(graph, ir_version=10, opset_imports=opsets), workspace / "m.onnx")
    workspace.write("s.yaml", "format: 1\noperators: [{types: [Einsum], place: cpu}]\n")

    effect = workspace.ok("rewrite", "--model", "m.onnx", "--support", "s.yaml", "--output", "r.onnx").json
    assert effect["rewrites"]["cpu_after"] == 0
    actual = onnxruntime.InferenceSession(workspace / "r.onnx").run(None, inputs)
    for result, wanted in zip(actual, expected.values(), strict=True):
        np.testing.assert_allclose(result, wanted, atol=1e-4, strict=True)


@pytest.mark.parametrize(
    ("equation", "shapes", "dtype", "steps"),
    [
        ("b...hk,khd->b...d", [[2, 19, 3, 10], [10, 3, 21]], "float", ["Matmul"]),
        ("iij,kj,kl", [[9, 9, 12], [7, 12], [7, 5]], "float", ["Rowwise", "Matmul", "Matmul"]),
        ("ij,jk->ki", [[5, 37], [37, 6]], "int32", ["Rowwise"]),
    ],
)
def test_an_operator(workspace, equation, shapes, dtype, steps):
    case = {"shapes": shapes, "values": ["uniform -9 9"]}
    passes_with_chained_descriptors(workspace, graph_of(equation, shapes, dtype), [case])
    assert steps_of(workspace) == steps
