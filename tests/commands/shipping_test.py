"""`release --archive` and `verify`."""

import hashlib
import io
import json
import os
import shutil
import subprocess
import tarfile

import numpy as np
import pytest
from support import OPSMITH, Workspace

MODEL = "g (float[7] a, float[7] b) => (float[7] y) { [n] y = Sub (b, a) }"


def prepare(workspace):
    workspace.write_model("m.onnxtxt", MODEL)
    workspace.ok("new-op", "minus", "--model", "m.onnxtxt", "--nodes", "n")


@pytest.fixture(scope="module")
def shipped(module_workspace):
    prepare(module_workspace)
    result = module_workspace.ok("release", "--model", "m", "--archive", "--no-memcheck")
    assert result.json["archive"] == str(module_workspace / "build/release/m.tar.gz")
    return module_workspace


@pytest.fixture
def release(shipped, tmp_path):
    return shutil.copytree(shipped / "build/release/m", tmp_path / "a copy")


def edit_manifest(release, change):
    manifest = json.loads((release / "manifest.json").read_text())
    change(manifest)
    (release / "manifest.json").write_text(json.dumps(manifest))


def test_the_recorded_case_is_the_originals(release):
    inputs, expected = np.load(release / "case/inputs.npz"), np.load(release / "case/expected.npz")
    assert np.array_equal(expected["y"], inputs["b"] - inputs["a"]) and expected["y"].any()


def test_the_tarball_holds_the_folder_with_no_date_or_owner(shipped, release):
    tarball = shipped / "build/release/m.tar.gz"
    with tarfile.open(tarball) as tar:
        packed = {member.name: tar.extractfile(member).read() for member in tar}
        assert {(each.mtime, each.uid, each.gid, each.uname, each.mode) for each in tar} == {
            (0, 0, 0, "", 0o644)
        }
    files = [path for path in release.rglob("*") if path.is_file()]
    assert packed == {f"m/{path.relative_to(release)}": path.read_bytes() for path in files}
    assert list(packed) == sorted(packed) and tarball.read_bytes()[4:8] == bytes(4)


def test_another_day_umask_folder_and_cache_give_the_same_bytes(shipped, tmp_path):
    (tmp_path / "cache").mkdir()
    other = Workspace(tmp_path / "some other place", tmp_path / "cache")
    prepare(other)
    for path in other.snapshot():
        os.utime(path, (1e9, 1e9))
    command = [OPSMITH, "release", "--model", "m", "--archive", "--no-memcheck", "--output", "out/renamed/"]
    # No zone on Earth is 24 hours ahead, so the local date differs too.
    subprocess.run(command, cwd=other.root, umask=0o077, env={"TZ": "AAA-24", "LC_ALL": "C"}, check=True)
    assert (other / "out/renamed.tar.gz").read_bytes() == (shipped / "build/release/m.tar.gz").read_bytes()


def test_a_tarball_and_a_repacked_one_are_replayed(shipped, release, tmp_path):
    repacked = shutil.make_archive(tmp_path / "again", "tar", release)
    for tarball in (shipped / "build/release/m.tar.gz", repacked):
        result = shipped.ok("verify", tarball).json
        assert result["replayed"] and len(result["run"]["nodes"]) == 1
        assert result["files_intact"] == result["files_listed"] > 10
        assert [(each["name"], each["passed"]) for each in result["outputs"]] == [("y", True)]


def test_verifying_from_inside_a_release_leaves_it_as_it_was(release):
    before = sorted(release.rglob("*"))
    done = subprocess.run([OPSMITH, "verify", "."], cwd=release, capture_output=True, text=True, check=True)
    assert "VERIFIED" in done.stdout and "its case replayed" in done.stdout
    assert sorted(release.rglob("*")) == before


def test_changed_missing_and_added_files_are_named_and_nothing_runs(shipped, release):
    (release / "custom_ops/minus/minus_tiling.py").write_text("")
    (release / "report.md").unlink()
    (release / "notes.txt").write_text("")
    result = shipped.run("verify", release)
    found = [(each["rule"], os.path.basename(each["where"])) for each in result.json["diagnostics"]]
    assert found == [("VER002", "minus_tiling.py"), ("VER002", "report.md"), ("VER003", "notes.txt")]
    assert result.status == 1 and "run" not in result.json


def test_a_replay_that_differs_fails(shipped, release):
    path = release / "case/expected.npz"
    np.savez(path, y=-np.load(path)["y"])
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    edit_manifest(release, lambda manifest: manifest["files"].update({"case/expected.npz": digest}))
    assert '"y"' in shipped.run("verify", release).only("VER005")["what"]


def test_a_release_without_a_case_has_its_hashes_checked(shipped, release):
    def forget_case(manifest):
        del manifest["case"], manifest["files"]["case/inputs.npz"], manifest["files"]["case/expected.npz"]

    shutil.rmtree(release / "case")
    edit_manifest(release, forget_case)
    result = shipped.run("verify", release)
    assert (result.status, result.rules("warning"), result.json["replayed"]) == (0, ["VER004"], False)
    (release / "model.onnx").write_bytes(b"")
    shipped.run("verify", release).only("VER002")


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda manifest: manifest.update(format=2), "format 2"),
        (lambda manifest: manifest.pop("files"), "damaged"),
        (lambda manifest: manifest["files"].pop("case/expected.npz"), "does not list"),
        (lambda manifest: manifest["files"].update({"../beside": ""}), "outside"),
    ],
)
def test_a_bad_manifest_is_refused(shipped, release, change, told):
    edit_manifest(release, change)
    assert told in shipped.run("verify", release).only("VER001", 2)["what"]


def test_what_is_no_release_is_refused(shipped, tmp_path):
    shipped.run("verify", tmp_path).only("VER001", 2)
    shipped.run("verify", tmp_path / "nothing").only("VER001", 2)
    (tmp_path / "cut.tar.gz").write_bytes((shipped / "build/release/m.tar.gz").read_bytes()[:5000])
    shipped.run("verify", tmp_path / "cut.tar.gz").only("IO005", 2)


@pytest.mark.parametrize(
    ("name", "kind", "told"),
    [
        ("m/../../outside", tarfile.REGTYPE, "would leave"),
        ("{tmp}/outside", tarfile.REGTYPE, "would leave"),
        ("m/link", tarfile.SYMTYPE, "not a plain file"),
        ("m/link", tarfile.LNKTYPE, "not a plain file"),
        ("m/./first", tarfile.REGTYPE, "twice"),
    ],
)
def test_a_member_stays_in_its_folder(workspace, tmp_path, monkeypatch, name, kind, told):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    member = tarfile.TarInfo(name.format(tmp=tmp_path))
    member.type, member.linkname = kind, "" if kind == tarfile.REGTYPE else str(tmp_path / "outside")
    with tarfile.open(tmp_path / "bad.tar.gz", "w:gz") as tar:
        for each in (tarfile.TarInfo("m/first"), member):
            tar.addfile(each, io.BytesIO())
    assert told in workspace.run("verify", tmp_path / "bad.tar.gz").only("IO005", 2)["what"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.tar.gz", "workspace"]
