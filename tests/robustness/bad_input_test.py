"""Bad input gives one clear diagnostic and exit status 2, and changes nothing."""

import onnx
import pytest

GRAPH = """g (float[batch,8] x) => (float[batch,8] y) {
  [squash] t = Tanh (x)
  [noise] y = RandomNormalLike (t)
}"""

NEW_OP = "new-op fresh --model m.onnxtxt"


@pytest.mark.parametrize(
    ("command", "rule", "words"),
    [
        (f"{NEW_OP} --nodes sqash --dim batch=2", "SEL001", ['"sqash"', 'did you mean "squash"']),
        ("new-op fresh --model cut.onnx --nodes squash", "MOD001", ["cut.onnx"]),
        (f"{NEW_OP} --nodes squash", "MOD006", ["batch", "--dim"]),
        (f"{NEW_OP} --nodes noise --dim batch=2", "GEN001", ["RandomNormalLike", "--by-hand"]),
        (f"{NEW_OP} --nodes squash --dim batch=0", "GEN001", ["empty tensor"]),
        ("new-op fresh --spec empty.onnxtxt", "GEN001", ["float32[0,4]"]),
        ("new-op negate --model m.onnxtxt --nodes squash --dim batch=2", "PRJ004", ["ops/negate"]),
        ("new-op ../escape", "PRJ003", ["../escape"]),
        ("new-op fresh --spec m.onnxtxt --from .", "GEN002", ["several operators"]),
        (NEW_OP, "USE001", ["--nodes"]),
        ("validate negat", "PRJ002", ['did you mean "negate"']),
        ("validate negate --case tipical", "USE001", ['did you mean "typical"']),
        ("validate negate --memchek", "USE001", ['did you mean "--memcheck"']),
        ("validate negate --time-limit soon", "USE001", ['"soon"']),
        ("validat negate", "USE001", ['did you mean "validate"']),
        ("release --model m.onnxtxt --dim batch=2", "REL001", ["new-op"]),
        ("check --model custom.onnxtxt", "CHK001", ["mydomain.unknown", "--vitisai-config"]),
    ],
)
def test_bad_input(workspace, command, rule, words):
    workspace.copy_in("ops/negate")
    workspace.copy_in("ops/mul")
    whole = onnx.load(workspace.write_model("m.onnxtxt", GRAPH)).SerializeToString()
    (workspace / "cut.onnx").write_bytes(whole[: len(whole) // 2])
    custom = 'y = mydomain.unknown <shape = [2], data_type = "float32"> (x)'
    workspace.write_model("custom.onnxtxt", f"g (float[2] x) => (float[2] y) {{ {custom} }}")
    workspace.write_model("empty.onnxtxt", "g (float[0,4] x) => (float[0,4] y) { y = Neg (x) }")
    before = workspace.snapshot()

    diagnostic = workspace.run(*command.split()).only(rule, status=2)
    assert diagnostic["where"] and diagnostic["fix"]
    for word in words:
        assert word in " ".join(diagnostic.values())
    assert workspace.snapshot() == before


def test_a_node_listed_for_two_operators_is_blamed_on_both(workspace):
    workspace.write_model("m.onnxtxt", GRAPH)
    for name in ("first", "second"):
        workspace.ok("new-op", name, "--model", "m.onnxtxt", "--nodes", "squash", "--dim", "batch=2")
    assert "both first and second" in workspace.run("release", "--model", "m").only("REL007", 2)["what"]


def test_a_config_with_both_conversions_is_named_as_the_cause(workspace):
    workspace.copy_in("ops/negate")
    config = workspace.write_config(
        "off.json", enable_f32_to_bf16_conversion=True, enable_f32_to_f16_conversion=True
    )
    diagnostic = workspace.run("validate", "negate", "--vitisai-config", config).only("CFG006", 2)
    assert "off.json" in diagnostic["where"]
