"""The installed files, `init`, the skill and completion. The scripts in ci/ install for real."""

import json
import os
import re
import shutil
import subprocess

import onnx
import pytest
from support import OPSMITH, ROOT

ENVIRONMENT = (ROOT / "build/env").resolve()


def shell(script, folder, prefix=ROOT / "build", check=True, program="bash"):
    environment = {"PATH": f"{prefix}/bin:/usr/bin:/bin"}
    done = subprocess.run(
        [program, "-ec", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0 or not check, script + done.stdout + done.stderr
    return done


@pytest.fixture
def prefix(tmp_path):
    command = [ENVIRONMENT / "bin/cmake", "--install", ROOT / "build/cmake", "--prefix", tmp_path / "prefix"]
    subprocess.run(command, check=True, capture_output=True)
    return tmp_path / "prefix"


def test_the_installed_files_name_no_folder_of_the_checkout(prefix):
    files = [path for path in prefix.rglob("*") if path.is_file()]
    assert {"opsmith-worker", "tensor_expr.so", "adf.h", "tiler_driver.py"} <= {path.name for path in files}
    folders = [ROOT / "common", ROOT / "build", ENVIRONMENT / "lib"]
    for path in files:
        assert not path.is_symlink() and not path.stem.endswith("_test"), path
        assert [folder for folder in folders if bytes(folder) in path.read_bytes()] == [], path


def test_a_workspace_and_its_operators_outlive_a_move_of_both(prefix, tmp_path):
    # Links stand in for the packages, which would take a download.
    for pattern in ("conda-meta", "lib/*.so*", "bin/python", "bin/g++", "bin/x86_64-*"):
        for path in ENVIRONMENT.glob(pattern):
            (prefix / path.relative_to(ENVIRONMENT)).symlink_to(path)
    shell("opsmith init first && make -C first new-op NAME=twice EXPR='y = x + x'", tmp_path, prefix)
    moved, workspace = (
        prefix.rename(tmp_path / "new prefix"),
        (tmp_path / "first").rename(tmp_path / "new place"),
    )
    assert "make verify RELEASE=" in shell("make", workspace, moved).stdout
    assert "Next: make " in shell("make -C ops/twice status", workspace, moved).stdout
    assert [path.name for path in workspace.rglob("*.mk")] == []
    assert "opsmith is not on PATH" in shell("make", workspace, prefix, check=False).stderr


def test_another_build_of_opsmith_does_not_compile_a_kernel_again(workspace, tmp_path):
    prefix = tmp_path / "prefix"
    shutil.copytree(OPSMITH.parent, prefix / "bin")
    for name in ("env", "lib", "share"):
        (prefix / name).symlink_to(ROOT / "build" / name)
    (workspace / "build/cache").unlink()
    workspace.copy_in("ops/mul")

    def entries():
        shell("opsmith compile mul", workspace.root, prefix)
        return [len(os.listdir(workspace / "build/cache" / kind)) for kind in ("objects", "kernels")]

    objects, kernels = entries()
    with (prefix / "bin/opsmith").open("ab") as program:
        program.write(b"rebuilt")
    assert entries() == [objects, 2 * kernels] and objects > 0


def test_a_failed_installation_leaves_the_earlier_one(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/micromamba").symlink_to(shutil.which("false"))
    earlier = tmp_path / "prefix/libexec/opsmith/marker"
    earlier.parent.mkdir(parents=True)
    earlier.touch()
    done = shell(f"'{ROOT}/scripts/install.sh' prefix --force", tmp_path, tmp_path, check=False)
    assert done.returncode == 1 and "with micromamba" in done.stderr
    assert earlier.exists() and os.listdir(tmp_path / "prefix/libexec") == ["opsmith"]


@pytest.mark.parametrize("change", ["none", "added", "edited", "link"])
def test_an_installation_replaces_only_an_earlier_one(tmp_path, change):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/micromamba").symlink_to(shutil.which("false"))
    home = tmp_path / "prefix/libexec/opsmith"
    for folder in (home / "bin", tmp_path / "prefix/bin"):
        folder.mkdir(parents=True)
    (home / "bin/opsmith").write_text("earlier")
    shell(f"source '{ROOT}/scripts/receipt.sh'; write_receipt '{home}' .", tmp_path, tmp_path)
    (tmp_path / "prefix/bin/opsmith").symlink_to("/another" if change == "link" else home / "bin/opsmith")
    name = "notes" if change == "added" else "bin/opsmith"
    if change in ("added", "edited"):
        (home / name).write_text("of mine")
    done = shell(f"'{ROOT}/scripts/install.sh' prefix", tmp_path, tmp_path, check=False)
    if change == "none":
        assert "with micromamba" in done.stderr
    else:
        assert done.returncode == 2 and name in done.stderr and "micromamba" not in done.stderr


def test_init_keeps_what_is_there(workspace):
    workspace.ok("init", "--skill-dir", "skills")
    assert workspace.ok("init", "--skill-dir", "skills").json["files"] == []
    for name in ("Makefile", ".gitignore", "skills/opsmith/SKILL.md"):
        workspace.write(name, "mine\n")
    before = workspace.snapshot()
    assert workspace.run("init", "--skill-dir", "skills").rules("warning") == ["INI001"] * 2
    assert workspace.snapshot() == before
    replaced = workspace.run("init", "--skill-dir", "skills", "--force").json["files"]
    assert replaced == [str(workspace / "skills/opsmith/SKILL.md")]


def test_every_command_of_the_skill_passes(workspace):
    workspace.ok("init", "--skill")
    skill = (workspace / ".claude/skills/opsmith/SKILL.md").read_text()
    onnx.save(onnx.load(ROOT / "models/demo/model.onnxtxt"), workspace / "model.onnx")
    blocks = "".join(re.findall(r"```sh\n(.*?)```", skill, re.DOTALL))
    commands = [line for line in blocks.splitlines() if not line.startswith("#")]
    assert len(commands) >= 10 and not re.search("`(opsmith|make) ", skill)
    for command in commands:
        output = shell(command, workspace.root).stdout
        assert json.loads(output)["ok"] if "--json" in command else output.startswith("# "), command


def test_help_and_version(tmp_path):
    version = re.search(r"opsmith VERSION (\S+)", (ROOT / "common/CMakeLists.txt").read_text())[1]
    assert shell("opsmith --version", tmp_path).stdout == f"opsmith {version}\n"
    verbs = re.findall(r"^  (\S+)  ", shell("opsmith --help", tmp_path).stdout, re.MULTILINE)
    assert {"new-op", "verify", "completion"} <= set(verbs)
    for verb in verbs:
        assert f"\nexample: opsmith {verb}" in shell(f"opsmith {verb} --help", tmp_path).stdout
    assert shell("opsmith help init", tmp_path).stdout == shell("opsmith init -h", tmp_path).stdout


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("v", ["validate", "verify"]),
        ("release --arc", ["--archive"]),
        ("-C workspace validate ''", ["mul", "all"]),
        ("release -C workspace --model d", ["demo"]),
        ("run --runner ''", ["sim", "x86sim", "board"]),
        ("completion ''", ["bash", "zsh"]),
        ("verify ''", []),
        ("nonsense --", []),
    ],
)
def test_bash_and_zsh_complete_from_the_tables(workspace, tmp_path, line, expected):
    workspace.copy_in("ops/mul")
    workspace.copy_in("models/demo")
    script = f"""source <(opsmith completion bash); complete -p opsmith >/dev/null
        COMP_WORDS=(opsmith {line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _opsmith '{OPSMITH}'; echo "${{COMPREPLY[@]}}" """
    assert shell(script, tmp_path).stdout.split() == expected

    # The completion system's functions need a terminal, so these stand in for them.
    script = f"""compdef() {{ completer=$1 }}; compadd() {{ print -- ${{(P)2}} }}; _files() {{ }}
        source <(opsmith completion zsh); words=(opsmith {line}); CURRENT=$#words; $completer"""
    assert shell(script, tmp_path, program=ROOT / "build/test-env/bin/zsh").stdout.split() == expected
