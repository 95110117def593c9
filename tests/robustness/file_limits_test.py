"""A file past a limit is refused by that limit's name, under a memory cap that reading it would break."""

import gzip
import io
import struct
import tarfile
import zipfile
import zlib

import pytest
from support import HEADER, refusal_under_cap

MIB, GIB = 1 << 20, 1 << 30


def sparse(size):
    """A file of zeros that takes no room on the disk."""

    def write(path):
        with path.open("wb") as file:
            file.truncate(size)

    return write


def text(contents):
    return lambda path: path.write_text(contents)


def aliases(levels):
    lines = [f"a{n}: &a{n} [{', '.join(10 * [f'*a{n - 1}'])}]\n" for n in range(1, levels)]
    return "a0: &a0 [1]\n" + "".join(lines)


def tarball_of_zeros(members, size):
    """gzip reads streams that follow each other as one, so a megabyte is compressed only once."""

    def write(path):
        zeros = gzip.compress(bytes(MIB)) * (size // MIB)
        with path.open("wb") as file:
            for number in range(members):
                member = tarfile.TarInfo(f"release/{number}")
                member.size = size
                file.write(gzip.compress(member.tobuf()) + zeros)

    return write


def npz_of_zeros(size, declared):
    """One member that unpacks to `size` bytes, whatever its headers have `declared`."""

    def write(path):
        deflate = zlib.compressobj(wbits=-15)
        block = deflate.compress(bytes(MIB)) + deflate.flush(zlib.Z_FULL_FLUSH)
        stream = block * (size // MIB) + deflate.flush()
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr("x.npy", stream)
            archive.filelist[0].compress_type, archive.filelist[0].file_size = zipfile.ZIP_DEFLATED, declared
        patched = bytearray(packed.getvalue())
        struct.pack_into("<H", patched, 8, zipfile.ZIP_DEFLATED)
        struct.pack_into("<I", patched, 22, declared)
        path.write_bytes(patched)

    return write


def npz_of_many(path):
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(20_001):
            archive.writestr(f"{number}.npy", b"")


def model_of_empty_nodes(path):
    """Field 7 of 2^25 bytes, which are 2^24 times an empty field 1."""
    path.write_bytes(b"\x3a\x80\x80\x80\x10" + b"\x0a\x00" * (1 << 24))


def numbered(line, count):
    return "".join(line.format(number) + "\n" for number in range(count))


OP, CASES, RELEASE = "ops/negate/op.yaml", "ops/negate/test/cases.yaml", "models/m/release.yaml"
VALIDATE, WITH_CONFIG = "validate negate", "validate negate --vitisai-config c.json"
SETTINGS, NESTING, GROWTH = "bytes in a file of settings", "levels of nesting", "bytes unpacked per byte"

# By name: the file, what writes it, the command that reads it, and what the refusal says is counted.
OVER_LIMIT = {
    "yaml": (OP, sparse(3 * GIB), VALIDATE, SETTINGS),
    "vendor yaml": ("ops/negate/negate.yaml", sparse(3 * GIB), VALIDATE, SETTINGS),
    "release.yaml": (RELEASE, sparse(3 * GIB), "release --model m", SETTINGS),
    "config": ("c.json", sparse(3 * GIB), WITH_CONFIG, SETTINGS),
    "aliases": ("ops/negate/negate.yaml", text(aliases(12)), VALIDATE, "values"),
    "values": (OP, text("domain: [" + ":," * 1_000_000 + "]"), VALIDATE, "values"),
    "keys": ("c.json", text("{" + numbered('"{}":0,', 150_000) + '"":0}'), WITH_CONFIG, "keys"),
    "alias of itself": (OP, text("domain: &a [*a]"), VALIDATE, NESTING),
    "yaml nesting": (OP, text("domain: " + "[" * 100_000), VALIDATE, NESTING),
    "json nesting": ("c.json", text("[" * 100_000 + "]" * 100_000), WITH_CONFIG, NESTING),
    "cases": (
        CASES,
        text("cases:\n" + numbered("- {{name: c{}, shapes: [[1]]}}", 10_001)),
        VALIDATE,
        "cases",
    ),
    "operators": (
        RELEASE,
        text("model: m.onnx\noperators:\n" + numbered("- op{}", 5_001)),
        "release --model m",
        "operators",
    ),
    "manifest": ("r/manifest.json", sparse(3 * GIB), "verify r", "bytes in a text file"),
    "manifest nesting": ("r/manifest.json", text("[" * 100_000), "verify r", NESTING),
    "model": ("m.onnx", sparse(3 * GIB), "scan --model m.onnx", "bytes in an .onnx file"),
    "model text": ("m.onnxtxt", sparse(3 * GIB), "scan --model m.onnxtxt", "bytes of ONNX text"),
    "brackets": ("m.onnxtxt", text(HEADER + "g (" + "seq(" * 100_000), "scan --model m.onnxtxt", "levels"),
    "nodes": ("m.onnx", model_of_empty_nodes, "scan --model m.onnx", "nodes"),
    "npy": ("a.npy", sparse(9 * GIB), "compare a.npy a.npy", "bytes of tensors"),
    "npz growth": ("a.npz", npz_of_zeros(3 * GIB, declared=3 * GIB), "compare a.npz a.npz", GROWTH),
    "npz members": ("a.npz", npz_of_many, "compare a.npz a.npz", "members"),
    "tarball growth": ("r.tar.gz", tarball_of_zeros(1, 5 * GIB), "verify r.tar.gz", GROWTH),
    "tarball of many": ("r.tar.gz", tarball_of_zeros(320, 16 * MIB), "verify r.tar.gz", GROWTH),
}


def refusal_of_file(workspace, file, write, command):
    workspace.copy_in("ops/negate")
    (workspace / file).parent.mkdir(parents=True, exist_ok=True)
    write(workspace / file)
    diagnostic = refusal_under_cap(workspace.root, command)
    (workspace / file).unlink()
    assert file in diagnostic["where"] and diagnostic["fix"]
    return diagnostic


@pytest.mark.parametrize("name", OVER_LIMIT)
def test_a_file_past_a_limit_is_refused(workspace, name):
    *recipe, counted = OVER_LIMIT[name]
    diagnostic = refusal_of_file(workspace, *recipe)
    assert diagnostic["rule"] == "LIM001" and f"too many {counted}" in diagnostic["what"]


def test_an_npz_that_understates_its_size_is_not_unpacked(workspace):
    write = npz_of_zeros(3 * GIB, declared=MIB)
    diagnostic = refusal_of_file(workspace, "a.npz", write, "compare a.npz a.npz")
    assert diagnostic["rule"] == "IO004" and "larger than" in diagnostic["what"]


def test_an_operators_own_data_has_no_limit(workspace):
    workspace.copy_in("ops/negate")
    workspace.write("ops/negate/test/golden.yaml", "- 0.123456789\n" * 200_000)
    workspace.ok("compile", "negate")


def test_a_table_too_large_for_a_case_is_refused_at_its_model(workspace):
    graph = "g (float16[256000,4608] w, int64[1,8] i) => (float16[1,8,4608] y) { [n] y = Gather(w, i) }"
    workspace.write_model("table.onnxtxt", graph)
    refusal = workspace.run("new-op", "e", "--model", "table.onnxtxt", "--nodes", "n").only(
        "LIM001", status=2
    )
    assert "1179648000" in refusal["what"] and "table.onnxtxt" in refusal["where"]
