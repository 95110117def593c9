"""Surgery on models that are very large or very deep."""

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper
from surgery import custom_nodes, matmul_chain, save_text, written


def test_a_model_over_2_gb_is_cut_and_stitched(workspace):
    width, size = 4096, 4 * 4096 * 4096
    weights = [TensorProto(name=f"w{i}", data_type=TensorProto.FLOAT, dims=[width, width]) for i in range(33)]
    # They overlap in the file, so that only the result takes 2 GB.
    with open(workspace / "weights.bin", "wb") as file:
        for i, weight in enumerate(weights):
            weight.data_location = TensorProto.EXTERNAL
            for key, value in {"location": "weights.bin", "offset": i * 4096, "length": size}.items():
                weight.external_data.add(key=key, value=str(value))
            file.seek(i * 4096 + size - 4)
            file.write(np.float32(i).tobytes())
    (workspace / "m.onnx").write_bytes(matmul_chain(weights, width).SerializeToString())

    piece = written(workspace, "cut", "m.onnx", "--nodes", "t33")
    assert numpy_helper.to_array(piece.graph.initializer[0])[-1, -1] == 32
    workspace.ok("stitch", "--model", "m.onnx", "--nodes", "t2", "--output", "out/big.onnx")
    onnx.checker.check_model(workspace / "out/big.onnx", full_check=True)
    data = workspace / "out/big.onnx.data"
    for i, weight in enumerate(
        onnx.load(workspace / "out/big.onnx", load_external_data=False).graph.initializer
    ):
        offset = onnx.external_data_helper.ExternalDataInfo(weight).offset
        assert np.fromfile(data, np.float32, count=1, offset=offset + size - 4) == [i]

    def cut_all(model, output, *options):
        return workspace.run("cut", "--model", model, "--nodes", "t1..t33", "--output", output, *options)

    # The side file of an earlier result is replaced, but not one of the user's, and never one that is read.
    assert cut_all("m.onnx", "out/big.onnx").status == 0
    notes = workspace.write("out/other.onnx.data", "mine")
    assert "other.onnx.data" in cut_all("m.onnx", "out/other.onnx").only("IO006", 2)["what"]
    assert notes.read_text() == "mine" and not (workspace / "out/other.onnx").exists()
    (workspace / "out/big.onnx").rename(workspace / "out/source.onnx")
    before = data.stat()
    assert "reads" in cut_all("out/source.onnx", "out/big.onnx", "--force").only("IO006", 2)["what"]
    assert (data.stat().st_ino, data.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    data.unlink()


def test_a_graph_100000_nodes_deep_is_scanned_cut_and_stitched(workspace):
    depth = 100_000
    body = " ".join(
        f"t{i + 1} = {'Tan' if i % 1000 == 999 else 'Neg'} (t{i})" for i in reversed(range(depth))
    )
    save_text(workspace, f"g (float[4] t0) => (float[4] t{depth}) {{ {body} }}")
    scan = workspace.ok("scan", "--model", "m.onnx").json
    assert (len(scan["partitions"]), len(scan["fallbacks"][0]["instances"])) == (200, 100)
    assert len(written(workspace, "cut", "m.onnx", "--nodes", f"t1^..^t{depth}").graph.node) == depth - 2
    assert len(custom_nodes(written(workspace, "stitch", "m.onnx", "--nodes", "Tan"))) == 100
