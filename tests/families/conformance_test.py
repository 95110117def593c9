"""A node test of each type that `make conformance` passes, and proof that its trials can fail."""

import numpy as np
import onnx.parser
import pytest
from conformance import counts_as_passed
from onnx_node_tests import NodeTest, node_tests, run_node_test, spec_of
from support import HEADER
from sweep import tabled_types
from trials import Outcome, run_trial, save_tensors, stage_trial

# Those of a type's tests that show more than its first does.
CHOSEN = {
    "Add": "test_add_bcast",
    "ArgMax": "test_argmax_keepdims_random_select_last_index",
    "AveragePool": "test_averagepool_2d_pads_count_include_pad",
    "GridSample": "test_gridsample_bicubic",
    "Mod": "test_mod_mixed_sign_int64",
    "QuantizeLinear": "test_quantizelinear_axis",
    "Slice": "test_slice_neg_steps",
    "Softmax": "test_softmax_axis_1",
}


@pytest.fixture(scope="module")
def tests():
    return {test.name: test for test in node_tests()}


@pytest.mark.parametrize("op_type", sorted(tabled_types("aie")))
def test_a_node_test_of_every_type_passes(workspace, tests, op_type):
    own = (test for test in tests.values() if test.node.op_type == op_type and not test.is_expanded)
    test = tests[CHOSEN[op_type]] if op_type in CHOSEN else next(filter(spec_of, own))
    outcome = run_node_test(test, workspace.root, workspace / test.name)
    assert outcome.name == "passed", outcome.reason


@pytest.mark.parametrize(
    ("name", "outcome", "reason"),
    [
        ("test_det_2d", "refused", "GEN001"),
        ("test_max_float64", "out of scope", "double"),
        ("test_reduce_sum_empty_set", "out of scope", "empty"),
    ],
)
def test_what_does_not_run_says_why(workspace, tests, name, outcome, reason):
    result = run_node_test(tests[name], workspace.root, workspace / name)
    assert result.name == outcome
    assert reason in result.reason


def test_a_trial_distrusts_an_oracle_that_disagrees_and_fails_against_another_golden(workspace):
    model = onnx.parser.parse_model(HEADER + "g (float[8] x) => (float[8] y) { y = Sigmoid (x) }")
    x = np.arange(8, dtype=np.float32)
    folder = workspace / "trial"
    stage_trial(folder, model, {"x": x})
    save_tensors(folder / "expected.npz", {"y": x})
    assert run_trial(workspace.root, folder).name == "no golden"
    save_tensors(folder / "golden.npz", {"y": x})
    outcome = run_trial(workspace.root, folder)
    assert outcome.name == "failed"
    assert "MARE" in outcome.reason


def test_a_type_counts_only_by_its_single_node_tests():
    def results(**outcomes):
        return [(NodeTest(name, None), Outcome(outcome)) for name, outcome in outcomes.items()]

    assert counts_as_passed(results(a="passed", b="out of scope", a_expanded="refused"))
    assert not counts_as_passed(results(a="passed", b="refused"))
    assert not counts_as_passed(results(a="out of scope", a_expanded="passed"))
