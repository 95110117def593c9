"""Every verb refuses a model or a formula that is past a limit, under a memory cap."""

import subprocess

import onnx.parser
import pytest
from support import OPSMITH, refusal_under_cap

GIB = 1 << 30
HEADER = '<ir_version: 10, opset_import: ["" : 21, "lab" : 1]>\n'


def model(body="", inputs="float[4] x", functions=""):
    """`body` may compute anything; the node "act" is there to be selected."""
    text = f'{HEADER}g ({inputs}) => (float[] y) {{\n["act"] y = Neg (x)\n{body}\n}}\n{functions}'
    return lambda: onnx.parser.parse_model(text).SerializeToString()


def many_nodes(count):
    """Protobuf merges messages that follow each other, so this costs no time to make."""
    node = onnx.ModelProto(graph=onnx.GraphProto(node=[onnx.helper.make_node("Neg", ["x"], ["z"])]))
    return lambda: model()() + node.SerializeToString() * count


def nested_branches(levels):
    def branch(level):
        if level == 0:
            return "r0 = Neg (x)"
        inner = f"t () => (float[4] r{level - 1}) {{ {branch(level - 1)} }}"
        other = f"e () => (float[4] e{level}) {{ e{level} = Abs (x) }}"
        return f"r{level} = If (c) <then_branch = {inner}, else_branch = {other}>"

    return model(branch(levels), inputs="float[4] x, bool c")


def calls(levels, each, last="Neg"):
    """Function f<i> calls f<i+1> `each` times."""
    functions = ""
    for level in range(levels):
        callee = f"lab.f{level + 1}" if level + 1 < levels else last
        body = " ".join(f"t{step + 1} = {callee} (t{step})" for step in range(each))
        functions += (
            f'<domain: "lab", opset_import: ["" : 21, "lab" : 1]> f{level} (t0) => (t{each}) {{ {body} }}\n'
        )
    return model("z = lab.f0 (x)", functions=functions)


def folded(nodes):
    """A Reshape whose target is computed from `huge`, a constant of 256 GiB or more."""
    return model(
        f"""size = Constant <value_ints = [262144, 262144]> ()
        one = Constant <value = int64 {{1}}> ()
        end = Constant <value = int64 {{68719476736}}> ()
        {nodes}
        top = ReduceMax <keepdims = 0> (huge)
        whole = Cast <to = 7> (top)
        axes = Constant <value_ints = [0]> ()
        target = Unsqueeze (whole, axes)
        z = Reshape (x, target)"""
    )


READING = [
    "scan --model m.onnx",
    "cut --model m.onnx --nodes act --output out.onnx",
    "stitch --model m.onnx --nodes act --output out.onnx",
    "new-op fresh --model m.onnx --nodes act",
    "offload --model m.onnx --ops act",
    "release --model m.onnx --ops negate",
    "check --model m.onnx",
    "run --model m.onnx --input-dir . --output-dir out",
]
AS_SPEC = ["new-op fresh --spec m.onnx"]
RUNNING = [command for command in READING if command.split()[0] in ("offload", "release", "check", "run")]
NODES, RANK, ELEMENTS = "too many nodes", "too many dimensions", "too many elements"
COMPUTED = "too many bytes in a tensor that is computed"


def with_dim(commands, extent):
    return [f"{command} --dim n={extent}" for command in commands]


# By name: what makes m.onnx, the commands that must refuse, their rule and their words.
OVER_LIMIT = {
    "nodes": (many_nodes(500_000), READING + AS_SPEC, "LIM001", NODES),
    "rank": (model(inputs=f"float[{','.join('1' * 65)}] x"), READING + AS_SPEC, "LIM001", RANK),
    "elements": (model(inputs="float[4294967296,4294967296] x"), READING + AS_SPEC, "LIM001", ELEMENTS),
    "inferred elements": (
        model("z = Add (a, b)", inputs="float[4] x, float[4294967296,1] a, float[4294967296] b"),
        READING,
        "LIM001",
        ELEMENTS,
    ),
    "dim": (model(inputs="float[n,4] x"), with_dim(READING, 2**63 - 1), "LIM001", ELEMENTS),
    "dim to run": (model(inputs="float[n,4] x"), with_dim(RUNNING, 2**32), "LIM001", COMPUTED),
    "subgraphs": (nested_branches(25), READING + AS_SPEC, "LIM001", "too many levels of subgraphs"),
    "call levels": (calls(5000, 1), READING + AS_SPEC, "LIM001", "too many levels of function calls"),
    "call growth": (calls(60, 2), READING + AS_SPEC, "LIM001", NODES),
    "recursion": (calls(2, 1, last="lab.f0"), READING + AS_SPEC, "MOD003", "calls itself"),
    "ConstantOfShape": (folded("huge = ConstantOfShape (size)"), READING, "LIM001", COMPUTED),
    "Expand": (folded("huge = Expand (one, size)"), READING, "LIM001", COMPUTED),
    "Range": (folded("huge = Range (one, end, one)"), READING, "LIM001", COMPUTED),
    "formula": (model(), ["new-op fresh --expr " + "+".join("x" * 8200)], "LIM001", "bytes in a formula"),
    "formula nesting": (
        model(),
        ["new-op fresh --expr " + "(" * 8000 + "x"],
        "EXP001",
        "nested more than 64",
    ),
}


@pytest.mark.parametrize("name", OVER_LIMIT)
def test_an_input_past_a_limit_is_refused(workspace, name):
    make, commands, rule, words = OVER_LIMIT[name]
    workspace.copy_in("ops/negate")
    (workspace / "m.onnx").write_bytes(make())
    for command in commands:
        diagnostic = refusal_under_cap(workspace.root, command)
        assert diagnostic["rule"] == rule and words in diagnostic["what"], (command[:80], diagnostic)


@pytest.mark.parametrize(
    "make", [nested_branches(24), calls(64, 1), model(inputs="float[1048576,1048576] x")]
)
def test_a_model_at_a_limit_is_scanned(workspace, make):
    (workspace / "m.onnx").write_bytes(make())
    done = subprocess.run([OPSMITH, "scan", "--model", "m.onnx"], cwd=workspace.root, capture_output=True)
    assert done.returncode == 0, done.stderr
