"""Fallback and autocompare."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import opwright as ow
from opwright.testing import check_op
from support.projects import ROOT, inline, run_python

X = np.array([[-1, 1], [3, 5]], "f4")
RELU = [[0, 1], [3, 5]]


def command(line, **options):
    line = line.replace("opwright check", f"{sys.executable} -m opwright check")
    return subprocess.run(line, shell=True, capture_output=True, text=True, **options)


def test_fallback_replaces_only_the_listed_ops_and_only_meanwhile(mod):
    with ow.diagnose(fallback="cap+ed"), ThreadPoolExecutor(1) as pool:
        assert pool.submit(mod.capped, X.T).result().T.tolist() == RELU
        assert mod.orphan(X).max() == 2
        out = np.zeros((2, 4), "f4")[:, ::2]
        assert (mod.capped(X, out=out) is out, out.tolist()) == (True, RELU)
        with pytest.raises(TypeError, match=r"capped: .*missing"):
            mod.capped(None)
    assert mod.capped(X).max() == 2


def test_a_fallback_in_place_reaches_the_callers_array(mod):
    x = np.repeat(X, 2, 1)
    with ow.diagnose(fallback=[mod.capped_in_place]):
        mod.capped_in_place(x[:, ::2])
    assert x.tolist() == [[0, -1, 1, 1], [3, 3, 5, 5]]


def test_a_fallback_with_no_reference_is_an_error_that_names_the_op(mod):
    with (
        ow.diagnose(fallback="orphan"),
        pytest.raises(ow.OpError, match="orphan cannot fall back, since it has no ref"),
    ):
        mod.orphan(X)


def test_a_declared_function_serves_in_the_ops_own_dtype_and_may_call_ops():
    source = """ow::Tensor Same(const ow::Tensor& x) { return x; }
        OW_BUILD_OP(declared).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(OW_KERNEL(Same));"""
    op = inline(source).declared
    ow.declare(op, reference=lambda x: op(x).astype("f8") + 1)
    with ow.diagnose(fallback="declared"):
        ow.testing.check_output(op(X), X + 1, "declared")
    with pytest.warns(ow.DiagnosisWarning) as seen, ow.diagnose(autocompare="declared"):
        op(X)
    assert str(seen[0].message).endswith("--against declared=FILE.py:FUNCTION")


def test_a_grad_op_falls_back_though_it_lacks_the_references_inputs(mod):
    with ow.diagnose(fallback="steep_tanh"):
        first, second = mod.steep_tanh(X), mod.steep_tanh(X / 4)
        np.testing.assert_allclose(mod.steep_tanh.grad(first, X), X / np.cosh(X) ** 2, 1e-6)
        np.testing.assert_allclose(mod.steep_tanh.grad(second, X), X / np.cosh(X / 4) ** 2, 1e-6)
        with pytest.warns(ow.DiagnosisWarning, match="its forward call.* was not seen"):
            mod.steep_tanh.grad(X, X)


def test_on_a_gpu_an_op_with_no_reference_is_held_against_its_cpu_kernel():
    source = """#include <opwright/ops.h>
        using opwright::Tensor;
        template <int N> Tensor Plus(const Tensor& x) { return opwright::add(x, N); }
        OW_BUILD_OP(plus).Inputs({"X"}).Outputs({"Out"})
            .SetKernelFn(OW_KERNEL(Plus<1>), "cpu").SetKernelFn(OW_KERNEL(Plus<2>), "cuda");"""
    with ow.use_backend("cuda", "simulator"):
        op, x = ow.load_inline("plus", None, source).plus, ow.to_device(X, "cuda")
        with ow.diagnose(fallback="plus"):
            assert (op(x).device, op(x).numpy().tolist()) == ("cuda:0", (X + 1).tolist())
        with pytest.warns(ow.DiagnosisWarning) as seen, ow.diagnose(autocompare="plus"):
            op(x)
        assert "plus does not match its CPU kernel" in str(seen[0].message)
        replayed = command(str(seen[0].message).rpartition("replay: ")[2])
    assert "PASSED" not in replayed.stdout
    assert "FAILED  plus against cpu on cuda" in replayed.stdout, replayed.stdout + replayed.stderr


def test_autocompare_names_the_op_once_counts_the_rest_and_saves_a_case_that_replays(mod, project):
    with (
        pytest.warns(ow.DiagnosisWarning) as seen,
        ow.diagnose(autocompare="capped.*", directory=project.root / "a b") as found,
    ):
        results = [*map(mod.capped, [X / 4, X.T, X]), mod.capped_in_place(X.copy())]
    assert results[2].max() == 2
    assert found.counts == {"capped": (3, 2), "capped_in_place": (1, 1)}
    first, _, summary, _ = (str(each.message) for each in seen)
    assert first.startswith("capped does not match relu in call 2: wrong values")
    assert summary == "capped did not match in 2 of 3 calls"
    assert str(found.saved["capped"]) in first
    replayed = command(first.rpartition("replay: ")[2], cwd="/")
    assert (replayed.returncode, "FAILED  capped against relu" in replayed.stdout) == (1, True)


def test_a_saved_case_passes_once_the_source_is_mended(project):
    source = project.write(
        "op.cc", (ROOT / "examples/relu/relu.cc").read_text().replace("< 0 ?", "< 2 ?")
    )
    op = ow.declare(project.load("op.cc").custom_relu, reference="relu")
    with pytest.warns(ow.DiagnosisWarning), ow.diagnose(autocompare=op) as found:
        op(X)
    line = f"opwright check --load {found.saved['custom_relu']}"
    assert command(line).returncode == 1
    source.write_text(source.read_text().replace("< 2 ?", "< 0 ?"))
    assert command(line).returncode == 0


def test_a_gradient_that_is_one_percent_off_is_named_and_replays(mod):
    with pytest.warns(ow.DiagnosisWarning) as seen, ow.diagnose(autocompare=".*_tanh") as found:
        [op.grad(op(X / 4), X) for op in (mod.right_tanh, mod.steep_tanh)]
    assert [name for name, (_, wrong) in found.counts.items() if wrong] == ["steep_tanh.grad"]
    replayed = command(str(seen[0].message).rpartition("replay: ")[2])
    assert (replayed.returncode, "wrong gradient" in replayed.stdout) == (1, True)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_right_ops_raise_no_alarm(mod, dtype):
    rng, ops = np.random.default_rng(0), ow.ops
    with ow.diagnose(autocompare=".*") as found:
        for scale in 1e-3, 1, 10:
            x, g = (scale * rng.standard_normal((2, 33, 1024))).astype(dtype)
            mod.right_tanh.grad(mod.right_tanh(x), g)
            (
                ops.matmul(x / 8, g.T / 8),
                ops.sum(x, 1),
                ops.multiply(x, 0.1),
                ops.gelu(x),
                ops.argmax(x, 1),
            )
            (
                ops.softmax.grad(ops.softmax(x), g),
                ops.layer_norm.grad(x, g[0], None, g),
                ops.concat([x, g]),
            )
            (
                ops.split(x, 3),
                ops.zeros((2,)),
            )
    assert found.counts["right_tanh.grad"] == found.counts["matmul"] == (3, 0)


def test_an_op_whose_results_are_not_fixed_is_not_compared():
    with (
        pytest.warns(ow.DiagnosisWarning, match="randint is not compared.*other results each time"),
        ow.diagnose(autocompare="randint") as found,
    ):
        ow.ops.randint(0, 2**40, (9,))
    assert found.counts == {}


def test_an_op_with_no_reference_is_said_not_to_be_compared(mod):
    with (
        pytest.warns(ow.DiagnosisWarning, match="orphan is not compared") as seen,
        ow.diagnose(autocompare="orphan"),
    ):
        mod.orphan(X), mod.orphan(X)
    assert len(seen) == 1


def test_a_suite_gives_references_names_and_tolerances(mod, project):
    entry = 'sources = ["unused.cc"]\n[ops.leaky]\nreference = "leaky_relu"\n'
    entry += 'attr_names = { slope = "negative_slope" }\n'
    with ow.diagnose(fallback="leaky", suite=project.write("strict.toml", entry)):
        assert mod.leaky(X, 0.25)[0, 0] == -0.25
    with ow.diagnose(
        autocompare="leaky", suite=project.write("loose.toml", entry + "rtol = 0.01")
    ) as found:
        mod.leaky(X)
    assert found.counts == {"leaky": (1, 0)}


def test_the_checker_still_sees_the_kernel_itself(mod):
    script = """
        op = ow.load_library(sys.argv[1]).capped
        print(op(np.array([5.0])))
        try:
            ow.testing.check_op(op)
        except AssertionError as error:
            print(error.report.findings[0].fault)
    """
    assert run_python(script, mod.path, OPWRIGHT_FALLBACK="capped") == "[5.]\nwrong values"
    with ow.diagnose(autocompare=".*") as found:
        check_op(mod.right_tanh, dtypes="float32")
    assert found.counts == {}


def test_a_grad_op_that_jumps_with_its_output_is_not_excused_for_that(mod):
    x, y, g = np.random.default_rng(0).standard_normal((3, 9, 9), "f4")
    with pytest.warns(ow.DiagnosisWarning), ow.diagnose(autocompare="larger") as found:
        mod.larger.grad(x, mod.larger(x, y), g)
    assert found.counts == {"larger": (1, 0), "larger.grad": (1, 1)}


def test_a_suites_tolerance_for_gradients_counts(mod, project):
    text = 'sources = ["unused.cc"]\n[ops.steep_tanh]\ngrad = { rtol = 0.02 }'
    with ow.diagnose(autocompare="steep_tanh", suite=project.write("suite.toml", text)) as found:
        mod.steep_tanh.grad(mod.steep_tanh(X / 4), X)
    assert found.counts["steep_tanh.grad"] == (1, 0)


@pytest.mark.parametrize(
    ("text", "reference", "inputs"),
    [
        ("float(x) * y", lambda x, y: x.astype("f4") * y, [np.array([100], "f2"), 1000]),
        ("x * y", lambda x, y: x * y, [np.array([3], "f4"), np.array(2.0)]),
        ("sqrt(x + y)", lambda x, y: np.sqrt(x + y), [np.array([3], "i4"), 1]),
    ],
)
def test_a_functions_result_takes_the_dtype_that_the_op_gives(text, reference, inputs):
    op = ow.elementwise("typed", "x, y", text, reference=reference)
    with ow.diagnose(fallback="typed"):
        replaced = op(*inputs)
    ow.testing.check_output(replaced, op(*inputs), text)
    with ow.diagnose(autocompare="typed") as found:
        op(*inputs)
    assert found.counts == {"typed": (1, 0)}


def test_a_built_in_view_stays_one_under_fallback():
    with ow.diagnose(fallback="reshape"):
        assert np.shares_memory(ow.ops.reshape(X, (4,)), X)
