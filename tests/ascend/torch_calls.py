"""What PyTorch's users do with the operators of ascend_torch_test.py, which runs this in build/torch-env."""

import ascend_kernel  # noqa: F401
import pytest
import torch
from torch._dynamo.testing import CompileCounterWithBackend
from torch.nn.functional import rms_norm
from torch.utils._pytree import tree_map

ops = torch.ops.npu


def values(*shape):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(sum(shape)))


def assert_same(actual, expected):
    torch.testing.assert_close(*tree_map(torch.Tensor.cpu, (actual, expected)))


@pytest.mark.parametrize("k, dim", [(1, -1), (70, 2), (3, 0), (6, -2), (0, -1)])
def test_k_and_dim_take_effect(k, dim):
    x = values(4, 6, 100)
    assert_same(ops.topk(x.npu(), k, dim=dim), tuple(torch.topk(x, k, dim)))


def test_the_defaults_are_the_specs():
    x, w = values(3, 40) / 100, values(40)
    assert_same(ops.topk(x.npu()), tuple(torch.topk(x, 5)))
    assert_same(ops.rms_norm(x.npu(), w.npu()), rms_norm(x, [40], w, 1e-5))
    assert_same(ops.total(x.npu()), x.sum(0))
    assert_same(ops.total(x.view(3, 4, 10).npu()), x.view(3, 4, 10).sum(0))
    assert_same(ops.head(x.npu()), x[:, :3] * 2)


def test_eps_takes_effect():
    x, w = values(3, 40) / 100, values(40)
    assert_same(ops.rms_norm(x.npu(), w.npu(), eps=0.25), rms_norm(x, [40], w, 0.25))


@pytest.mark.parametrize("dim", [0, 1, 2])
def test_a_reduction_loses_the_dim_that_is_named(dim):
    x = values(3, 4, 5)
    assert_same(ops.total(x.npu(), dim), x.sum(dim))


@pytest.mark.parametrize("dtype", [torch.float16, torch.float32])
def test_each_attribute_of_an_operator_written_by_hand_takes_effect(dtype):
    x = values(5, 20).to(dtype)
    result = ops.head(x.npu(), count=7, gain=4.0, negate=True, mode="divide", factors=[2, 3])
    assert_same(result, x[:, :7] * -1.5)


@pytest.mark.parametrize("dtype", [torch.float16, torch.float32])
@pytest.mark.parametrize("factor", [2, 3])
def test_the_tiling_key_picks_the_instance_of_a_template_entry(dtype, factor):
    x = values(5, 21).to(dtype)
    assert_same(ops.multiple(x.npu(), factor), x * factor)


@pytest.mark.parametrize(
    "call, complaint",
    [
        (lambda x: ops.topk(x, 9001), "fewer than k"),
        (lambda x: ops.topk(x, 9000), "k is too large"),
        (lambda x: ops.topk(x, -1), "not negative"),
        (lambda x: ops.topk(x, dim=2), "out of range"),
        (lambda x: ops.topk(x.double()), "takes the dtypes"),
        (lambda x: ops.head(x, count=9), "refuses these arguments"),
        (lambda x: ops.multiple(x, factor=5), "no instance"),
        (lambda x: ops.rms_norm(x, values(9000).to("npu:1")), "on one NPU"),
    ],
)
def test_what_does_not_fit_is_refused(call, complaint):
    with pytest.raises((ValueError, IndexError, RuntimeError), match=complaint):
        call(values(2, 9000).npu())


def model(x, w):
    best, places = ops.topk(ops.rms_norm(ops.scale_shift(x, w), w, 0.5), 4)
    return ops.head(best, 2), places, ops.topk(x, 2, 0)[0], ops.total(x)


def test_the_tensors_own_device_computes():
    x, w = values(3, 40), values(40)
    results = model(x.to("npu:1"), w.to("npu:1"))
    assert {str(each.device) for each in results} == {"npu:1"}
    assert_same(results, model(x.npu(), w.npu()))


def test_a_view_is_read_as_it_is_seen():
    x = values(40, 6)
    assert_same(ops.topk(x.npu().t()[1:]), tuple(torch.topk(x.t()[1:], 5)))


def test_meta_tensors_get_shapes_and_dtypes():
    x, w = values(3, 40), values(40)
    assert [(each.shape, each.dtype) for each in model(x.to("meta"), w.to("meta"))] == [
        (each.shape, each.dtype) for each in model(x.npu(), w.npu())
    ]


def test_one_compiled_graph_serves_all_shapes():
    backend = CompileCounterWithBackend("aot_eager")
    compiled = torch.compile(model, backend=backend, fullgraph=True, dynamic=True)
    for rows, columns in ((3, 40), (7, 40), (11, 50)):
        x, w = values(rows, columns).npu(), values(columns).npu()
        assert_same(compiled(x, w), model(x, w))
    assert backend.frame_count == 1


def test_only_an_extent_that_an_output_is_computed_from_is_fixed():
    backend = CompileCounterWithBackend("aot_eager")
    compiled = torch.compile(lambda x: ops.head(x, 0), backend=backend, fullgraph=True, dynamic=True)
    for rows, columns, graphs in ((3, 10, 1), (7, 10, 1), (7, 12, 2)):
        x = values(rows, columns)
        assert_same(compiled(x.npu()), x[:, : columns // 2] * 2)
        assert backend.frame_count == graphs


def test_an_exported_program_keeps_its_batch_dynamic():
    class Model(torch.nn.Module):
        def forward(self, x, w):
            return model(x, w)

    batch = {0: torch.export.Dim("batch")}
    inputs = values(3, 40).npu(), values(3, 40).npu()
    program = torch.export.export(Model(), inputs, dynamic_shapes=(batch, batch))
    inputs = values(9, 40).npu(), values(9, 40).npu()
    assert_same(program.module()(*inputs), model(*inputs))


@pytest.mark.parametrize("name", ["total", "head"])
def test_a_gradient_is_an_error(name):
    x = values(3, 3).npu().requires_grad_()
    result = getattr(ops, name)(x) + x
    with pytest.raises(RuntimeError, match=f"derivative for npu::{name} is not implemented"):
        result.backward(values(3, 3).npu())
