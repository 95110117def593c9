"""`make conformance`: ONNX's backend node tests through generate, simulate and the gate; then the sweep."""

import argparse
import re
import shutil
import sys
import textwrap
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

import onnx
from onnx_node_tests import AS_ONNX_RUNTIME, node_tests, run_node_test
from support import ROOT, Workspace
from sweep import MANUALS, chosen_specs, specs_by_type, sweep_type

FEWEST_TYPES = {"aie": 150, "ascend": 95}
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
    tests = [
        test.name for results in by_type.values() for test, each in results if each.reason == AS_ONNX_RUNTIME
    ]
    groups = {
        "Pass, with their tests": passed,
        "Of those tests, judged by ONNX Runtime's result, which is not the expected output": tests,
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


def run_node_tests(only, target, jobs):
    """Returns what went wrong."""
    groups = tests_by_type(only)
    trials = ROOT / "build/conformance" / ("" if target == "aie" else target)

    # A type's tests run in turn, since many have the same kernel, which the first leaves in the cache.
    def run_type(tests):
        for test in tests:
            shutil.rmtree(trials / test.name, ignore_errors=True)
        return [(test, run_node_test(test, ROOT, trials / test.name, target)) for test in tests]

    by_type = {}
    with ThreadPoolExecutor(jobs) as pool:
        for op_type, results in zip(groups, pool.map(run_type, groups.values()), strict=True):
            by_type[op_type] = results
            print_type(op_type, results)

    passed = sum(map(counts_as_passed, by_type.values()))
    failed = [test.name for results in by_type.values() for test, each in results if each.name == "failed"]
    print(f"\n{passed} of {len(by_type)} operator types pass their node tests.\n")
    if failed:
        return [f"Wrong or crashed, with their files in {trials.relative_to(ROOT)}/: {', '.join(failed)}"]
    if only:
        return []
    write_manual(MANUALS[target], by_type)
    return [f"At least {FEWEST_TYPES[target]} types must pass."] if passed < FEWEST_TYPES[target] else []


def run_sweep(only, target, jobs, seed):
    """Returns what went wrong."""
    groups = {op_type: names for op_type in specs_by_type() if (names := chosen_specs(op_type, seed, only))}
    folder = ROOT / "build/conformance/sweep" / target
    cache = ROOT / "build/cache"
    cache.mkdir(exist_ok=True)

    def run_type(op_type):
        shutil.rmtree(folder / op_type, ignore_errors=True)
        return sweep_type(Workspace(folder / op_type, cache, timeout=1800), op_type, target, groups[op_type])

    by_outcome = defaultdict(list)
    with ThreadPoolExecutor(jobs) as pool:
        for op_type, outcome in zip(groups, pool.map(run_type, groups), strict=True):
            by_outcome[outcome.name].append(op_type)
            if outcome.name != "refused" or only:
                print(f"{op_type}: {outcome.name}, " + outcome.reason.replace("\n", "\n    "), flush=True)

    passed, failed, refused = (by_outcome[name] for name in ("passed", "failed", "refused"))
    print(f"\nWith seed {seed}, {len(passed)} of {len(passed + failed)} operator types pass their own cases.")
    if refused:
        print(f"Not generated: {', '.join(refused)}")
    where = f"with their workspaces in {folder.relative_to(ROOT)}/"
    return [f"These fail their own cases, {where}: {', '.join(failed)}"] if failed else []


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="a regex of operator types or test names")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--target", choices=MANUALS, default="aie")
    parser.add_argument("--part", choices=["nodes", "sweep"], help="only the node tests, or only the sweep")
    parser.add_argument("--seed", type=int, default=0, help="picks each type's spec for the sweep")
    arguments = parser.parse_args()
    only, target, jobs = arguments.only, arguments.target, arguments.jobs
    try:
        if not tests_by_type(only) and not any(chosen_specs(each, 0, only) for each in specs_by_type()):
            parser.error(f"no operator type or test name matches {only!r}")
    except re.error as error:
        parser.error(f"{only!r} is not a regular expression: {error}")

    faults = []
    if arguments.part != "sweep":
        faults += run_node_tests(only, target, jobs)
    if arguments.part != "nodes":
        faults += run_sweep(only, target, jobs, arguments.seed)
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
