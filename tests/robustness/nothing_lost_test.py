"""A kill, a full disk, a damaged cache or a second command loses nothing, and the next run succeeds."""

import contextlib
import functools
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import tarfile
import time

import mishaps
import pytest
import yaml
from mishaps import Scenario, kept_files, live_processes, restore
from support import OPSMITH, ROOT, wait_until

# Kills per command at random moments. A longer campaign: OPSMITH_KILLS=200 pytest -k random_moments
KILLS = int(os.environ.get("OPSMITH_KILLS", "1"))

NEW_OP = "new-op second --model small --nodes second"
TUNE = "tune first"
RELEASE = "release --model small --archive --cosine 0.99 --no-memcheck"

MODEL = """small (float[16384] x) => (float[16384] y) {
  [first] a = Neg (x)
  [second] b = Abs (a)
  [third] y = Relu (b)
}"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return mishaps.build_library(tmp_path_factory.mktemp("mishaps"))


@pytest.fixture(scope="module")
def released(cold_workspace):
    """A model with one operator and a release. Tests damage its cache."""
    workspace = cold_workspace()
    workspace.write_model("models/small/model.onnxtxt", MODEL)
    workspace.write("models/small/release.yaml", "# Mine.\nmodel: model.onnxtxt\noperators: []\n")
    workspace.ok("new-op", "first", "--model", "small", "--nodes", "first")
    workspace.write("ops/first/test/cases.yaml", "cases: [{name: model, shapes: [[16384]]}]\n")
    workspace.edit(
        "ops/first/first_tiling.py",
        "= POINTWISE_KNOBS",
        '= {"write_channels": [1, 2], "read_channels": [1, 2], "tile": [512]}',
    )
    workspace.ok("release", "--model", "small", "--archive", "--no-memcheck")
    return workspace, kept_files(workspace.root)


@pytest.fixture
def project(released):
    workspace, files = released
    restore(workspace.root, files)
    return workspace


@pytest.fixture(scope="module")
def scenario_of(released, library):
    workspace, files = released
    return functools.cache(lambda command: Scenario(workspace, files, library, command))


def at_once(workspace, *commands):
    """The rules of each command's diagnostics."""
    running = [mishaps.start(workspace, f"{command} --json") for command in commands]
    results = [json.loads(process.communicate(timeout=300)[0]) for process in running]
    return [[each["rule"] for each in result["diagnostics"]] for result in results]


def listed(workspace):
    release = yaml.safe_load((workspace / "models/small/release.yaml").read_text())
    return sorted(entry["name"] for entry in release["operators"])


def assert_names_the_disk(status, messages, cause="No space left on device"):
    assert status == 2 and "error[IO002]" in messages and cause in messages, messages
    assert messages.count("error[") == 1, messages


@pytest.mark.parametrize("command", [NEW_OP, TUNE, RELEASE])
def test_a_kill_at_random_moments(scenario_of, command):
    scenario = scenario_of(command)
    seconds, moments = scenario.seconds, random.Random(command)
    for _ in range(KILLS):
        process = scenario.start()
        time.sleep(moments.uniform(0, seconds))
        process.kill()
        process.communicate()
        scenario.assert_recovers()


@pytest.mark.parametrize(
    ("command", "below", "steps_from_the_end"),
    [
        (NEW_OP, "/ops/", [0, 10]),
        (NEW_OP, "/models/", [0, 1]),
        (TUNE, "/ops/first/", [0]),
        (RELEASE, "/release/small", [0]),
        (RELEASE, "/release/", [5, 50]),
    ],
)
def test_a_kill_in_the_middle_of_writing(scenario_of, command, below, steps_from_the_end):
    scenario = scenario_of(command)
    changes = scenario.count_changes(below=below)
    for steps in steps_from_the_end:
        assert scenario.kill_at(changes - steps, below)[0] == -signal.SIGKILL
        scenario.assert_recovers()


def test_a_release_is_replaced_where_folders_cannot_be_exchanged(scenario_of, project, library):
    scenario = scenario_of(RELEASE)

    def release(killed_at):
        restore(project.root, scenario.before)
        return mishaps.run_into(project, library, RELEASE, "nfs", killed_at, "opsmith", "/release/small")

    status, messages, changes = release(killed_at=10**9)
    is_done = kept_files(project.root) == scenario.after
    assert status == 0 and is_done, messages

    # The last change moves the new folder into place.
    assert release(killed_at=changes)[0] == -signal.SIGKILL
    (previous,) = (project / "build/release").glob("small.previous*")
    assert (previous / "manifest.json").read_bytes() == scenario.before["build/release/small/manifest.json"]
    project.ok("verify", previous, "--no-memcheck")


def test_a_new_target_that_was_half_generated_is_completed(scenario_of):
    scenario = scenario_of("generate first --target ascend")
    for change in range(1, scenario.count_changes("/ops/first/") + 1, 4):
        assert scenario.kill_at(change, "/ops/first/")[0] == -signal.SIGKILL
        scenario.assert_next_run_completes()


@pytest.mark.parametrize(
    ("command", "program", "below"),
    [
        (NEW_OP, "opsmith", "/ops/"),
        (NEW_OP, "opsmith", "/models/"),
        (TUNE, "opsmith", "/ops/first/"),
        (TUNE, "python", ".plan"),
        (TUNE, "opsmith-worker", "counts.bin"),
        (RELEASE, "opsmith", "/release/"),
        (RELEASE, "opsmith-worker", ""),
    ],
)
def test_a_full_disk_is_named_and_changes_nothing(project, library, command, program, below):
    before = kept_files(project.root)
    status, messages, _ = mishaps.run_into(project, library, command, "full", 1, program, below)
    assert_names_the_disk(status, messages)
    is_unchanged = kept_files(project.root) == before
    assert is_unchanged


def test_the_ascend_host_model_names_a_full_disk(project, library):
    project.ok("generate", "first", "--target", "ascend")
    command = "validate first --target ascend"
    status, messages, _ = mishaps.run_into(project, library, command, "full", 1, "opsmith-ascend", "")
    assert_names_the_disk(status, messages)


def compile_with_small_files(root):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    command = [OPSMITH, "compile", "first"]
    return subprocess.run(command, cwd=root, capture_output=True, text=True, preexec_fn=limit_files)


def test_a_compiler_without_room_shows_the_cause(project):
    ballast = 'extern "C" const char ballast[1 << 20] = {1};\n'
    project.edit("ops/first/first.cpp", "namespace custom_ops {", ballast + "namespace custom_ops {")
    done = compile_with_small_files(project.root)
    assert done.returncode == 1 and "File too large" in done.stderr, done.stderr
    assert project.run("compile", "first").status == 0


def test_no_room_for_the_precompiled_headers_is_no_fault_of_the_kernel(project, tmp_path):
    shutil.copytree(project / "ops", tmp_path / "ops")
    done = compile_with_small_files(tmp_path)
    assert_names_the_disk(done.returncode, done.stderr, "File too large")


def test_a_kernel_that_speaks_of_a_full_disk_is_at_fault_itself(project):
    project.edit(
        "ops/first/first.cpp", "namespace custom_ops {", "#error File too large\nnamespace custom_ops {"
    )
    assert "File too large" in project.run("compile", "first").only("KER001")["what"]


def test_offload_on_a_full_disk_does_not_release_fewer_operators(project, library):
    before = kept_files(project.root)
    command = "offload --model small --ops second --no-memcheck"
    status, messages, _ = mishaps.run_into(project, library, command, "full", 1, "opsmith", "/ops/.opsmith")
    assert_names_the_disk(status, messages)
    is_unchanged = kept_files(project.root) == before
    assert is_unchanged


@pytest.mark.parametrize("words", [["--version"], ["status", "first", "--json"]])
def test_output_that_cannot_be_written_is_a_failure(project, words):
    with open("/dev/full", "w") as full:
        done = subprocess.run([OPSMITH, *words], cwd=project.root, stdout=full, stderr=subprocess.PIPE)
    assert_names_the_disk(done.returncode, done.stderr.decode())


def test_damage_to_cache_entries_and_reports_changes_no_result(project):
    validate = ("validate", "first", "--no-memcheck")
    cases = project.ok(*validate).json["cases"]
    before = kept_files(project.root)
    stored = list((project / "build/ops").rglob("*"))
    for kind in ("activations", "kernels", "objects", "plans", "validations"):
        files = list((project / "build/cache" / kind).glob("*/files/**/*"))
        assert files
        stored += files
    for path in filter(os.path.isfile, stored):
        with path.open("r+b") as file:
            file.write(b"\xff\x00\xfe")

    assert "damaged" in str(project.ok("status", "first").json)
    assert project.ok(*validate).json["cases"] == cases
    assert "damaged" not in str(project.ok("status", "first").json)
    project.ok("release", "--model", "small", "--archive", "--no-memcheck")
    is_unchanged = kept_files(project.root) == before
    assert is_unchanged


def test_new_operators_at_once_are_all_listed_and_a_name_goes_to_one(project):
    results = at_once(project, NEW_OP, NEW_OP, "new-op third --model small --nodes third")
    assert sorted(results[:2]) == [[], ["PRJ004"]] and results[2] == []
    assert listed(project) == ["first", "second", "third"]
    assert sorted(at_once(project, "new-op twin", "new-op twin")) == [[], ["PRJ004"]]


def test_tunes_at_once_keep_each_other_s_results(project):
    cases = "cases: [{name: short, shapes: [[16384]]}, {name: long, shapes: [[32768]]}]\n"
    project.write("ops/first/test/cases.yaml", cases)
    assert at_once(project, f"{TUNE} --case short", f"{TUNE} --case long") == [[], []]
    tuning = (project / "ops/first/tuning.yaml").read_text()
    assert "16384" in tuning and "32768" in tuning


def test_releases_at_once_beside_a_validation_leave_one_release_and_its_tarball(project):
    for kind in ("plans", "validations"):
        shutil.rmtree(project / "build/cache" / kind)
    commands = (RELEASE, RELEASE.replace("0.99", "0.98"), "validate first --no-memcheck")
    assert at_once(project, *commands) == [[], [], []]
    project.ok("verify", "build/release/small", "--no-memcheck")
    with tarfile.open(project / "build/release/small.tar.gz") as tarball:
        shipped = tarball.extractfile("small/manifest.json").read()
    assert shipped == (project / "build/release/small/manifest.json").read_bytes()


def hang_in_the_compiler(project):
    os.mkfifo(project / "never.h")
    project.edit(
        "ops/first/first.cpp",
        "namespace custom_ops {",
        f"#include <{project / 'never.h'}>\nnamespace custom_ops {{",
    )
    return "cc1plus"


def hang_in_the_tiler(project):
    waiting = "import subprocess\nsubprocess.run(['sh', '-c', 'trap \"\" INT TERM; sleep 600'])\nKNOBS ="
    project.edit("ops/first/first_tiling.py", "KNOBS =", waiting)
    return "sleep"


def hang_in_the_kernel(project):
    project.edit(
        "ops/first/first.cpp",
        "  oplib::pointwise<",
        "  for (volatile bool on = true; on;) {}\n  oplib::pointwise<",
    )
    return "opsmith-worker"


@pytest.mark.parametrize("hang", [hang_in_the_compiler, hang_in_the_tiler, hang_in_the_kernel])
def test_no_process_outlives_ctrl_c_or_a_kill(project, hang):
    name = hang(project)
    command = [OPSMITH, "validate", "first", "--no-memcheck", "--time-limit", "600"]
    rules = ["-f", ROOT / "common/verbs.mk", "-o", "build", f"OPSMITH={OPSMITH}", "WORKSPACE=."]
    through_make = ["make", *rules, "validate", "OP=first", "MEMCHECK=0", "ARGS=--time-limit 600"]
    for words, send, number in (
        (command, os.killpg, signal.SIGINT),
        (command, os.kill, signal.SIGTERM),
        (command, os.kill, signal.SIGKILL),
        (through_make, os.kill, signal.SIGTERM),
    ):
        process = subprocess.Popen(
            words,
            cwd=project.root,
            start_new_session=True,
            # A shell's background job would pass on that it ignores Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        session = process.pid
        try:
            wait_until(lambda: name in live_processes(session), seconds=120)  # noqa: B023
            send(session, number)
            assert process.wait(timeout=60) == -number
            wait_until(lambda: not live_processes(session), seconds=30)  # noqa: B023
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(session, signal.SIGKILL)


def test_a_missing_folder_for_temporary_files_is_named(project, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(project / "gone"))
    assert project.run("validate", "first", "--force").only("IO001", status=2)["where"] == "TMPDIR"
