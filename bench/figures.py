"""What the benchmarks share: a measured figure, timing, a scratch workspace, and the manual's tables."""

import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OPSMITH = ROOT / "build/bin/opsmith"
PAGE = ROOT / "docs/internals/benchmarks.md"


@dataclass
class Figure:
    name: str
    value: float
    unit: str
    target: float
    # The measurements behind a ratio.
    detail: str = ""
    higher_is_better: bool = False

    @property
    def met(self) -> bool:
        return self.value >= self.target if self.higher_is_better else self.value <= self.target


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def opsmith(workspace: Path, *words: str | Path) -> str:
    """Runs a command that must pass, and returns its standard output."""
    done = subprocess.run([OPSMITH, *words], cwd=workspace, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"opsmith {words} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


@contextmanager
def scratch_workspace() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=ROOT / "build", prefix="bench-") as folder:
        yield Path(folder)


def write_table(name: str, header: list[str], rows: list[list[str]]) -> None:
    """Replaces the table between the marks of that name in the manual."""
    lines = [f"| {' | '.join(cells)} |" for cells in [header, *rows]]
    lines.insert(1, "|---" * len(header) + "|")
    between = rf"(?s)(?<=<!-- opsmith:{name} -->\n).*(?=<!-- /opsmith:{name} -->)"
    PAGE.write_text(re.sub(between, "\n".join(lines) + "\n", PAGE.read_text()))
