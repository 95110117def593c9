"""Generated pools, resizes and pads pass the gate for awkward shapes, and for windows larger than L1."""

import pytest
from operator_cases import passes, profiles, steps_of

# Between them: one tile, odd rows, several tiles along each axis, and more planes than cores.
IMAGES = [[[1, 1, 5, 5]], [[1, 2, 7, 33]], [[1, 17, 16, 17]], [[1, 1, 67, 301]]]
MAX_POOL = "y = MaxPool <kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]> (x)"
DOUBLING = '<float[4] scales = {1, 1, 2, 2}> { y = Resize <mode = "linear"> (x, "", scales) }'


def of_images(body, dtype="float"):
    return f"({dtype}[N,C,H,W] x) => ({dtype}[?,?,?,?] y) {body}"


def test_max_pool_finds_the_first_of_equal_values_in_three_dimensions(workspace):
    graph = """(int8[N,C,D,H,W] x) => (int8[?,?,?,?,?] y, int64[?,?,?,?,?] where) {
        y, where = MaxPool <kernel_shape = [2, 3, 2], strides = [1, 2, 3], dilations = [1, 1, 2],
                            pads = [1, 1, 0, 0, 2, 1], ceil_mode = 1, storage_order = 1> (x) }"""
    shapes = [[1, 1, 2, 3, 3], [2, 3, 5, 7, 33], [1, 1, 3, 35, 301]]
    passes(workspace, graph, [{"shapes": [shape], "values": ["uniform -3 3"]} for shape in shapes], opset=22)


def test_pools_take_pointwise_neighbours_and_transposes_in(workspace):
    body = """{ first = Transpose <perm = [0, 3, 1, 2]> (x)  size = Abs (first)
        mean = AveragePool <kernel_shape = [5, 2], strides = [2, 1], pads = [2, 0, 2, 1], ceil_mode = 1,
                            count_include_pad = 1> (size)
        root = Sqrt (mean)  y = Transpose <perm = [0, 2, 3, 1]> (root) }"""
    passes(workspace, of_images(body), [*IMAGES, [[1, 40, 21, 3]]])
    assert len(steps_of(workspace)) == 1


def test_windows_larger_than_l1_are_streamed(workspace):
    body = '{ y = AveragePool <kernel_shape = [150, 701], strides = [7, 90], auto_pad = "SAME_LOWER"> (x) }'
    passes(workspace, of_images(body), [[[1, 1, 1, 3]], [[1, 2, 160, 1001]]], "--no-memcheck")


@pytest.mark.parametrize(
    ("constants", "resize"),
    [
        (
            "int64[2] sizes = {37, 5}",
            """<mode = "cubic", axes = [2, 3], antialias = 1, exclude_outside = 1> (x, "", "", sizes)""",
        ),
        # In float32, some of these coordinates fall just short of a whole number.
        (
            "float[4] scales = {1, 2, 1.7, 0.3}",
            """<coordinate_transformation_mode = "asymmetric", nearest_mode = "floor"> (x, "", scales)""",
        ),
        (
            "float[8] roi = {0, 0, 1.2, -0.1, 1, 1, 0.1, 0.8}, float[4] scales = {1, 1, 0.6, 3.7}",
            """<mode = "linear", coordinate_transformation_mode = "tf_crop_and_resize",
                extrapolation_value = 9.0> (x, roi, scales)""",
        ),
    ],
)
def test_resize(workspace, constants, resize):
    passes(workspace, of_images(f"<{constants}> {{ y = Resize {resize} }}"), IMAGES, "--no-memcheck")


def test_pads_of_every_mode_keep_all_64_bits(workspace):
    graph = """(int64[A,B] x, int64 value) => (int64[?,?] y)
        <int64[4] some = {1, 3, 0, 2}, int64[4] cutting = {2, -1, -1, 40}> {
        a = Pad <mode = "wrap"> (x, some)  b = Pad <mode = "reflect"> (a, some)
        c = Pad <mode = "edge"> (b, cutting)  y = Pad (c, cutting, value) }"""
    shapes = [[1, 3], [5, 33], [67, 4], [2, 2001]]
    passes(workspace, graph, [{"shapes": [shape, []], "values": ["uniform -9e9 9e9"]} for shape in shapes])


def test_lrn_takes_channels_that_lie_further_apart_than_a_descriptor_steps(workspace):
    passes(
        workspace,
        of_images("{ y = LRN <size = 3, alpha = 2.0> (x) }"),
        [[[1, 2, 1450, 1450]]],
        "--no-memcheck",
    )


def test_stamps_share_the_planes(workspace):
    config = workspace.write_config(overlay="aie2_6x4x4.yaml", tp_size=6)
    passes(workspace, of_images(DOUBLING), [[[1, 7, 90, 91]]], "--no-memcheck", "--vitisai-config", config)
    (shared,) = workspace.ok("profile", "tried", "--vitisai-config", config).json["cases"]
    one_stamp = workspace.write_config(overlay="aie2_6x4x4.yaml", tp_size=1)
    (alone,) = workspace.ok("profile", "tried", "--vitisai-config", one_stamp).json["cases"]
    assert shared["estimate_us"] < 0.9 * alone["estimate_us"]


@pytest.mark.parametrize(
    ("body", "shape"), [(f"{{ {MAX_POOL} }}", [1, 64, 112, 112]), (DOUBLING, [1, 64, 80, 80])]
)
def test_production_sizes_are_near_their_floor(workspace, body, shape):
    (case,) = profiles(workspace, of_images(body), [[shape]]).values()
    assert case["estimate_us"] < 1.3 * case["floor_us"]


def test_interpolating_integers_is_refused_by_name(workspace):
    workspace.write_model("spec.onnxtxt", "g " + of_images(DOUBLING, "uint8"))
    refusal = workspace.run("new-op", "tried", "--spec", "spec.onnxtxt").only("GEN001", status=2)
    assert "Resize that interpolates integers" in refusal["what"]


def test_corners_are_aligned_over_the_rounded_length_as_in_onnx_runtime(workspace):
    graph = """(float[1,3,33,33] x) => (float[1,3,16,16] y) <float[4] scales = {1, 1, 0.5, 0.5}> {
        y = Resize <mode = "linear", coordinate_transformation_mode = "align_corners"> (x, "", scales) }"""
    passes(workspace, graph, [[[1, 3, 33, 33]]], "--no-memcheck")
