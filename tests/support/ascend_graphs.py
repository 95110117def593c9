"""An operator that is generated for Ascend from a graph, and validated."""


def passes(workspace, graph, cases, opset=22):
    """Each case is a list with a shape for each input. A dict is a case as cases.yaml has it."""
    workspace.write("spec.onnxtxt", f'<ir_version: 10, opset_import: ["" : {opset}]>\ng {graph}')
    workspace.ok("new-op", "tried", "--spec", "spec.onnxtxt", "--target", "ascend")
    workspace.write_cases("tried", *cases)
    assert len(workspace.ok("validate", "tried").json["cases"]) >= 3 * len(cases)
