"""The board's side of a job, without ssh."""

import os
import signal
import subprocess
import time

from support import ROOT, is_running, wait_until


def start_job(folder):
    """The script's process, and that of its job, which sleeps."""
    (folder / "new").mkdir(parents=True)
    (folder / "new/hash").write_text("")
    (folder / "files").write_text("hash\0name\0")
    subprocess.run(["tar", "-cf", "in.tar", "new", "files"], cwd=folder, check=True)
    pid = folder / "pid"
    pid.touch()
    with open(folder / "in.tar") as archive:
        script = subprocess.Popen(
            ["bash", ROOT / "scripts/board_job.sh", "run", folder, "30", 'echo $$ >"$PID"; exec sleep 30'],
            stdin=archive,
            env={**os.environ, "USER": "ann", "OPSMITH_BOARD_LOCK": folder / "lock", "PID": pid},
        )
    wait_until(pid.read_text)
    return script, int(pid.read_text())


def test_a_broken_pipe_does_not_cut_the_clean_up_short(tmp_path):
    for attempt in range(5):
        folder = tmp_path / str(attempt)
        script, job = start_job(folder)
        script.terminate()
        deadline = time.monotonic() + 10
        while script.poll() is None and time.monotonic() < deadline:
            script.send_signal(signal.SIGPIPE)
        assert (script.poll(), list(folder.glob("opsmith-ann/jobs/*"))) == (1, [])
        wait_until(lambda job=job: not is_running(job), seconds=10)
