"""Cut and stitch on awkward models."""

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from support import ROOT
from surgery import (
    attributes,
    check_surgery,
    custom_nodes,
    evaluate,
    matmul_chain,
    names,
    refusal,
    sample_inputs,
    save_text,
    types,
    written,
)


def case(number):
    (path,) = (ROOT / "common/graph/testdata").glob(f"{number:02}_*.onnxtxt")
    return path


@pytest.mark.parametrize(
    ("number", "nodes", "inputs", "outputs"),
    [
        (2, "gate,scale", {"p"}, {"g", "m"}),
        (3, "square twice squash", {"x"}, {"squared", "t"}),
        (4, "scale,shift,divide,offset", {"p"}, {"d"}),
        (5, "b,c", {"a"}, {"c"}),
        (7, "/block.0/Mul,1:fused größe 層 2", {"../stem/out:0", "image:0"}, {"出力/0"}),
        (9, "call,squash", {"p"}, {"t"}),
        (10, "cap,enlarge", {"p"}, {"r"}),
        (12, "dq_in,act,q_out", {"xq"}, {"aq"}),
        (13, "to_nhwc,softmax,to_nchw", {"p"}, {"b"}),
        (14, "grow,squash", {"a"}, {"c"}),
    ],
)
def test_a_region_is_cut_and_stitched_without_changing_a_value(workspace, number, nodes, inputs, outputs):
    piece, stitched = check_surgery(workspace, case(number), "--nodes", nodes)
    assert (set(names(piece.graph.input)), set(names(piece.graph.output))) == (inputs, outputs)
    assert "Transpose" not in types(stitched)


@pytest.mark.parametrize("verb", ["cut", "stitch"])
def test_a_detour_and_a_shared_name_are_refused_by_name(workspace, verb):
    assert "bridge" in refusal(workspace, verb, case(1), "SEL003", "--nodes", "first,last")
    message = refusal(workspace, verb, case(6), "SEL002", "--nodes", "twin")
    assert all(word in message for word in ("twin", "first_out", "second_out"))


def test_a_model_with_duplicate_names_runs_after_a_stitch(workspace):
    graph = "g (float[4] x) => (float[4] y) { [n] a = Neg (x) [n] b = Exp (a) [n] y = Tanh (b) }"
    original = save_text(workspace, graph)
    for node in original.graph.node:
        node.name = ""
    for nodes in ("a", "a,b"):
        check_surgery(workspace, "m.onnx", "--nodes", nodes, original=original)


@pytest.mark.parametrize("flag", [True, False])
def test_a_tensor_that_a_branch_captures_is_an_output(workspace, flag):
    inputs = sample_inputs(onnx.load(case(8))) | {"flag": np.array(flag)}
    piece, _ = check_surgery(workspace, case(8), "--nodes", "grow,squash", inputs=inputs)
    assert (names(piece.graph.input), names(piece.graph.output)) == (["x"], ["e", "t"])


def test_a_symbolic_dimension_stays_in_a_cut_and_is_never_assumed(workspace):
    piece = written(workspace, "cut", case(11), "--nodes", "soft,squash")
    for each in (*piece.graph.input, *piece.graph.output):
        assert each.type.tensor_type.shape.dim[0].dim_param == "batch"
    assert "batch" in refusal(workspace, "stitch", case(11), "MOD006", "--nodes", "soft,squash")
    _, stitched = check_surgery(workspace, case(11), "--nodes", "soft,squash", "--dim", "batch=3")
    assert attributes(*custom_nodes(stitched))["shape"] == [3, 8]


def test_operands_keep_their_order(workspace):
    graph = (
        "g (float[2] a, float[2] b) => (float[2] y) <float[2] w = {2, 3}> { d = Sub (b, a) y = Div (w, d) }"
    )
    save_text(workspace, graph)
    for nodes, operands in (("d", ["b", "a"]), ("y", ["w", "d"])):
        _, stitched = check_surgery(workspace, "m.onnx", "--nodes", nodes)
        assert custom_nodes(stitched)[0].input == operands


def test_attributes_stay_and_parameter_tensors_are_not_operands(workspace):
    save_text(
        workspace,
        """g (float[4,6] x) => (float[4,2] y) <int64[1] one = {1}, int64[1] three = {3}> {
        s = Softmax <axis = 0> (x) y = Slice (s, one, three, one) }""",
    )
    softmax, part = custom_nodes(written(workspace, "stitch", "m.onnx", "--nodes", "Softmax,Slice"))
    assert attributes(softmax) == {"axis": 0, "shape": [4, 6], "data_type": b"float32"}
    assert (part.input, attributes(part)["starts"], attributes(part)["ends"]) == (["s"], [1], [3])


def test_the_custom_node_follows_all_its_producers(workspace):
    save_text(workspace, "g (float[4] x) => (float[4] y) { a = Neg (x) late = Exp (x) y = Add (a, late) }")
    _, stitched = check_surgery(workspace, "m.onnx", "--nodes", "a,y")
    assert types(stitched) == ["Exp", "neg_add"]


def test_a_stitch_that_would_be_invalid_writes_nothing(workspace):
    save_text(workspace, "g (float[4] x) => (float[4] y) { y = Neg (x) }", opset=8)
    workspace.ok("new-op", "neg", "--model", "m.onnx", "--nodes", "y")
    adapter = '<ir_version: 10, opset_import: ["" : 21]> g (float[N] r) => (float[N] y) { y = Erf (r) }'
    workspace.write("ops/neg/before.onnxtxt", adapter)
    assert "no equal in opset 8" in refusal(workspace, "stitch", "m.onnx", "STI001", "--op", "neg")


def test_instances_of_a_type_are_never_merged(workspace):
    save_text(
        workspace,
        "g (float[2,4] x) => (float[2,4] y) { a = Softmax (x) b = Softmax (a) y = Softmax <axis = 0> (b) }",
    )
    stitched = written(workspace, "stitch", "m.onnx", "--nodes", "Softmax", "--name", "soft")
    assert types(stitched) == ["soft", "soft", "soft_2"]


def test_weights_reach_the_node_as_constants_and_leave_nothing_dead(workspace):
    save_text(
        workspace,
        """g (float[2] x) => (float[2] y) <int8[2] q = {3, -4}, float scale = {0.5}> {
        c = Constant <value = float[2] {1, 2}> ()
        w = DequantizeLinear (q, scale) m = Mul (x, w) y = Add (m, c) }""",
    )
    piece, _ = check_surgery(workspace, "m.onnx", "--nodes", "m,y")
    assert names(piece.graph.input) == ["x"]
    _, stitched = check_surgery(workspace, "m.onnx", "--nodes", "c,w,m,y")
    assert custom_nodes(stitched)[0].input == ["q", "scale", "x", "c"]
    assert "DequantizeLinear" not in types(stitched)


def test_a_bracket_and_a_layout_change_can_be_absorbed(workspace):
    piece, stitched = check_surgery(workspace, case(12), "--nodes", "act", "--absorb-qdq")
    assert (names(piece.graph.input), names(piece.graph.output)) == (["xq"], ["aq"])
    assert attributes(*custom_nodes(stitched))["data_type"] == b"uint8"
    piece, _ = check_surgery(workspace, case(13), "--nodes", "Softmax", "--absorb-layout")
    assert types(piece) == ["Transpose", "Softmax", "Transpose"]


def test_a_custom_node_has_one_output_and_an_unused_one_does_not_count(workspace):
    body = "<int64[1] k = {2}> { v, i = TopK (x, k) }"
    save_text(workspace, f"g (float[5] x) => (float[2] v) {body}")
    _, stitched = check_surgery(workspace, "m.onnx", "--nodes", "TopK")
    assert [node.output for node in stitched.graph.node] == [["v"]]
    save_text(workspace, f"g (float[5] x) => (float[2] v, int64[2] i) {body}")
    (node,) = custom_nodes(written(workspace, "stitch", "m.onnx", "--nodes", "TopK"))
    assert len(node.output) == 1
    # Beside floats an int64 fits only as an index.
    save_text(workspace, "g (float[5] x) => (float[5] v, int64[5] i) { v = Neg (x) i = Cast <to = 7> (v) }")
    assert "int64" in refusal(workspace, "stitch", "m.onnx", "STI001", "--nodes", "v,i")


def test_an_unknown_type_or_extent_is_never_made_up(workspace):
    graph = "g (float[4] x) => (float[4] y) { a = their.Thing (x) b = Neg (a) y = Neg (b) }"
    save_text(workspace, graph, imports=', "their" : 1')
    assert "their.Thing" in refusal(workspace, "stitch", "m.onnx", "MOD007", "--nodes", "b")
    graph = """g (float[4] x) => (float[?,?] y) {
        [find] i = NonZero (x) s = Shape (i) z = ConstantOfShape (s) y = Neg (z) }"""
    save_text(workspace, graph)
    assert '"find"' in refusal(workspace, "stitch", "m.onnx", "MOD007", "--nodes", "y")


@pytest.mark.parametrize("opset", [7, 9, 11])
def test_an_ir_3_model_with_an_old_opset_stays_valid(workspace, opset):
    graph = """g (float[2,3] x, float[3] w) => (float[2,3] y) <float[3] w = {1, 2, 3}> {
        a = Mul (x, w) b = ReduceSum <axes = [1]> (a) y = Div (a, b) }"""
    save_text(workspace, graph, opset=opset, ir=3)
    _, stitched = check_surgery(workspace, "m.onnx", "--nodes", "a,b")
    assert (stitched.opset_import[0].version, types(stitched).count("Slice")) == (opset, 2)


@pytest.mark.parametrize(("model_opset", "adapter_opset"), [(9, 21), (21, 9)])
def test_an_adapter_is_written_in_the_models_opset(workspace, model_opset, adapter_opset):
    save_text(workspace, "g (float[4] x) => (float[4] y) { y = Neg (x) }", opset=model_opset)
    workspace.ok("new-op", "neg", "--model", "m.onnx", "--nodes", "y")
    body = {
        9: """{ p = Pad <pads = [1, 1], value = 5.0> (x) s = Slice <starts = [0], ends = [4]> (p)
            u = Unsqueeze <axes = [0]> (s) c = Clip <max = 3.0> (u) r = Squeeze <axes = [0]> (c) }""",
        21: """<int64[2] pads = {1, 1}, float five = {5}, float three = {3},
            int64[1] zero = {0}, int64[1] four = {4}>
            { p = Pad (x, pads, five) s = Slice (p, zero, four)
            u = Unsqueeze (s, zero) c = Clip (u, "", three) r = Squeeze (c, zero) }""",
    }[adapter_opset]
    header = f'<ir_version: 10, opset_import: ["" : {adapter_opset}]>'
    workspace.write("ops/neg/before.onnxtxt", f"{header} g (float[N] x) => (float[4] r) {body}")
    stitched = written(workspace, "stitch", "m.onnx", "--op", "neg")
    (node,) = custom_nodes(stitched)
    node.CopyFrom(helper.make_node("Neg", node.input, node.output))
    assert evaluate(stitched, {"x": np.float32([1, 2, 4, 8])})["y"].tolist() == [-3, -1, -2, -3]


def test_types_are_known_behind_contrib_operators(workspace):
    graph = """g (float[1,2,4] x) => (float[1,2,4] y) <float[4] w = {1, 2, 3, 4}> {
        a = com.microsoft.SkipLayerNormalization (x, x, w) b = com.microsoft.BiasGelu (a, w)
        c = com.microsoft.QuickGelu (b) d = Neg (c) y = Tanh (d) }"""
    save_text(workspace, graph, opset=17, imports=', "com.microsoft" : 1')
    check_surgery(workspace, "m.onnx", "--nodes", "d")


def test_a_run_on_zeros_gives_a_shape_only_where_no_operand_could_change_it(workspace):
    graph = """g (float[3,4] x, int32 axis) => (float[?,?] y, float[?,?,?] z) {
        a = com.microsoft.CDist (x, x) y = Neg (a) b = com.microsoft.ExpandDims (x, axis) z = Neg (b) }"""
    save_text(workspace, graph, opset=17, imports=', "com.microsoft" : 1')
    workspace.ok("cut", "--model", "m.onnx", "--nodes", "y", "--output", "y.onnxtxt")
    assert "float[3,3] a" in (workspace / "y.onnxtxt").read_text()
    assert "ExpandDims" in refusal(workspace, "stitch", "m.onnx", "MOD007", "--nodes", "z")


def test_external_data_travels_with_the_result(workspace):
    values = np.random.default_rng(0).standard_normal((3, 32, 32)).astype(np.float32)
    model = matmul_chain([numpy_helper.from_array(each, f"w{i}") for i, each in enumerate(values)], 32)
    (workspace / "in").mkdir()
    onnx.save(model, workspace / "in/m.onnx", save_as_external_data=True, location="weights.bin")
    check_surgery(workspace, "in/m.onnx", "--nodes", "t2")


def test_the_output_is_a_file_or_a_folder_but_never_the_model(workspace):
    model = save_text(workspace, "g (float[4] x) => (float[4] y) { a = Neg (x) y = Exp (a) }")
    assert workspace.ok("cut", "--model", "m.onnx", "--nodes", "a", "--output", "out").json["files"] == [
        "out/model_a.onnx"
    ]
    workspace.run("cut", "--model", "m.onnx", "--nodes", "a", "--output", "./m.onnx").only("USE001", status=2)
    assert onnx.load(workspace / "m.onnx") == model
