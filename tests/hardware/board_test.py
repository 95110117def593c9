"""The board, played by a real sshd on loopback and the stand-in for AMD's runtime."""

import fcntl
import json
import os
import re
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import yaml
from support import Workspace, is_running, random_bf16, wait_until
from vendor_tools import (
    PASSWORD,
    PLAIN,
    Board,
    StandIn,
    add_product_model,
    forget_user_settings,
    free_port,
    make_key,
)

RUN = ["run", "--model", "plain.onnxtxt"]


@pytest.fixture(scope="module")
def vitis(tmp_path_factory, shared_cache):
    return StandIn(tmp_path_factory.mktemp("vitis"), shared_cache)


@pytest.fixture(scope="module")
def board(tmp_path_factory, vitis):
    board = Board(tmp_path_factory.mktemp("board"), vitis)
    yield board
    board.stop()


@pytest.fixture(scope="module")
def project(module_workspace):
    add_product_model(module_workspace)
    module_workspace.write_model("plain.onnxtxt", PLAIN)
    return module_workspace


@pytest.fixture(autouse=True)
def fresh_start(vitis, monkeypatch):
    forget_user_settings(monkeypatch)
    monkeypatch.setenv("OPSMITH_VITIS_ENV", str(vitis.activate))
    vitis.behave()


@pytest.fixture
def nothing_compiled(shared_cache):
    """Else an earlier test's compile would be reused, and a needless one could not be seen."""
    shutil.rmtree(shared_cache / "vitis", ignore_errors=True)


def has_ended(call):
    return not is_running(call["pid"])


def test_a_model_runs_in_a_private_folder_and_only_what_changed_is_copied(project, board, vitis):
    x = random_bf16(4, 8)
    assert np.array_equal(
        project.outputs_for("plain.onnxtxt", {"x": x}, *board.options())["y"], np.maximum(x, 0)
    )
    assert len(vitis.calls("infer")) == 10

    np.savez(project / "in/inputs.npz", x=-x)
    again = project.ok(*RUN, "--input-dir", "in", *board.options())
    assert re.search(r"Copied 1 of \d\d files", again.stderr)
    assert (again.json["runner"], again.json["validated_on_hardware"]) == ("board", True)
    assert again.json["measured"]["operators"] == [{"name": "Transpose_0", "measured_us": 1.0}]
    assert stat.S_IMODE((board.folder / "opsmith-amd-edf").stat().st_mode) == 0o700
    assert board.is_clean()


def test_a_release_has_measured_times_beside_the_estimates(project, board):
    result = project.ok("release", "--model", "product", "--no-memcheck", *board.options()).json
    own = result["measured"]["operators"][0]
    assert (own["name"], own["measured_us"], result["measured"]["npu_us"]) == ("mydomain.scale", 2.0, 3.0)
    assert own["estimate_us"] == pytest.approx(result["operators"][0]["instances"][0]["estimate_us"])
    manifest = json.loads((project / "build/release/product/manifest.json").read_text())
    assert (manifest["verified_by"], manifest["ran_on_hardware"]) == ("board", True)
    replay = project.ok("verify", "build/release/product", *board.options())
    assert "Running a model with 1 node of mydomain.scale on the board" in replay.stderr


def test_profile_measures_and_a_damaged_profile_gives_no_time(project, board, vitis):
    profile = ["profile", "scale", "--case", "model", *board.options()]
    assert project.ok(*profile).json["cases"][0]["measured_us"] == 2.0
    vitis.behave(run="short_profile")
    damaged = project.run(*profile)
    assert damaged.rules("warning") == ["VAI011"] and "measured_us" not in damaged.json["cases"][0]


def test_tune_stores_what_the_board_finds_fastest(workspace, board, vitis):
    workspace.copy_in("ops/negate")
    (workspace / "ops/negate/tuning.yaml").unlink(missing_ok=True)
    vitis.behave(cycles=[5000, 3750, 1250, 2500])
    (case,) = workspace.ok("tune", "negate", "--case", "tokens", *board.options()).json["cases"]
    assert [each["measured_us"] for each in case["measured"]] == [4, 3, 1, 2]
    assert case["knobs"] == case["measured"][2]["knobs"]
    assert yaml.safe_load((workspace / "ops/negate/tuning.yaml").read_text())


@pytest.mark.usefixtures("nothing_compiled")
def test_a_wrong_key_is_refused_before_any_compile(project, board, vitis, tmp_path, monkeypatch):
    make_key(tmp_path / "other")
    monkeypatch.setenv("BOARD_KEY", str(tmp_path / "other"))
    config = board.write_config("keyless", board.host_key, "IdentityFile none")
    error = project.run("validate", "scale", "--no-memcheck", *board.options(config)).only("BRD001", 2)
    assert "refused the login" in error["what"] and not vitis.calls("compile")


@pytest.mark.parametrize("is_known", [True, False])
def test_a_changed_or_unknown_host_key_stops_everything(project, board, tmp_path, monkeypatch, is_known):
    monkeypatch.setenv("BOARD_PASSWORD", "yes")
    config = board.write_config("stale", is_known and make_key(tmp_path / "old"))
    logins, hosts = board.logins(), (board.home / "stale.hosts").read_text()
    error = project.run(*RUN, *board.options(config)).only("BRD002", 2)
    assert ("has changed" if is_known else "does not know") in error["what"]
    assert (board.logins(), (board.home / "stale.hosts").read_text()) == (logins, hosts)


@pytest.mark.usefixtures("nothing_compiled")
def test_a_password_logs_in_and_appears_nowhere(workspace, board, vitis, monkeypatch):
    workspace.write_model("plain.onnxtxt", PLAIN)
    options = board.options(
        board.write_config("password", board.host_key, "PubkeyAuthentication no\nUser carol")
    )
    monkeypatch.setenv("BOARD_PASSWORD", PASSWORD)
    results = [workspace.ok(*RUN, *options), workspace.ok(*RUN, *options, "--dry-run")]
    assert vitis.calls("load")[0]["user"] == "carol"
    logs = [path.read_text() for path in (workspace / "build/logs").rglob("*.log")]
    (compile_call,) = vitis.calls("compile")
    assert logs and "p@ss" not in repr([results, logs, compile_call])

    monkeypatch.setenv("BOARD_PASSWORD", "wrong")
    workspace.run(*RUN, *options).only("BRD001", 2)


def test_no_program_that_ssh_starts_inherits_the_password(project, board, monkeypatch, tmp_path):
    more = f'PubkeyAuthentication no\nUser carol\nPermitLocalCommand yes\nLocalCommand env >"{tmp_path}/seen"'
    monkeypatch.setenv("BOARD_PASSWORD", PASSWORD)
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    project.ok(*RUN, *board.options(board.write_config("local", board.host_key, more)))
    seen = (tmp_path / "seen").read_text()
    assert "SSH_ASKPASS=" in seen and "p@ss" not in seen and "hf_secret" not in seen


def test_a_jump_host_is_not_given_the_boards_password(project, board, monkeypatch):
    def run_through_gate(login):
        gate = board.write_config("gate", board.host_key, login).read_text()
        config = board.write_config("jump", board.host_key, "PubkeyAuthentication no\nProxyJump gate")
        config.write_text(config.read_text() + gate.replace("Host board", "Host gate"))
        return project.run(*RUN, *board.options(config))

    monkeypatch.setenv("BOARD_PASSWORD", PASSWORD)
    logins = board.logins()
    run_through_gate("PubkeyAuthentication no\nUser carol").only("BRD001", 2)
    assert board.logins() == logins
    assert run_through_gate("").status == 0


def test_a_failure_is_not_validated_on_hardware(project, board, vitis):
    validate = ["validate", "scale", "--no-memcheck", "--case", "size_33", *board.options()]
    for script, rule in [({"compile": "no_tiling"}, "VAI003"), ({"run": "zeros"}, "VAL001")]:
        vitis.behave(**script)
        result = project.run(*validate)
        result.only(rule)
        assert (result.json["runner"], result.json["validated_on_hardware"]) == ("board", False)


def test_a_hang_is_stopped_and_cleared_away(project, board, vitis):
    vitis.behave(run="hang")
    result = project.run(*RUN, *board.options(), "--board-timeout", 3)
    result.only("BRD004")
    assert not result.json["validated_on_hardware"]
    wait_until(lambda: all(map(has_ended, vitis.calls("load"))))
    assert board.is_clean()


def test_a_board_lost_midway_leaves_the_rest_to_the_simulator(project, board, vitis):
    vitis.behave(run="cut", good_runs=1)
    result = project.run("release", "--model", "product", "--no-memcheck", *board.options())
    assert (result.status, result.rules("warning")) == (0, ["BRD005"])
    release = project / "build/release/product"
    manifest = json.loads((release / "manifest.json").read_text())
    assert manifest["operators"][0]["verified_by"] == "board"
    assert (manifest["verified_by"], manifest["ran_on_hardware"]) == ("sim", False)
    assert "not validated on hardware" in (release / "report.md").read_text()
    wait_until(lambda: board.is_clean() and has_ended(vitis.calls("load")[-1]))


def test_a_board_that_was_never_there_is_an_error(project, board):
    project.run(*RUN, *board.options(), "--ssh-port", free_port()).only("BRD003", 2)


def test_two_users_take_turns(project, board, vitis):
    vitis.behave(run="slow")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda user: project.ok(*RUN, *board.options(), "--board-user", user), ["ann", "bo"]))
    assert [each["call"] for each in vitis.calls("load", "infer")] == (["load"] + ["infer"] * 10) * 2
    assert {Path(each["folder"]).parts[-4] for each in vitis.calls("load")} == {"opsmith-ann", "opsmith-bo"}


def test_a_board_that_stays_locked_or_has_no_usable_folder_says_so(project, board, vitis):
    (board.home / "lock").mkdir(exist_ok=True)
    lock = os.open(board.home / "lock", os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    locked = project.run(*RUN, *board.options(), "--board-timeout", 2)
    os.close(lock)
    locked.only("BRD007")
    assert board.is_clean() and not vitis.calls("load")
    project.run(*RUN, *board.options(folder=board.config / "below")).only("BRD006", 2)


def test_a_cache_that_remembers_x86sim_is_kept_from_the_board(project, board):
    project.write("old/key/final-vaiml-pass-summary.txt", "")
    project.write("old/key/vaiml_par_0/compile_flags.json", '{"runner_type": "x86sim"}')
    assert (
        "fail on a board"
        in project.run(*RUN, *board.options(), "--vitis-cache", "old").only("VAI010", 2)["what"]
    )


def test_paths_may_hold_spaces_and_quotes(tmp_path, board, vitis):
    odd = 'it\'s a "folder" $HOME; *'
    workspace = Workspace(tmp_path / odd, tmp_path / f"cache {odd}")
    (tmp_path / f"cache {odd}").mkdir()
    workspace.write_model("plain.onnxtxt", PLAIN)
    config = workspace.write("ssh config", board.config.read_text())
    assert workspace.ok(*RUN, *board.options(config, tmp_path / f"disk {odd}")).json["runner"] == "board"
    assert vitis.calls("load")[0]["folder"].startswith(f"{tmp_path}/disk {odd}/opsmith-")


@pytest.mark.usefixtures("nothing_compiled")
def test_a_dry_run_neither_connects_nor_compiles(project, board, vitis):
    logins = board.logins()
    steps = project.ok("validate", "scale", "--no-memcheck", *board.options(), "--dry-run").json["dry_run"]
    assert "custom_ops/mydomain.scale/scale.cpp" in steps[0] and "-l amd-edf" in steps[2]
    assert (board.logins(), vitis.calls("compile")) == (logins, [])


def test_doctor_finds_the_board_and_its_runtime(project, board):
    part = project.ok("doctor", *board.options()).json["parts"][2]
    assert part["present"] and "onnxruntime 0+stand-in" in part["detail"]
