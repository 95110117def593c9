"""What fusing attention gains over its nodes run one by one, and how far decoding is from its floor.

These are estimates, the same on any machine.
"""

import json
from pathlib import Path
from typing import Any

from figures import ROOT, Figure, opsmith, scratch_workspace
from floors import write_config

UNMASKED = """(float[B,H,S,D] q, float[B,H,D,T] k, float[B,H,T,D] v) => (float[B,H,S,D] y)
  <float scale = {0.125}> {
  products = MatMul (q, k)  scores = Mul (products, scale)  weights = Softmax (scores)
  y = MatMul (weights, v)
}"""

KEYS = 2048
# Heads, heads of keys and values, and the size of each. The last are SmolLM2-135M's.
MODELS = [(32, 32, 128), (32, 8, 128), (9, 3, 64)]

Shapes = list[list[int]]


def spellings(heads: int, shared: int, size: int) -> dict[str, tuple[str, Shapes]]:
    """Of one query against KEYS keys: each one's graph, and the shapes of its inputs."""
    query, row, mask = [1, heads, 1, size], [1, shared, 1, size], [1, 1, 1, KEYS]
    cache, past = [1, shared, KEYS, size], [1, shared, KEYS - 1, size]
    joined, joined_shared = [1, 1, heads * size], [1, 1, shared * size]

    def graph(inputs: dict[str, list[int]], outputs: dict[str, list[int]], body: str) -> tuple[str, Shapes]:
        def declared(tensors: dict[str, list[int]]) -> str:
            return ", ".join(
                f"{'int32' if name == 'last' else 'float'}{shape} {name}" for name, shape in tensors.items()
            )

        return f"({declared(inputs)}) => ({declared(outputs)}) {body}", list(inputs.values())

    plain = {"q": query, "k": cache, "v": cache}
    pasts, presents = {"past_k": past, "past_v": past}, {"all_k": cache, "all_v": cache}
    projected = {"q": joined, "k": joined_shared, "v": joined_shared}
    found = {
        "Attention": graph(plain, {"y": query}, "{ y = Attention (q, k, v) }"),
        "Attention with a past and a mask": graph(
            {"q": query, "k": row, "v": row, "mask": mask, **pasts},
            {"y": query, **presents},
            "{ y, all_k, all_v = Attention <is_causal = 1> (q, k, v, mask, past_k, past_v) }",
        ),
        "MatMul with repeated heads and a mask": graph(
            {**plain, "mask": mask},
            {"y": query},
            f"""<int64[1] two = {{2}}, int64[5] groups = {{1, {shared}, {heads // shared}, {KEYS}, {size}}},
                int64[4] heads = {{1, {heads}, {KEYS}, {size}}}> {{
                k1 = Unsqueeze (k, two)  k2 = Expand (k1, groups)  k3 = Reshape (k2, heads)
                v1 = Unsqueeze (v, two)  v2 = Expand (v1, groups)  v3 = Reshape (v2, heads)
                columns = Transpose <perm = [0, 1, 3, 2]> (k3)  products = MatMul (q, columns)
                scores = Add (products, mask)  weights = Softmax (scores)  y = MatMul (weights, v3) }}""",
        ),
        "GroupQueryAttention": graph(
            {**projected, "past_k": cache, "past_v": cache, "last": [1]},
            {"y": joined, **presents},
            f"""<int32 total = {{{KEYS}}}> {{ y, all_k, all_v = com.microsoft.GroupQueryAttention
                <num_heads = {heads}, kv_num_heads = {shared}> (q, k, v, past_k, past_v, last, total) }}""",
        ),
    }
    if heads == shared:
        found["MatMul with keys as columns"] = UNMASKED, [query, [1, heads, size, KEYS], cache]
        found["MultiHeadAttention with a past"] = graph(
            {**projected, **pasts},
            {"y": joined, **presents},
            f"""{{ y, all_k, all_v = com.microsoft.MultiHeadAttention <num_heads = {heads}>
                (q, k, v, "", "", "", past_k, past_v) }}""",
        )
    return found


def profile(workspace: Path, name: str, spec: Path, shapes: Shapes) -> Any:
    opsmith(workspace, "new-op", name, "--spec", spec)
    values = [f"choice {KEYS - 1}" if shape == [1] else "normal 0 1" for shape in shapes]
    cases = {"cases": [{"name": "model", "shapes": shapes, "values": values}]}
    (workspace / "ops" / name / "test/cases.yaml").write_text(json.dumps(cases))
    output = opsmith(workspace, "profile", name, "--vitisai-config", write_config(workspace, 1), "--json")
    (case,) = json.loads(output)["cases"]
    return case


def write_spec(workspace: Path, graph: str) -> Path:
    spec = workspace / "spec.onnxtxt"
    spec.write_text(f'<ir_version: 10, opset_import: ["" : 23, "com.microsoft" : 1]>\ng {graph}')
    return spec


def speed_up(workspace: Path, name: str, spec: Path, shapes: Shapes) -> Figure:
    case = profile(workspace, name, spec, shapes)
    detail = "{estimate_us:.0f} us against {nodes_us:.0f} us; the floor is {floor_us:.0f} us".format(**case)
    title = f"12 heads of 512x64, {name}: node by node / estimate"
    return Figure(title, case["speed_up"], "x", 5, detail, higher_is_better=True)


def decoding(workspace: Path, heads: int, shared: int, size: int) -> list[Figure]:
    figures = []
    for number, (title, (graph, shapes)) in enumerate(spellings(heads, shared, size).items()):
        case = profile(workspace, f"decode_{heads}_{shared}_{number}", write_spec(workspace, graph), shapes)
        detail = "{estimate_us:.0f} us against {floor_us:.0f} us".format(**case)
        label = f"one query, {heads} heads over {shared} of {size}, {title}: estimate / floor"
        figures.append(Figure(label, case["estimate_us"] / case["floor_us"], "x", 1.5, detail))
    return figures


def run() -> list[Figure]:
    heads, columns = [1, 12, 512, 64], [1, 12, 64, 512]
    with scratch_workspace() as workspace:
        return [
            speed_up(
                workspace, "masked", ROOT / "ops/attention/spec.onnxtxt", [heads] * 3 + [[1, 1, 1, 512]]
            ),
            speed_up(workspace, "unmasked", write_spec(workspace, UNMASKED), [heads, columns, heads]),
            *(figure for model in MODELS for figure in decoding(workspace, *model)),
        ]
