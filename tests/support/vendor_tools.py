"""The stand-in for AMD's packages, and a real sshd on loopback that plays the board."""

import json
import os
import shlex
import socket
import subprocess

import yaml
from support import OPSMITH, ROOT, wait_until

PACKAGES = ROOT / "tests/support/stand_in"
TOOLS = ROOT / "build/env/bin"
OPENSSH = ROOT / "build/test-env/bin"
PASSWORD = "p@ss 'word\" $1"
PLAIN = "plain (float[4,8] x) => (float[4,8] y) { y = Relu(x) }"
PRODUCT = """product (float[4,8] a, float[4,8] b) => (float[4,8] y) {
  [scale] p = Mul(a, b)
  y = Relu(p)
}"""


class StandIn:
    """Vitis AI as an activate script. Its `calls` are those since it was last told how to behave."""

    def __init__(self, home, cache):
        self.home = home
        (home / "build").mkdir(parents=True)
        (home / "build/cache").symlink_to(cache)
        self.variables = {
            "PATH": f"{TOOLS}:/usr/bin:/bin",
            "PYTHONPATH": str(PACKAGES),
            "PYTHONDONTWRITEBYTECODE": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "STAND_IN": str(home),
        }
        self.activate = home / "activate"
        self.activate.write_text("".join(f"export {k}={shlex.quote(v)}\n" for k, v in self.variables.items()))
        self.behave()

    def behave(self, **script):
        (self.home / "script.json").write_text(json.dumps({"opsmith": str(OPSMITH), **script}))
        (self.home / "calls").write_text("")

    def calls(self, *kinds):
        calls = [json.loads(line) for line in (self.home / "calls").read_text().splitlines()]
        return [each for each in calls if each["call"] in kinds]


def keep_cases(workspace, op, *names):
    path = workspace / f"ops/{op}/test/cases.yaml"
    file = yaml.safe_load(path.read_text())
    path.write_text(
        yaml.safe_dump({**file, "cases": [each for each in file["cases"] if each["name"] in names]})
    )


def add_product_model(workspace):
    """models/product, whose Mul becomes the operator `scale`, with three cases."""
    workspace.write_model("product.onnxtxt", PRODUCT)
    workspace.ok("new-op", "scale", "--model", "product.onnxtxt", "--nodes", "scale")
    keep_cases(workspace, "scale", "model", "size_33", "size_4099")


def make_key(path):
    subprocess.run([OPENSSH / "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


class Board:
    """Known to its own ssh config as "board"."""

    def __init__(self, home, stand_in):
        self.home = home
        self.folder = home / "disk"
        self.port = free_port()
        self.host_key = make_key(home / "host_key")
        make_key(home / "key")
        self.config = self.write_config("ssh_config", self.host_key)
        variables = {**stand_in.variables, "STAND_IN_BOARD": "1", "OPSMITH_BOARD_LOCK": home / "lock"}
        (home / "sshd_config").write_text(f"""
            ListenAddress 127.0.0.1:{self.port}
            HostKey "{home}/host_key"
            AuthorizedKeysFile "{home}/key.pub"
            PidFile none
            StrictModes no
            PerSourcePenalties no
            SetEnv {" ".join(f'"{name}={value}"' for name, value in variables.items())}
        """)
        library = home / "accounts.so"
        subprocess.run(
            [TOOLS / "g++", "-shared", "-fPIC", PACKAGES / "accounts.cpp", "-o", library], check=True
        )
        hashed = subprocess.check_output(
            [OPENSSH / "openssl", "passwd", "-6", "-stdin"], input=PASSWORD, text=True
        )
        log = home / "sshd.log"
        log.touch()
        self.server = subprocess.Popen(
            [OPENSSH / "sshd", "-D", "-f", home / "sshd_config", "-E", log],
            env={"LD_PRELOAD": str(library), "ACCOUNT_HOME": str(home), "ACCOUNT_HASH": hashed.strip()},
        )
        wait_until(lambda: "listening" in log.read_text() or self.server.poll() is not None)
        assert self.server.poll() is None, log.read_text()

    def write_config(self, name, host_key, more=""):
        (self.home / f"{name}.hosts").write_text(f"board {host_key}" if host_key else "")
        (self.home / name).write_text(f"""
            Host board
              HostName 127.0.0.1
              Port {self.port}
              HostKeyAlias board
              UserKnownHostsFile "{self.home}/{name}.hosts"
              GlobalKnownHostsFile none
              IdentityAgent none
              # The default exchange is slow, and the tests log in very often.
              KexAlgorithms curve25519-sha256
              {more or f'IdentityFile "{self.home}/key"'}
        """)
        return self.home / name

    def options(self, config=None, folder=None):
        where = ["--ssh-config", config or self.config, "--board-dir", folder or self.folder]
        return ["--runner", "board", "--boardhost", "board", *where]

    def logins(self):
        return (self.home / "sshd.log").read_text().count("Accepted ")

    def is_clean(self):
        return not list(self.folder.glob("*/jobs/*"))

    def stop(self):
        self.server.terminate()
        self.server.wait()


def forget_user_settings(monkeypatch):
    """No test may reach the developer's own board or tools."""
    for name in list(os.environ):
        if name.startswith(("BOARD", "OPSMITH_VITIS", "SSH_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{OPENSSH}")
