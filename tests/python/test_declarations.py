"""An unsound declaration fails at compile or load time, in words."""

import re

import pytest

import opwright as ow
from support.projects import inline

KERNELS = """
ow::Tensor One(const ow::Tensor& x) { return x; }
ow::Tensor WithFloat(const ow::Tensor& x, float) { return x; }
void Silent(const ow::Tensor&) {}
int Number(const ow::Tensor&) { return 1; }
std::vector<ow::DataType> Types(ow::DataType, ow::DataType) { return {}; }
#define OP OW_BUILD_OP(op).Inputs({"X"}).Outputs({"Out"})
#define GRAD OW_BUILD_GRAD_OP(op).SetKernelFn(OW_KERNEL(One))
#define KERNEL(f) .SetKernelFn(OW_KERNEL(f))
"""
COMPARES_VECTORS = """
#include <opwright/elementwise.h>
struct Positive {
  static constexpr bool kTakesVectors = true;
  template <typename T> auto operator()(T x) const { return x > 0; }
};
void F(const ow::Tensor& x) { ow::elementwise<float>(Positive(), x); }
"""


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ("OP;", "op: the op has no kernel"),
        ("OP KERNEL(One);\nOP KERNEL(One);", "op: the op is declared twice"),
        ('OP.Inputs({"Y"}) KERNEL(One);', "the kernel takes 1 input, but the op declares 2"),
        ('OP.Inputs({"X"}) KERNEL(One);', "input 'X' is declared twice"),
        ("OP KERNEL(WithFloat);", "the kernel takes 1 attr, but the op declares 0"),
        (
            'OP.Attrs({"a: int"}) KERNEL(WithFloat);',
            "parameter 2 of the kernel is float, but attr 'a' needs int",
        ),
        (
            'OW_BUILD_OP(op).Inputs({ow::Vec("X")}) KERNEL(One);',
            "input 'X@VECTOR' needs std::vector<Tensor>",
        ),
        ("OP KERNEL(Silent);", "the kernel returns nothing, but output 'Out' is not in place"),
        ("OP KERNEL(Number);", "the kernel returns int"),
        ('OP.Attrs({"a float"}) KERNEL(WithFloat);', 'attr "a float" is malformed'),
        ('OP.Attrs({"a: flaot"}) KERNEL(WithFloat);', "'flaot' is no attr type"),
        ('OP.Attrs({"a: float = 1x"}) KERNEL(WithFloat);', "'1x' is no number"),
        ('OP.Attrs({"a: float = [1]"}) KERNEL(WithFloat);', "has type float, but was given a list"),
        ('OP.SetInplaceMap({{"Y", "Out"}}) KERNEL(One);', "the in-place map pairs 'Y' with 'Out'"),
        ('OP.SetKernelFn(OW_KERNEL(One), "gpu");', "'gpu' is no kernel target"),
        (
            "OP KERNEL(One).SetInferDtypeFn(OW_INFER_DTYPE(Types));",
            "parameter 2 of the dtype function matches no",
        ),
        ('GRAD.Inputs({"X"});', "needs OW_BUILD_OP(op)"),
        (
            'OP KERNEL(One); GRAD.Inputs({ow::Grad("Y")});',
            "op.grad: input 'Y@GRAD' is unknown to op",
        ),
        (
            'OP KERNEL(One); GRAD.Inputs({"X"}).Outputs({"DX"});',
            "output 'DX' must be the Grad() of an input",
        ),
        (
            'OP.Attrs({"a: optional<int> = 3"}) KERNEL(One);',
            "an optional attr is absent by default",
        ),
        ("OW_EXTEND_OP(op) KERNEL(One);", "but no file declares it"),
    ],
)
def test_refused_at_load(declaration, message):
    with pytest.raises(ow.OpError, match=re.escape(message)) as caught:
        inline(KERNELS + declaration)
    assert re.search(r"inline_ops\.cc:\d+", str(caught.value))


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("void F(const char*) {}\nauto f = OW_KERNEL(F);", "a kernel's parameter is a Tensor"),
        ("void F(int&) {}\nauto f = OW_KERNEL(F);", "take an attr by value or by const reference"),
        ("struct S {};\nvoid F() { OW_THROW(S()); }", "include <sstream>"),
        ("void F(ow::Tensor x) { x.data<long double>(); }", "a tensor element is bool"),
        ("void F(ow::Tensor) {}\nauto f = OW_KERNEL(F);", "take an input by const reference"),
        ("void F() { ow::parallel_for(0, 9, [](int64_t, int64_t) {}); }", "Grain"),
        ("#include <opwright/axes.h>\now::Axes axes = true;", "deleted"),
        (COMPARES_VECTORS, "must return one of the same type"),
        # This would otherwise truncate the half to an int.
        ("float F(ow::float16 h) { return h < 0 ? 0 : h; }", "error"),
    ],
)
def test_refused_at_compile_time(code, message):
    with pytest.raises(ow.BuildError, match=re.escape(message)):
        inline(code)
