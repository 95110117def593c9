"""Runs the benchmarks named, or all, and prints each figure beside its target. Exits 1 if one is missed."""

import importlib
import math
import sys
from pathlib import Path

from figures import Figure


def line(figure: Figure) -> str:
    target = f"{'>=' if figure.higher_is_better else '<='} {figure.target:g}"
    verdict = "ok" if figure.met else "MISSED"
    if math.isinf(figure.target):
        target = verdict = ""
    return (
        f"  {figure.name:58}{figure.value:8.2f} {figure.unit:3}{target:9}{verdict:8}{figure.detail}".rstrip()
    )


def main() -> int:
    known = sorted(
        path.stem
        for path in Path(__file__).parent.glob("*.py")
        if path.stem not in ("figures", "graphs", "greedy_decoding", "run")
    )
    # The zoo needs gigabytes of downloads.
    names = sys.argv[1:] or [name for name in known if name != "zoo"]
    if unknown := set(names) - set(known):
        print(f"error: no benchmark {', '.join(unknown)}; choose from {', '.join(known)}", file=sys.stderr)
        return 2
    all_met = True
    for name in names:
        print(name, flush=True)
        for figure in importlib.import_module(name).run():
            print(line(figure), flush=True)
            all_met &= figure.met
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
