"""The default cases and the gate catch kernels that are broken on purpose."""

import re
import shutil

import pytest
from mutants import AIE, ASCEND, HARMLESS, KERNEL, SPECS
from support import ROOT

SHARE = ROOT / "build/share/opsmith"


def add_operator(workspace, target, mutant):
    """With its default cases. checkout_test.py shows that those of ops/ pass them."""
    if mutant.op not in SPECS:
        workspace.copy_in(f"ops/{mutant.op}")
        return
    imports = '"" : 21, "com.microsoft" : 1'
    workspace.write("spec.onnxtxt", f"<ir_version: 10, opset_import: [{imports}]>\ng {SPECS[mutant.op]}")
    created = workspace.run("new-op", mutant.op, "--spec", "spec.onnxtxt", "--target", target)
    # A grid that is an input always gets this warning.
    assert (created.status, set(created.rules("warning")) - {"GEN004"}) == (0, set())
    intact = validate(workspace, target, mutant)
    assert intact.status == 0, intact.json["diagnostics"]


def editable_aie_source(folder, mutant):
    """A kernel's own copy of the library prevails, if its headers name each other as neighbours."""
    (folder / "oplib").mkdir()
    for header in (SHARE / "oplib/oplib").glob("*.h"):
        (folder / "oplib" / header.name).write_text(header.read_text().replace('"oplib/', '"'))
    is_kernel = mutant.file == KERNEL
    source = folder / (f"{mutant.op}.cpp" if is_kernel else f"oplib/{mutant.file}")
    called = sorted(set(re.findall(r"oplib::(\w+)\(", " ".join(mutant.edits.values()))))
    headers = [f"{name}.h" for name in called if (folder / f"oplib/{name}.h").exists()]
    includes = "".join(f'#include "{"oplib/" if is_kernel else ""}{name}"\n' for name in headers)
    source.write_text(includes + source.read_text())
    return source


def editable_ascend_source(folder, mutant):
    kernels = folder / "ascend/op_kernel"
    if mutant.file == KERNEL:
        return kernels / f"{mutant.op}_custom_kernel.h"
    return shutil.copyfile(SHARE / "ascend_oplib" / mutant.file, kernels / mutant.file)


def validate(workspace, target, mutant):
    cases = ["--case", mutant.case] if mutant.case else []
    return workspace.run("validate", mutant.op, "--target", target, "--no-memcheck", *cases)


def validate_mutated(workspace, target, mutant):
    add_operator(workspace, target, mutant)
    editable = editable_aie_source if target == "aie" else editable_ascend_source
    source = editable(workspace / f"ops/{mutant.op}", mutant)
    text = source.read_text()
    for old, new in mutant.edits.items():
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    source.write_text(text)
    return validate(workspace, target, mutant)


def each_of(target, mutants):
    return [pytest.param(target, each, id=f"{target}: {each.op} {each.mistake}") for each in mutants]


@pytest.mark.parametrize(("target", "mutant"), each_of("aie", AIE) + each_of("ascend", ASCEND))
def test_the_gate_fails_a_kernel_with_a_mistake(workspace, target, mutant):
    result = validate_mutated(workspace, target, mutant)
    assert (result.status, set(result.rules())) == (1, {"VAL001"}), result.json["diagnostics"]


@pytest.mark.parametrize(("target", "mutant"), each_of("aie", HARMLESS))
def test_a_change_within_the_tolerance_passes(workspace, target, mutant):
    result = validate_mutated(workspace, target, mutant)
    assert result.status == 0, result.json["diagnostics"]
