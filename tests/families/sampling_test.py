"""The samplers that hold their tables over all channels: bilinear GridSample, RoiAlign and DeformConv."""

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator
from operator_cases import generate, passes, passes_with_chained_descriptors

ROI_ALIGN = """({0}[N,C,H,W] x, {0}[R,4] boxes, int64[R] images) => ({0}[R,C,?,?] y) {{
    y = RoiAlign <{1}> (x, boxes, images) }}"""


def box_case(image, count, corners):
    values = ["normal 0 1", corners, f"uniform 0 {image[0] - 1}"]
    return {"shapes": [image, [count, 4], [count]], "values": values}


@pytest.mark.parametrize("dtype", ["float", "float16"])
def test_bilinear_samples_of_thin_odd_and_streamed_images(workspace, dtype):
    graph = f"""({dtype}[N,C,H,W] x, {dtype}[N,OH,OW,2] grid) => ({dtype}[N,C,OH,OW] y) {{
        y = GridSample (x, grid) }}"""
    pairs = [
        ([1, 2, 1, 1], [1, 7, 9, 2]),
        ([3, 2, 9, 1], [3, 50, 1, 2]),
        ([1, 1, 1, 5001], [1, 1, 17001, 2]),
        ([2, 3, 67, 131], [2, 131, 139, 2]),
    ]
    cases = [{"shapes": list(pair), "values": ["normal 0 1", "uniform -1.3 1.3"]} for pair in pairs]
    passes(workspace, graph, cases)


def test_bilinear_samples_between_pointwise_work(workspace):
    graph = """(float[N,C,H,W] x, float[N,2,OH,OW] flow) => (bool[N,C,OH,OW] y) <float least = {0.5}> {
        whole = Round (x)  planes = Transpose <perm = [0, 2, 3, 1]> (flow)  grid = Neg (planes)
        warped = GridSample <padding_mode = "border"> (whole, grid)  y = Greater (warped, least) }"""
    passes(workspace, graph, [[[2, 3, 8, 16], [2, 2, 5, 7]], [[1, 2, 64, 64], [1, 2, 9, 12]]])


def test_roi_align_counts_its_samples_from_each_box(workspace):
    """The last cases have boxes beyond the image, swapped corners, and rows that exceed a core."""
    cases = [
        box_case([1, 1, 1, 1], 3, "boxes 0 4"),
        box_case([2, 19, 23, 37], 131, "boxes 0 100"),
        box_case([1, 3, 21, 30], 40, "boxes -500.3 700"),
        box_case([1, 2, 9, 12], 40, "uniform 0 36"),
        box_case([1, 2, 3, 1201], 5, "boxes 0 12"),
        box_case([1, 2, 900, 5], 9, "boxes 0 3600"),
    ]
    attributes = "output_height = 7, output_width = 7, spatial_scale = 0.25"
    passes(workspace, ROI_ALIGN.format("float", attributes), cases)


@pytest.mark.parametrize(
    ("dtype", "attributes", "opset"),
    [
        ("float16", "output_height = 14, output_width = 9, sampling_ratio = 2, spatial_scale = 0.3", 21),
        ("float", 'mode = "max", output_height = 3, output_width = 5, sampling_ratio = 3', 21),
        ("float", 'mode = "max", output_height = 2, output_width = 2, spatial_scale = 0.7', 13),
    ],
)
def test_roi_align_in_each_mode(workspace, dtype, attributes, opset):
    cases = [box_case([2, 17, 20, 31], 21, "uniform -9 45"), box_case([1, 1, 4, 700], 9, "boxes -1 5")]
    passes(workspace, ROI_ALIGN.format(dtype, attributes), cases, opset=opset)


def test_roi_align_between_quantisers(workspace):
    graph = """(uint8[1,C,H,W] x, float xs, uint8 xz, float[R,4] w1, int64[R] w2, float ys, uint8 yz)
        => (uint8[R,C,4,4] y) { real = DequantizeLinear (x, xs, xz)
        pooled = RoiAlign <output_height = 4, output_width = 4, spatial_scale = 0.0625> (real, w1, w2)
        y = QuantizeLinear (pooled, ys, yz) }"""
    scale = ["uniform 0.03 0.05", "uniform 120 136"]
    values = ["uniform 0 255", *scale, "boxes 300 460", "uniform 0 0", *scale]
    passes(workspace, graph, [{"shapes": [[1, 16, 30, 33], [], [], [60, 4], [60], [], []], "values": values}])


def deform_conv(dtype, shapes, attributes):
    names = [name for name, shape in zip(["x", "w1", "offsets", "w2", "mask"], shapes, strict=False) if shape]
    inputs = ", ".join(
        f"{dtype}{shape} {name}" for name, shape in zip(names, filter(None, shapes), strict=True)
    )
    operands = ", ".join(name if name in names else '""' for name in ["x", "w1", "offsets", "w2", "mask"])
    result = [shapes[0][0], shapes[1][0], *shapes[2][2:]]
    return f"({inputs}) => ({dtype}{result} y) {{ y = DeformConv <{attributes}> ({operands}) }}"


GROUPED = (
    [[2, 6, 9, 7], [4, 3, 2, 3], [2, 36, 5, 5], [4], [2, 18, 5, 5]],
    "group = 2, offset_group = 3, strides = [2, 1], dilations = [1, 2], pads = [1, 0, 0, 2]",
)


@pytest.mark.parametrize(
    ("dtype", "shapes", "attributes"),
    [
        ("float", *GROUPED),
        ("float16", [[1, 2, 139, 131], [3, 2, 1, 2], [1, 4, 139, 130], None, [1, 2, 139, 130]], "group = 1"),
    ],
)
def test_deform_conv(workspace, dtype, shapes, attributes):
    given = list(filter(None, shapes))
    values = ["normal 0 1", "normal 0 0.3", "normal 0 3", *["normal 0 1"] * (len(given) - 3)]
    graph = deform_conv(dtype, shapes, attributes)
    passes_with_chained_descriptors(workspace, graph, [{"shapes": given, "values": values}])


def test_the_body_of_deform_conv_gives_what_onnx_defines(workspace):
    shapes, attributes = GROUPED
    text = f'<ir_version: 10, opset_import: ["" : 19]> g {deform_conv("float", shapes, attributes)}'
    workspace.write("m.onnxtxt", text)
    model, random = onnx.parser.parse_model(text), np.random.default_rng(0)
    inputs = {
        value.name: 2 * random.standard_normal(shape, np.float32)
        for value, shape in zip(model.graph.input, shapes, strict=True)
    }
    (expected,) = ReferenceEvaluator(model).run(None, inputs)
    np.testing.assert_allclose(workspace.outputs_for("m.onnxtxt", inputs)["y"], expected, atol=1e-3)


@pytest.mark.parametrize(
    "settings", [{"device": "stx"}, {"overlay": "aie2_6x4x4_performant.yaml", "tp_size": 3}]
)
def test_both_samplers_on_other_devices(workspace, settings):
    graph = """(float[N,C,H,W] x, float[N,OH,OW,2] grid, float[R,4] boxes, int64[R] images)
        => (float[R,C,3,3] y) { warped = GridSample (x, grid)
        y = RoiAlign <output_height = 3, output_width = 3> (warped, boxes, images) }"""
    shapes = [[2, 40, 30, 34], [2, 25, 27, 2], [70, 4], [70]]
    values = ["normal 0 1", "uniform -1 1", "boxes 0 25", "uniform 0 1"]
    generate(workspace, graph, [{"shapes": shapes, "values": values}])
    workspace.ok("validate", "tried", "--no-memcheck", "--vitisai-config", workspace.write_config(**settings))


def test_a_box_in_no_image_gives_zero(workspace):
    graph = """(float16[1,1,2,2] x, float16[3,4] boxes, int64[3] images) => (float16[3,1,1,1] y) {
        y = RoiAlign <mode = "max"> (x, boxes, images) }"""
    generate(workspace, graph, [[[1, 1, 2, 2], [3, 4], [3]]])
    node = 'mydomain.tried <shape = [3, 1, 1, 1], data_type = "float16">'
    workspace.write_model("m.onnxtxt", "g " + graph.replace('RoiAlign <mode = "max">', node))
    feed = {
        "x": np.float16([[[[3, 1], [1, 1]]]]),
        "boxes": np.float16([[0, 0, 1, 1]] * 3),
        "images": np.int64([-1, 0, 1]),
    }
    config = workspace.write_config(custom_ops={"mydomain.tried": {"op_config": "ops/tried/tried.yaml"}})
    outputs = workspace.outputs_for("m.onnxtxt", feed, "--vitisai-config", config)
    assert outputs["y"].ravel().tolist() == [0, 3, 0]


def test_boxes_keep_all_their_bits_as_deployed(workspace):
    """In bfloat16 a corner near 1000 would move by up to half a pixel of this noise."""
    graph = """g (float[1,16,20,300] x, float[8,5] rois, int64[8] images) => (float[8,16,7,7] y)
        <int64[1] one = {1}, int64[1] five = {5}> { boxes = Slice (rois, one, five, one)
        y = RoiAlign <output_height = 7, output_width = 7, sampling_ratio = 2, spatial_scale = 0.25>
            (x, boxes, images) }"""
    workspace.write("m.onnxtxt", f'<ir_version: 8, opset_import: ["" : 17]> {graph}')
    random = np.random.default_rng(0)
    np.savez(
        workspace / "inputs.npz",
        x=random.standard_normal([1, 16, 20, 300], np.float32),
        rois=np.float32([0, 900, 3, 1100, 60] + 15 * random.random([8, 5])),
        images=np.zeros(8, np.int64),
    )
    options = ["--input-dir", "inputs.npz", "--take-all", "--no-tune"]
    release = workspace.ok("offload", "--model", "m.onnxtxt", *options).json["release"]
    assert release["placement"]["npu_partitions"] == 1
    assert release["as_deployed"]["outputs"][0]["similarity"] > 0.9999


def test_an_affine_grid_alone_is_written_in_rows(workspace):
    graph = """(float[3,2,3] theta) => (float[3,37,71,2] grid) <int64[4] size = {3, 1, 37, 71}> {
        grid = AffineGrid <align_corners = 1> (theta, size) }"""
    passes(workspace, graph, [[[3, 2, 3]]])
