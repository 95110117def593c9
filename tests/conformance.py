"""`make conformance`: ONNX's backend node tests through generate, simulate and the gate."""

import argparse
import re
import shutil
import sys
import textwrap
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

import onnx
from onnx_node_tests import node_tests, run_node_test
from support import ROOT

FEWEST_TYPES = {"aie": 122, "ascend": 80}
MANUALS = {"aie": ROOT / "docs/operators.md", "ascend": ROOT / "docs/ascend.md"}
OPENING, CLOSING = "<!-- opsmith:conformance -->\n", "<!-- /opsmith:conformance -->"
OUTCOMES = ("passed", "refused", "out of scope", "failed")


def tests_by_type(pattern):
    """Those whose whole operator type, or a part of whose name, matches."""
    groups = defaultdict(list)
    for test in node_tests():
        if re.fullmatch(pattern, test.node.op_type) or re.search(pattern, test.name):
            groups[test.node.op_type].append(test)
    return dict(sorted(groups.items()))


def tally(results, expanded=False):
    return Counter(outcome.name for test, outcome in results if test.is_expanded == expanded)


def counts_as_passed(results):
    single = tally(results)
    return single["passed"] > 0 and single["refused"] == single["failed"] == 0


def summary(counts):
    return ", ".join(f"{counts[name]} {name}" for name in OUTCOMES if counts[name])


def print_type(op_type, results):
    expanded = summary(tally(results, expanded=True))
    print(f"{op_type}: {summary(tally(results))}" + (f"; expanded: {expanded}" if expanded else ""))
    alike = defaultdict(list)
    for test, outcome in results:
        if outcome.reason and outcome.name != "out of scope":
            alike[outcome.name, outcome.reason].append(test.name)
    for (name, reason), tests in alike.items():
        if name != "failed":
            reason = textwrap.shorten(reason.partition("; the generator takes")[0], 300)
        others = f" and {len(tests) - 1} more" if len(tests) > 1 else ""
        print(f"  {name}, {tests[0]}{others}: " + reason.strip().replace("\n", "\n    "))
    sys.stdout.flush()


def manual_table(by_type):
    def row(*cells):
        return "| " + " | ".join(map(str, cells)) + " |\n"

    def count_row(title, expanded):
        counts = sum((tally(results, expanded) for results in by_type.values()), Counter())
        return row(title, *(counts[name] for name in OUTCOMES))

    passed, partly, refused, outside = [], [], [], []
    for op_type, results in by_type.items():
        counts = tally(results)
        if counts_as_passed(results):
            passed.append(f"{op_type} {counts['passed']}")
        elif counts["passed"]:
            partly.append(f"{op_type} {counts['passed']} of {counts['passed'] + counts['refused']}")
        else:
            (refused if counts["refused"] else outside).append(op_type)
    groups = {
        "Pass, with their tests": passed,
        "Partly refused": partly,
        "Refused": refused,
        "No test in scope": outside,
    }
    return (
        row(f"Tests of onnx {onnx.__version__}", "Passed", "Refused", "Out of scope", "Wrong or crashed")
        + "|---|---|---|---|---|\n"
        + count_row("Single node", expanded=False)
        + count_row("Expanded", expanded=True)
        + "\n"
        + row("Operator types", "Count", "Which")
        + "|---|---|---|\n"
        + "".join(row(title, len(types), ", ".join(types)) for title, types in groups.items() if types)
    )


def write_manual(manual, by_type):
    before, rest = manual.read_text().split(OPENING)
    manual.write_text(before + OPENING + manual_table(by_type) + rest[rest.index(CLOSING) :])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="a regex of operator types or test names")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--target", choices=MANUALS, default="aie")
    arguments = parser.parse_args()
    target = arguments.target
    try:
        groups = tests_by_type(arguments.only)
    except re.error as error:
        parser.error(f"{arguments.only!r} is not a regular expression: {error}")
    if not groups:
        parser.error(f"no operator type or test name matches {arguments.only!r}")
    trials = ROOT / "build/conformance" / ("" if target == "aie" else target)

    # A type's tests run in turn, since many have the same kernel, which the first leaves in the cache.
    def run_type(tests):
        for test in tests:
            shutil.rmtree(trials / test.name, ignore_errors=True)
        return [(test, run_node_test(test, ROOT, trials / test.name, target)) for test in tests]

    by_type = {}
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for op_type, results in zip(groups, pool.map(run_type, groups.values()), strict=True):
            by_type[op_type] = results
            print_type(op_type, results)

    passed = sum(map(counts_as_passed, by_type.values()))
    failed = [test.name for results in by_type.values() for test, each in results if each.name == "failed"]
    print(f"\n{passed} of {len(by_type)} operator types pass.")
    if failed:
        sys.exit(f"Wrong or crashed, with their files in {trials.relative_to(ROOT)}/: {', '.join(failed)}")
    if not arguments.only:
        write_manual(MANUALS[target], by_type)
        if passed < FEWEST_TYPES[target]:
            sys.exit(f"At least {FEWEST_TYPES[target]} must.")


if __name__ == "__main__":
    main()
