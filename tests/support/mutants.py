"""Kernels with a classic mistake, each as an edit of the source that opsmith generates."""

from dataclasses import dataclass

KERNEL = "the operator's kernel"


@dataclass
class Mutant:
    op: str
    mistake: str
    # The default case that shows the mistake. None runs them all.
    case: str | None
    # Each key occurs once in the file, which is the kernel or a header of the target's library.
    edits: dict[str, str]
    file: str = KERNEL


# Those that ops/ lacks. A fixed extent keeps short rows from exposing what only the values should.
SPECS = {
    "add_half": "(float16[N] a, float16[N] b) => (float16[N] y) { y = Add (a, b) }",
    "add": "(float[N] a, float[N] b) => (float[N] y) { y = Add (a, b) }",
    "log_softmax": "(float[M,N] x) => (float[M,N] y) { y = LogSoftmax (x) }",
    "normalize": "(float[M,N] x, float[N] gain) => (float[M,N] y) { y = LayerNormalization (x, gain) }",
    "total": "(float[M,N] x) => (float[M,1] y) <int64[1] last = {1}> { y = ReduceSum (x, last) }",
    "least": "(float[M,64] x) => (float[M,1] y) <int64[1] last = {1}> { y = ReduceMin (x, last) }",
    "likeliest": "(float[M,N] x) => (int64[M,1] y) { p = Sigmoid (x) y = ArgMax <axis = 1> (p) }",
    "largest_near": """(float[N,C,W] x) => (float[N,C,W] y) {
        y = MaxPool <kernel_shape = [3], pads = [1, 1]> (x) }""",
    "quantize": "(float[N] x, float scale, int8 zero) => (int8[N] y) { y = QuantizeLinear (x, scale, zero) }",
    "requantize": """(int16[N] x, float x_scale, float scale, int16 zero) => (float[N] y) {
        real = DequantizeLinear (x, x_scale)
        codes = QuantizeLinear (real, scale, zero)
        y = DequantizeLinear (codes, scale, zero) }""",
    "four_bits": """(float[M,K] x, uint8[N,?,16] w1, float[?,?] w2) => (float[M,N] y) {
        y = com.microsoft.MatMulNBits <block_size = 32> (x, w1, w2) }""",
    "decode": """(float[1,3,1,128] q, float[1,3,37,128] past_k, float[1,3,2,128] k, float[1,3,37,128] past_v,
        float[1,3,2,128] v, float[1,3,1,39] bias) => (float[1,3,1,128] y) <float scale = {0.09}> {
        keys = Concat <axis = 2> (past_k, k)  values = Concat <axis = 2> (past_v, v)
        columns = Transpose <perm = [0, 1, 3, 2]> (keys)  products = MatMul (q, columns)
        scaled = Mul (products, scale)  scores = Add (scaled, bias)  weights = Softmax (scores)
        y = MatMul (weights, values) }""",
    "lookup": "(float[M,N] table, int64[K] at) => (float[K,N] y) { y = Gather (table, at) }",
    "nearest": """(float[1,3,9,8] x, float[1,7,6,2] grid) => (float[1,3,7,6] y) {
        y = GridSample <mode = "nearest"> (x, grid) }""",
    "pool_boxes": """(float[1,3,20,20] x, float[9,4] boxes, int64[9] images) => (float[9,3,2,2] y) {
        y = RoiAlign <output_height = 2, output_width = 2> (x, boxes, images) }""",
    "decayed_sum": """(float[33] h0, float[300,33] a, float[300,33] x) => (float[33] h) {
        h = Scan <num_scan_inputs = 2, body = step (float[33] s, float[33] a_t, float[33] x_t)
            => (float[33] next) { kept = Mul (s, a_t)  next = Add (kept, x_t) }> (h0, a, x) }""",
    "put": "(float[M,N] x, int64[K,1] at, float[K,N] v) => (float[M,N] y) { y = ScatterND (x, at, v) }",
    "add_at": """(float[M] x, int64[K] at, float[K] v) => (float[M] y) {
        y = ScatterElements <reduction = "add"> (x, at, v) }""",
    "swap_axes": "(float[M,N] x) => (float[N,M] y) { y = Transpose (x) }",
}

ZERO = "oplib::exact(0.0f)"
INFINITY = "oplib::broadcast_wide(__builtin_inff())"
ROW_MAX = "row.max([&](oplib::At at) OPLIB_LAMBDA { return x[at]; })"
ROUNDING = "aie::add(widen(x), "
FLOORING = {ROUNDING: "aie::add(oplib::floor(widen(x)), "}
NARROW_SUMS = {"return oplib::add(total, value);": "return widen(narrow(oplib::add(total, value)));"}
PRODUCTS = "add_products(held[each], lefts[each / Columns], rights[each % Columns]);"


def overflowing_from(limit):
    return f"""oplib::where(oplib::less(oplib::abs(oplib::add(a, b)), oplib::exact({limit})),
        oplib::add(a, b), oplib::mul(oplib::add(a, b), {INFINITY}))"""


def last_of_equals(position):
    return {
        "row.min(": "row.max(",
        f"{position}, oplib::integer<int32>(2147483647)": f"{position}, oplib::integer<int32>(-1)",
    }


AIE = [
    # Pointwise
    Mutant("add_half", "overflows early", "large_values", {"oplib::add(a, b)": overflowing_from("0x1p15f")}),
    Mutant(
        "add_half",
        "rounds its operands to bfloat16",
        "typical",
        {"oplib::add(a, b)": "oplib::add(oplib::narrow(a), oplib::narrow(b))"},
    ),
    Mutant("add", "overflows early", "boundary", {"oplib::add(a, b)": overflowing_from("0x1p127f")}),
    Mutant(
        "mul",
        "gives 0 for 0 times infinity",
        "boundary",
        {"oplib::mul(a, b)": f"oplib::where(oplib::equal(a, {ZERO}), {ZERO}, oplib::mul(a, b))"},
    ),
    Mutant(
        "gelu",
        "is x sigmoid(1.702 x)",
        "typical",
        {"oplib::gelu(x)": "oplib::mul(x, oplib::sigmoid(oplib::mul(x, oplib::constant(1.702f))))"},
    ),
    # Quantisation
    Mutant("quantize", "floors", "typical", FLOORING, "quantize.h"),
    Mutant("requantize", "floors", "few_steps", FLOORING, "quantize.h"),
    Mutant(
        "quantize",
        "rounds ties up",
        "ties",
        {ROUNDING: "aie::add(oplib::floor(oplib::add(x, exact(0.5F))), "},
        "quantize.h",
    ),
    Mutant(
        "quantize",
        "wraps",
        "wide",
        {"aie::clamp(sum, Sum{Limits::min()}, Sum{Limits::max()})": "sum"},
        "quantize.h",
    ),
    Mutant("hard_swish_int8", "ignores a zero point", "typical", {"oplib::sub(t10, t5)": "t10"}),
    Mutant(
        "hard_swish_int8",
        "fills its table from the lowest code on",
        "typical",
        {"(vector * kLanes)": "(vector * kLanes - 128)"},
        "lookup.h",
    ),
    Mutant(
        "hard_swish_int8",
        "repeats its table's entries at another width than a bank's",
        "typical",
        {"kBankEntries = 16": "kBankEntries = 8"},
        "lookup.h",
    ),
    Mutant(
        "hard_swish_int8",
        "fills only one copy of its table",
        "typical",
        {"store_v(place + kTableCopyEntries,": "store_v(place,"},
        "lookup.h",
    ),
    # Rowwise
    Mutant(
        "softmax",
        "takes no maximum off",
        "large_logits",
        {"oplib::sub(x[at], t1)": "x[at]", "oplib::exp_nonpositive(t3)": "oplib::narrow(oplib::exp(t3))"},
    ),
    Mutant(
        "softmax", "starts its maximum at 0", "negative_logits", {ROW_MAX: f"oplib::max({ROW_MAX}, {ZERO})"}
    ),
    Mutant(
        "softmax",
        "sums the lanes beyond a row",
        "axis2_33",
        {"first_lanes(static_cast<int32>(last_lanes_))": "first_lanes(kLanes)"},
        "rowwise.h",
    ),
    Mutant(
        "log_softmax",
        "is the logarithm of a softmax",
        "large_logits",
        {"oplib::sub(t6, t5)": "oplib::log(oplib::div(oplib::exp(t6), t2))"},
    ),
    Mutant("reduce_max", "starts at 0", "far_below_zero", {ROW_MAX: f"oplib::max({ROW_MAX}, {ZERO})"}),
    Mutant("least", "starts at 0", "far_above_zero", {": __builtin_inff()": ": 0.0F"}, "reductions.h"),
    Mutant(
        "layer_norm",
        "takes the squared mean from the mean square",
        "offset_rows",
        {
            "t11 = oplib::sub(x[at], t9)": "t11 = x[at]",
            "oplib::div(t10, t13)": "oplib::sub(oplib::div(t10, t13), oplib::mul(t9, t9))",
        },
    ),
    Mutant("layer_norm", "has no epsilon", "narrow", {"oplib::add(t14, oplib::constant(1e-05f))": "t14"}),
    Mutant(
        "layer_norm",
        "divides by n - 1",
        "axis1_7",
        {"t13 = row.count()": "t13 = oplib::sub(row.count(), oplib::exact(1.0f))"},
    ),
    Mutant("total", "sums in bfloat16", "axis1_16385", NARROW_SUMS, "reductions.h"),
    Mutant("argmax", "takes the last of equals", "round_numbers", last_of_equals("row.position(at)")),
    Mutant("likeliest", "takes the last of equals", "zeros", last_of_equals("row.position(at)")),
    Mutant(
        "likeliest",
        "takes the first that is within 3%",
        "typical",
        {"oplib::equal(t1[at], t3)": "oplib::less(oplib::mul(t3, oplib::constant(0.97f)), t1[at])"},
    ),
    Mutant(
        "topk",
        "takes the last of equals",
        "round_numbers",
        {
            "aie::sub(kLastPlace, counting_from(0).lanes)": "counting_from(0).lanes",
            "aie::sub(first, static_cast": "aie::add(first, static_cast",
            "places[found] = ~last": "places[found] = last",
        },
        "best_values.h",
    ),
    # Gather and layout
    Mutant(
        "lookup", "has no negative indices", "typical", {" + (index < 0 ? axis_length : 0)": ""}, "take.h"
    ),
    Mutant("put", "has no negative indices", "typical", {" + (given < 0 ? extent : 0)": ""}, "flat_index.h"),
    Mutant(
        "add_at",
        "loses the updates of a duplicate index",
        "typical",
        {"aie::eq(hits, lane)": "aie::eq(places, stage.places[lane])"},
        "put.h",
    ),
    Mutant(
        "grid_sample",
        "repeats the border",
        "typical",
        {"aie::sub(index, first)": "aie::sub(aie::max(index, 0), first)"},
        "bilinear_tables.h",
    ),
    Mutant(
        "pool_boxes",
        "takes too few samples",
        "typical",
        {"pixels + axis.all_bins - 1": "pixels + 0"},
        "roi_bins.h",
    ),
    Mutant(
        "nearest",
        "repeats the border",
        "typical",
        {"axis.padding == SamplePadding::kBorder": "axis.padding != SamplePadding::kReflection"},
        "sample_taps.h",
    ),
    Mutant(
        "swap_axes", "misses a round of shuffles", "typical", {"round < 4": "round < 3"}, "transposition.h"
    ),
    # Matmul and convolution
    Mutant(
        "gemm_bias",
        "clips at 256",
        "large_values",
        {"return t1;": "return oplib::clip(t1, oplib::exact(-256.0f), oplib::exact(256.0f));"},
    ),
    Mutant(
        "gemm_bias",
        "sums in bfloat16",
        "axis1_16385",
        {
            PRODUCTS: PRODUCTS
            + """held[each] = BlockSums<LeftValue>(aie::accum<accfloat, kBlockValues>(
                held[each].template to_vector<bfloat16>()).template to_vector<float>());"""
        },
        "block_products.h",
    ),
    Mutant(
        "conv2d",
        "has Relu6 for Relu",
        "wide",
        {"oplib::relu(t1)": "oplib::min(oplib::relu(t1), oplib::exact(6.0f))"},
    ),
    Mutant(
        "four_bits",
        "takes the high nibble first",
        "typical",
        {"zip(first, second,": "zip(second, first,"},
        "packed_matmul.h",
    ),
    Mutant("four_bits", "counts from 7", "typical", {"kMiddle = 8;": "kMiddle = 7;"}, "packed_matmul.h"),
    Mutant(
        "four_bits",
        "takes the scale of the block before",
        "typical",
        {"(block >> group_shift)": "(block >> group_shift >> 1)"},
        "packed_matmul.h",
    ),
    # Attention
    Mutant(
        "attention",
        "takes no maximum off",
        "large_logits",
        {
            "kLowestPeak = -0x1.fffffep127F": "kLowestPeak = 0.0F",
            "kPeakSlack = 16.0F": "kPeakSlack = 0x1p100F",
        },
        "attention_softmax.h",
    ),
    Mutant(
        "attention",
        "starts its maximum at 0",
        "negative_logits",
        {"kLowestPeak = -0x1.fffffep127F": "kLowestPeak = 0.0F"},
        "attention_softmax.h",
    ),
    Mutant(
        "attention",
        "never rescales its sums",
        "large_logits",
        {"block < sum_blocks; ++block, sums": "block < 0; ++block, sums"},
        "attention_softmax.h",
    ),
    Mutant(
        "attention",
        "keeps its scores in bfloat16",
        "negative_logits",
        {"product(terms(load(place)), scale)": "widen(narrow(product(terms(load(place)), scale)))"},
        "attention.h",
    ),
    Mutant(
        "attention",
        "merges partial sums as if their peaks were equal",
        "large_logits",
        {"kBlockSide)), weight)": "kBlockSide)), exact(1.0F))"},
        "attention_softmax.h",
    ),
    Mutant(
        "decode",
        "counts a key that two steps bring twice",
        "model",
        {"tile.is_last_step() ? kStepKeys : kKeyStride": "kStepKeys"},
        "attention.h",
    ),
    Mutant(
        "decode",
        "gives a fresh key the mask of the one before",
        "model",
        {"mask[key] = mask[key + 1]": "mask[key] = mask[key]"},
        "attention.h",
    ),
    # Window
    Mutant(
        "max_pool",
        "starts at 0",
        "far_below_zero",
        {"every_word(-kFloatInfinity)": "every_word(0)"},
        "window_max.h",
    ),
    # Recurrent
    Mutant(
        "lstm",
        "has PyTorch's order of gates",
        "typical",
        {"kInput, kOutput, kForget, kCandidate,": "kInput, kForget, kCandidate, kOutput,"},
        "recurrent_cells.h",
    ),
    Mutant(
        "lstm",
        "has a sigmoid that overflows",
        "large_values",
        {"oplib::sigmoid(x)": "oplib::div(oplib::exp(x), oplib::add(oplib::exp(x), exact(1.0F)))"},
        "recurrent_activations.h",
    ),
    Mutant(
        "decayed_sum",
        "starts again in each call",
        "typical",
        {"if (tile.is_first_step())": "if (true)"},
        "scan.h",
    ),
    Mutant(
        "decayed_sum",
        "keeps its state in bfloat16",
        None,
        {"next[state]);": "widen(narrow(next[state])));"},
        "scan.h",
    ),
]

TILE = "tile.Length()"
THROUGH_HALF = f"""Cast(work.ReinterpretCast<half>(), t1, RoundMode::CAST_RINT, {TILE});
    Cast(t1, work.ReinterpretCast<half>(), RoundMode::CAST_NONE, {TILE});"""
SQUARE = f"Mul(t1, xTile, xTile, {TILE});"
LOG_SUM = "(t1, t1, rowValue3, work, tile);"
LARGEST = "reducer.Max(rowMax1, t1, tile);"

ASCEND = [
    Mutant(
        "gelu",
        "clips at 256",
        "large_values",
        {"yOut.Narrow(": f"Mins(t1, t1, 256.0f, {TILE}); yOut.Narrow("},
    ),
    Mutant("softmax", "takes no maximum off", "large_logits", {LARGEST: "reducer.Start(0, 0.0f);"}),
    Mutant("softmax", "starts its maximum at 0", "negative_logits", {"-__builtin_inff()": "0.0f"}),
    Mutant(
        "softmax",
        "keeps the last tile's maximum",
        "large_logits",
        {LARGEST: f"reducer.Start(0, -__builtin_inff()); {LARGEST}"},
    ),
    Mutant(
        "log_softmax",
        "is the logarithm of a softmax",
        "large_logits",
        {LOG_SUM: f"{LOG_SUM} Exp(t1, t1, {TILE}); Ln(t1, t1, {TILE});"},
    ),
    Mutant(
        "normalize",
        "takes the squared mean from the mean square",
        "offset_rows",
        {
            f"Mul(t1, t1, t1, {TILE});": SQUARE,
            "Adds(t1, t1, eps,": "Add(t2, rowValue4, rowValue6, 64); Mul(t2, t2, t2, 64); "
            "Sub(t1, t1, t2, 64); Adds(t1, t1, eps,",
        },
    ),
    Mutant("rms_norm", "squares in float16", "large_values", {SQUARE: SQUARE + THROUGH_HALF}),
    Mutant("rms_norm", "has an epsilon of 1e-6", "narrow", {"oplib::FloatOfBits(tiling.eps)": "1e-06f"}),
    Mutant(
        "topk",
        "pads with 0",
        "axis1_7",
        {"-__builtin_inff(), kVectorLength": "0.0F, kVectorLength"},
        "oplib_sort.h",
    ),
    Mutant(
        "embedding",
        "has no negative indices",
        "typical",
        {"index >= -tiling_.length": "index >= 0"},
        "oplib_index.h",
    ),
    Mutant(
        "largest_near",
        "pads with 0",
        "far_below_zero",
        {"Duplicate(line_, kNeutral,": "Duplicate(line_, 0.0F,"},
        "oplib_pool.h",
    ),
    Mutant(
        "average_pool",
        "counts the padding",
        "typical",
        {"if (Counts(planes, plane) && Counts(rows, row)) ++": "++"},
        "oplib_pool.h",
    ),
]

# Not what the spec says either, but within the tolerance of bfloat16.
HARMLESS = [
    Mutant("gelu", "is the tanh approximation", None, {"oplib::gelu(x)": "oplib::gelu_tanh(x)"}),
    # Lanes and cores share a row, so no sum has many terms, and squares do not cancel.
    Mutant("rms_norm", "sums in bfloat16", None, NARROW_SUMS, "reductions.h"),
]
