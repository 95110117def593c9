"""Generates the operator `tried` from a spec, and tries it on shapes that a test chooses."""

import re


def generate(workspace, graph, cases, opset=21):
    """Each case is a list with a shape for each input, or for all. A dict is a case as cases.yaml has it."""
    imports = f'"" : {opset}' + ', "com.microsoft" : 1' * ("com.microsoft." in graph)
    workspace.write("spec.onnxtxt", f"<ir_version: 10, opset_import: [{imports}]>\ng {graph}")
    created = workspace.run("new-op", "tried", "--spec", "spec.onnxtxt")
    assert created.status == 0, created.json["diagnostics"]
    # A grid that is an input always gets this warning.
    assert set(created.rules("warning")) <= {"GEN004"}
    workspace.write_cases("tried", *cases)


def passes(workspace, graph, cases, *options, opset=21):
    """The gate passes every case, with no warning. Unless told otherwise, small ones get the memory check."""
    generate(workspace, graph, cases, opset)
    result = workspace.ok("validate", "tried", *options)
    assert len(result.json["cases"]) >= len(cases)


def passes_with_chained_descriptors(workspace, graph, cases):
    """The same for a product, whose transfers may need several buffer descriptors."""
    generate(workspace, graph, cases)
    result = workspace.run("validate", "tried")
    assert result.status == 0, result.json["diagnostics"]
    assert set(result.rules("warning")) <= {"AIE022"}
    assert len(result.json["cases"]) >= len(cases)


def profiles(workspace, graph, cases):
    """What `profile` says of each case, by the shape of its first input."""
    generate(workspace, graph, cases)
    result = workspace.ok("profile", "tried")
    return {tuple(case["input_shapes"][0]): case for case in result.json["cases"]}


def steps_of(workspace):
    """The classes of the tiler's steps that have a kernel."""
    return re.findall(
        r'^    (\w+)\(\s*"tried', (workspace / "ops/tried/tried_tiling.py").read_text(), re.MULTILINE
    )
