"""Commands that are cut short, and what must hold after them."""

import os
import shutil
import subprocess
import time
from pathlib import Path

from support import OPSMITH, ROOT

TEMPORARY = ".opsmith-tmp-"
KEPT = ("ops", "models", "build/release")


def build_library(folder):
    source = ROOT / "tests/support/stand_in/mishaps.cpp"
    compiler = ROOT / "build/env/bin/g++"
    subprocess.run([compiler, "-shared", "-fPIC", source, "-ldl", "-o", folder / "mishaps.so"], check=True)
    return folder / "mishaps.so"


def kept_files(root):
    """The contents of the user's files and of the releases."""
    paths = [path for folder in KEPT for path in (root / folder).rglob("*") if path.is_file()]
    return {str(path.relative_to(root)): path.read_bytes() for path in paths if TEMPORARY not in str(path)}


def restore(root, files):
    for folder in KEPT:
        shutil.rmtree(root / folder, ignore_errors=True)
    for name, contents in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(contents)


def by_unit(files):
    """Groups the files by what must change in one step: an operator's folder, a model's, or a release."""
    units = {}
    for name, contents in files.items():
        parts = Path(name).parts
        units.setdefault(parts[: 3 if parts[0] == "build" else 2], {})[name] = contents
    return units


def start(workspace, command, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([OPSMITH, *command.split()], cwd=workspace.root, text=True, **pipes, **options)


def run_into(workspace, library, command, mishap, at, program, below):
    """Returns the status, the messages and how many changes were counted. See stand_in/mishaps.cpp."""
    tally = workspace.write("tally", "")
    variables = {"MISHAP": mishap, "MISHAP_AT": str(at), "MISHAP_PROGRAM": program}
    variables |= {"MISHAP_BELOW": below, "MISHAP_TALLY": tally, "LD_PRELOAD": library}
    variables["OPSMITH_PASS_ENV"] = "LD_PRELOAD,MISHAP*"
    process = start(workspace, command, env=os.environ | variables)
    messages = process.communicate(timeout=300)[1]
    return process.returncode, messages, tally.stat().st_size


class Scenario:
    """A command, with the files as they are before it and after a run that nothing disturbs."""

    def __init__(self, workspace, before, library, command):
        self.workspace, self.library, self.command = workspace, library, command
        self.root, self.words = workspace.root, command.split()
        self.before = before
        # The first run fills the cache, so the second takes as long as the later ones.
        for _ in range(2):
            process, began = self.start(), time.monotonic()
            messages = process.communicate(timeout=300)[1]
            self.seconds = time.monotonic() - began
            assert process.returncode == 0, messages
        self.after = kept_files(self.root)
        assert self.after != self.before

    def start(self):
        restore(self.root, self.before)
        return start(self.workspace, self.command)

    def kill_at(self, change, below):
        restore(self.root, self.before)
        return run_into(self.workspace, self.library, self.command, "kill", change, "opsmith", below)

    def count_changes(self, below):
        status, messages, changes = self.kill_at(10**9, below)
        assert status == 0 and changes > 0, messages
        return changes

    def assert_whole(self):
        now, before, after = (by_unit(each) for each in (kept_files(self.root), self.before, self.after))
        for unit in now.keys() | before.keys():
            is_whole = now.get(unit) in (before.get(unit), after.get(unit))
            assert is_whole, unit

    def assert_recovers(self):
        self.assert_whole()
        self.assert_next_run_completes()
        assert not [path for folder in KEPT for path in (self.root / folder).rglob(f"{TEMPORARY}*")]

    def assert_next_run_completes(self):
        # Like any other new-op of a name that is taken, it is refused if the first one got to its end.
        if self.words[0] == "new-op" and kept_files(self.root) == self.after:
            self.workspace.run(*self.words).only("PRJ004", status=2)
        else:
            self.workspace.ok(*self.words)
        is_done = kept_files(self.root) == self.after
        assert is_done


def live_processes(session):
    """The names of a session's processes."""
    names = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            name, rest = stat.read_text(errors="replace").split("(", 1)[1].rsplit(")", 1)
        except (OSError, IndexError):
            continue
        state, _parent, _group, its_session, *_ = rest.split()
        if int(its_session) == session and state != "Z":
            names.append(name)
    return names
