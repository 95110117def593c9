"""A freshly generated operator passes its own cases: `new-op` and `validate` for each operator type."""

import random
import re
import subprocess
from collections import defaultdict
from functools import cache, partial

import onnx
import onnx.parser
from onnx_node_tests import node_tests, spec_of
from support import ROOT
from trials import Outcome

MANUALS = {"aie": ROOT / "docs/guide/operators.md", "ascend": ROOT / "docs/guide/ascend.md"}

# For the types that have no node test on floats: the targets that must take each, and its graph.
OWN_SPECS = {
    "CastLike": (
        ["aie", "ascend"],
        "(int8[3,4] x, float[3,4] like) => (float[3,4] y) { same = CastLike(x, like)  y = Add(same, like) }",
    ),
    "Equal": (["aie", "ascend"], "(float[3,4] a, float[3,4] b) => (bool[3,4] y) { y = Equal(a, b) }"),
    "GlobalLpPool": (
        ["aie", "ascend"],
        "(float[1,3,5,5] x) => (float[1,3,1,1] y) { y = GlobalLpPool <p = 3> (x) }",
    ),
    "ReduceLogSumExp": (
        ["aie", "ascend"],
        "(float[3,2,5] x) => (float[3,1,5] y) <int64[1] axes = {1}> { y = ReduceLogSumExp(x, axes) }",
    ),
    "com.microsoft.GroupQueryAttention": (
        ["aie"],
        """(float[1,12,32] q, float[1,12,16] k, float[1,12,16] v)
        => (float[1,12,32] y, float[1,2,12,8] all_k, float[1,2,12,8] all_v)
        <int32[1] last = {11}, int32 total = {12}> {
        y, all_k, all_v = com.microsoft.GroupQueryAttention <num_heads = 4, kv_num_heads = 2>
            (q, k, v, "", "", last, total) }""",
    ),
    "Einsum": (
        ["aie"],
        """(float[3,5,6] a, float[7,5] b) => (float[7,3,6] y) {
        y = Einsum <equation = "bij,ki->kbj"> (a, b) }""",
    ),
    "com.amd.quark.BFPQuantizeDequantize": (
        ["aie"],
        "(float[3,40] x) => (float[3,40] y) { y = com.amd.quark.BFPQuantizeDequantize (x) }",
    ),
    "com.amd.quark.MXQuantizeDequantize": (
        ["aie"],
        """(float[3,40] x) => (float[3,40] y) {
        y = com.amd.quark.MXQuantizeDequantize <element_dtype = "fp6_e2m3"> (x) }""",
    ),
    "com.amd.quark.ExtendedQuantizeLinear": (
        ["aie"],
        """(float[3,40] x) => (bfloat16[3,40] y) <float s = {0.5}, bfloat16 z = {0}> {
        y = com.amd.quark.ExtendedQuantizeLinear (x, s, z) }""",
    ),
    "com.amd.quark.ExtendedDequantizeLinear": (
        ["aie"],
        """(bfloat16[3,40] x) => (float[3,40] y) <float s = {0.5}, bfloat16 z = {0}> {
        y = com.amd.quark.ExtendedDequantizeLinear (x, s, z) }""",
    ),
    "com.microsoft.MatMulNBits": (
        ["aie"],
        """(float[5,40] x, uint8[12,3,8] w1, float[36] w2, uint8[12,2] w3) => (float[5,12] y) {
        y = com.microsoft.MatMulNBits <K = 40, N = 12, bits = 4, block_size = 16> (x, w1, w2, w3) }""",
    ),
    "com.microsoft.MultiHeadAttention": (
        ["aie"],
        """(float[2,5,12] q, float[2,9,12] k, float[2,9,12] v) => (float[2,5,12] y) {
        y = com.microsoft.MultiHeadAttention <num_heads = 3> (q, k, v) }""",
    ),
}


def own_spec(op_type):
    domain = op_type.rpartition(".")[0]
    opsets = f'"" : 21, "{domain}" : 1' if domain else '"" : 21'
    return onnx.parser.parse_model(f"<ir_version: 10, opset_import: [{opsets}]>\ng {OWN_SPECS[op_type][1]}")


@cache
def specs_by_type():
    """For each spec's name, a function that gives its model, or None if that is out of scope."""
    specs = defaultdict(dict)
    for test in node_tests():
        if not test.is_expanded:
            specs[test.node.op_type][test.name] = partial(spec_of, test)
    for op_type in OWN_SPECS:
        specs[op_type][f"own_{op_type}"] = partial(own_spec, op_type)
    return dict(sorted(specs.items()))


def tabled_types(target):
    """Those that pass, wholly or partly, in the manual's conformance table."""
    rows = re.findall(r"^\| (?:Pass,|Partly refused).*\| (.*) \|$", MANUALS[target].read_text(), re.MULTILINE)
    return {entry.split()[0] for row in rows for entry in row.split(", ")}


def promised_types(target):
    return tabled_types(target) | {
        op_type for op_type, (targets, _) in OWN_SPECS.items() if target in targets
    }


def chosen_specs(op_type, seed, pattern=""):
    """Their names, in the seed's order. `pattern` matches the whole type, or a part of a name."""
    takes_all = re.fullmatch(pattern, op_type)
    names = [name for name in specs_by_type()[op_type] if takes_all or re.search(pattern, name)]
    random.Random(f"{seed}/{op_type}").shuffle(names)
    return names


def errors_of(result):
    errors = [each for each in result.json["diagnostics"] if each["severity"] == "error"]
    return "\n".join(f"{each['rule']}: {each['what']}" for each in errors)


def sweep_type(workspace, op_type, target, names):
    """Tries the first of these specs that the generator takes. The outcome's reason starts with its name."""
    is_promised = op_type in promised_types(target)
    refusal = "no spec is in scope"
    for name in names:
        if (spec := specs_by_type()[op_type][name]()) is None:
            continue
        onnx.save(spec, workspace / "spec.onnx")
        try:
            result = workspace.run("new-op", "tried", "--spec", "spec.onnx", "--target", target)
            if result.status == 2 and (result.rules() == ["GEN001"] or not is_promised):
                refusal = f"{name}: {errors_of(result)}"
                continue
            if result.status == 0:
                result = workspace.run("validate", "tried", "--force")
        except (subprocess.TimeoutExpired, ValueError) as error:
            return Outcome("failed", f"{name}: hung or crashed: {error}")
        if result.status != 0:
            return Outcome("failed", f"{name}: {errors_of(result)}")
        return Outcome("passed", f"{name}, {len(result.json['cases'])} cases")
    if is_promised and len(names) == len(specs_by_type()[op_type]):
        return Outcome("failed", f"the manual promises this type, but all its specs are refused; {refusal}")
    return Outcome("refused", refusal)
