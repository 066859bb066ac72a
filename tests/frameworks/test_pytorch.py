"""PyTorch's eager mode."""

import ctypes
import weakref

import numpy as np
import pytest
from torch._subclasses.fake_tensor import FakeTensor, FakeTensorMode
from torch.autograd import forward_ad, gradcheck, gradgradcheck
from torch.fx.experimental.proxy_tensor import make_fx

import opwright as ow
from opwright._frameworks.pytorch_shortcut import find_shortcut
from support.frameworks import torch
from support.projects import run_python

close = torch.testing.assert_close


def leaf(*shape):
    chance = torch.Generator().manual_seed(0)
    return torch.randn(shape, dtype=torch.float64, generator=chance, requires_grad=True)


def test_gradcheck_and_gradgradcheck_pass_on_the_examples(mod):
    assert gradcheck(mod.custom_relu, leaf(3, 4))
    assert gradcheck(mod.custom_linear, (leaf(3, 4), leaf(4, 2), leaf(2)))
    assert gradcheck(lambda *parts: mod.custom_concat(parts), (leaf(3, 2), leaf(1, 2)))
    for op in mod.custom_tanh, mod.custom_silu, mod.relu:
        assert gradcheck(op, leaf(3, 4))
        assert gradgradcheck(op, leaf(3, 4))


def test_lazy_negation_conjugation_and_zeros(mod):
    z = torch.tensor([1 + 2j, 3 - 4j])
    for lazy in z.real._neg_view(), z.conj().imag, z.conj(), torch._efficientzerotensor(2):
        close(mod.copy(lazy), lazy.clone())
    mod.square_(z.conj().imag)
    close(z, torch.tensor([1 - 4j, 3 - 16j]))
    mod.copy(torch.tensor([1j, 2j]), out=z.conj())
    close(z, torch.tensor([-1j, -2j]))


def test_this_pytorch_has_the_layout_for_quick_calls():
    shortcut = find_shortcut()
    assert shortcut.plain_keys == torch._C._dispatch_keys(torch.ones(1)).raw_repr()
    assert ctypes.c_uint64.in_dll(ctypes.CDLL(torch._C.__file__), shortcut.thread_keys).value == 0


def test_only_what_the_grad_op_names_is_saved(mod):
    x = leaf(3) * 1
    saved = []
    with torch.autograd.graph.saved_tensors_hooks(
        lambda t: saved.append(t.data_ptr()), lambda t: t
    ):
        out = mod.custom_tanh(x)
    assert saved == [out.data_ptr()]
    out = mod.custom_tanh(x)
    references = [weakref.ref(x), weakref.ref(out)]
    del x, out
    assert [each() for each in references] == [None, None]


def test_outputs_that_are_not_differentiable(mod):
    assert [each.requires_grad for each in mod.exp_and_more(leaf(3))] == [True, False, False]
    with torch.no_grad():
        assert not mod.custom_tanh(leaf(3)).requires_grad
    with torch.inference_mode():
        close(mod.square_(torch.full((2,), 3.0)), torch.full((2,), 9.0))


@pytest.mark.parametrize(
    "write",
    [
        lambda mod, x: mod.square_(x),
        lambda mod, x: mod.add_to(x[1:], x[1:] * 2),
        lambda mod, x: mod.copy(x * 2, out=x),
        lambda mod, x: mod.same(x).add_(1),
    ],
)
def test_a_write_makes_a_stale_backward_raise(mod, write):
    factor = torch.ones(3, dtype=torch.float64)
    loss = (leaf(3) * factor).sum()
    write(mod, factor)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_an_op_in_place_is_differentiable(mod):
    def function(x):
        whole = x * 1
        part = whole[1:]
        assert mod.square_(part) is part
        return whole

    assert gradcheck(function, leaf(4))
    x = leaf(4)
    with pytest.raises(RuntimeError, match="leaf Variable"):
        mod.square_(x)
    close(x, leaf(4))


def test_a_write_does_not_hide_a_missing_derivative(mod):
    total = torch.zeros(3, dtype=torch.float64)
    assert mod.add_to(total, leaf(3)) is None
    with pytest.raises(ow.OpError, match="add_to: backward needs"):
        total.sum().backward()
    with pytest.raises(ValueError, match="'out' cannot be given when an array needs a gradient"):
        mod.custom_tanh(leaf(3), out=torch.zeros(3, dtype=torch.float64))


def test_two_writes_to_one_element_are_refused(mod):
    x = leaf(4) * 1
    with pytest.raises(ValueError, match="input 'y' is written to, but shares memory"):
        mod.square_both(x[:3], x[2:])
    mod.square_both(x[::2], x[1::2])
    close(x, leaf(4) ** 2)


def test_a_batched_backward_is_refused_in_words(mod):
    with pytest.raises(TypeError, match=r"use torch\.func"):
        torch.autograd.functional.jacobian(mod.custom_tanh, leaf(2), vectorize=True)


def test_two_results_do_not_share_memory(mod):
    first, second = mod.twice(torch.zeros(3))
    first += 1
    close(second, torch.zeros(3))


@pytest.mark.parametrize("kind", [list, np.array])
def test_an_attr_is_kept_as_it_was(mod, kind):
    x, factors = leaf(2), kind([3])
    out = mod.affine(x, factors=factors)
    factors[0] = 7
    assert torch.autograd.grad(out.sum(), x)[0].tolist() == [3, 3]


def test_a_subclass_sees_the_call_and_keeps_its_type(mod):
    class Marked(torch.Tensor):
        pass

    x = leaf(3)
    out = mod.no_infer(x.detach().as_subclass(Marked), x.detach())
    assert type(out) is Marked
    close(out.as_subclass(torch.Tensor), x.detach() ** 2)
    assert gradcheck(lambda x: mod.custom_tanh(x.as_subclass(Marked)), x)
    assert type(mod.custom_tanh(torch.nn.Parameter(x))) is torch.Tensor


def test_fake_and_meta_tensors_give_shapes(mod):
    with FakeTensorMode():
        fake = mod.transposed(torch.empty(2, 3))
    meta = mod.transposed(torch.empty(2, 3, device="meta"))
    assert (type(fake), fake.shape, meta.is_meta, meta.shape) == (FakeTensor, (3, 2), True, (3, 2))
    with pytest.raises(ValueError, match="input 'y' is on meta, but 'x' is on cpu"):
        mod.product(torch.empty(3, 2), meta)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("trace", [torch.jit.trace, lambda function, x: make_fx(function)(x)])
def test_a_tracer_records_the_call_and_not_its_result(mod, trace):
    traced = trace(lambda x: mod.custom_tanh(x) + 1, torch.zeros(3))
    close(traced(torch.ones(3)), torch.ones(3).tanh() + 1)


def test_function_transforms(mod):
    x = leaf(3, 4).detach()
    close(torch.vmap(mod.running_sum, 1)(x), x.cumsum(0).T)
    close(
        torch.vmap(torch.func.jacrev(mod.custom_silu))(x),
        torch.vmap(torch.func.jacrev(torch.nn.functional.silu))(x),
    )


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_tangent_is_not_dropped(mod):
    with forward_ad.dual_level(), pytest.raises(TypeError, match="input 'x' has a tangent"):
        mod.custom_tanh(forward_ad.make_dual(torch.ones(2), torch.ones(2)))


def test_autocast_casts_nothing(mod):
    with torch.autocast("cpu", torch.bfloat16):
        assert (
            mod.custom_linear(torch.ones(1, 2), torch.ones(2, 2), torch.ones(2)).dtype
            == torch.float32
        )
        assert mod.copy(torch.ones(1, 2) @ torch.ones(2, 2)).dtype == torch.bfloat16


def test_a_result_in_pytorchs_own_allocation_is_no_view_and_keeps_its_storage():
    """The path of results on a GPU."""
    from opwright._frameworks.pytorch import ADAPTER

    address, owner = ADAPTER.allocate(24, [2, 3], "float32", "cpu")
    assert ADAPTER.array_in(owner.fill_(1), "float32", [2, 3], 0) is owner
    part = ADAPTER.array_in(owner, "int32", [2, 2], 8)
    assert (part.data_ptr(), part._is_view()) == (address + 8, False)
    assert part.tolist() == [[0x3F800000] * 2] * 2
    assert ADAPTER.array_in(owner, "float32", [], 4).tolist() == 1


def test_an_eager_call_imports_none_of_the_compiler(mod):
    script = """
        import torch
        ow.load_library(sys.argv[1]).copy(torch.ones(2))
        print({"sympy", "torch._dynamo"} & set(sys.modules))
    """
    assert run_python(script, mod.path) == "set()"
