"""Each built-in op, and the same job in NumPy and PyTorch, where they have it.

x and y are float32 matrices of side n, p is a positive one, z is complex64, i and j are int32
(j is not 0), s holds shift counts, and m and k are bool. In the strided run all are views.
"""

CASES: dict[str, tuple[str, str, str]] = {}


def same_everywhere(names: str, arguments: str) -> None:
    for name in names.split():
        CASES[name] = (
            f"ops.{name}({arguments})",
            f"np.{name}({arguments})",
            f"torch.{name}({arguments})",
        )


def case(name: str, arguments: str, in_numpy: str, in_torch: str) -> None:
    CASES[name] = (f"ops.{name.split()[0]}({arguments})", in_numpy, in_torch)


for creator in "empty", "zeros", "ones":
    case(creator, "(n, n)", f"np.{creator}((n, n), 'f4')", f"torch.{creator}((n, n))")
same_everywhere("empty_like zeros_like ones_like", "x")
same_everywhere("full_like", "x, 2.5")
case("full", "(n, n), 2.5", "np.full((n, n), 2.5, 'f4')", "torch.full((n, n), 2.5)")
same_everywhere("arange", "n * n")
case("randint", "0, 100, (n, n)", "rng.integers(0, 100, (n, n))", "torch.randint(0, 100, (n, n))")

same_everywhere("abs negative sign square reciprocal exp expm1 sin cos tanh floor ceil round", "x")
same_everywhere("isnan isinf isfinite", "x")
same_everywhere("sqrt log log1p log2", "p")
same_everywhere("real imag", "z")
same_everywhere("logical_not", "m")
case("conj", "z", "np.conj(z)", "torch.conj_physical(z)")
case("bitwise_invert", "i", "np.invert(i)", "torch.bitwise_not(i)")
case("rsqrt", "p", "1 / np.sqrt(p)", "torch.rsqrt(p)")
case("erf", "x", "", "torch.erf(x)")
case("relu", "x", "np.maximum(x, 0)", "torch.relu(x)")
for activation in "leaky_relu", "gelu", "silu":
    case(activation, "x", "", f"F.{activation}(x)")
case("sigmoid", "x", "1 / (1 + np.exp(-x))", "torch.sigmoid(x)")
case("cast", "x, 'float64'", "x.astype('float64')", "x.to(torch.float64)")
case("scale", "x, 2.5, 1.0", "x * 2.5 + 1", "x * 2.5 + 1")

same_everywhere("add subtract multiply divide floor_divide remainder maximum minimum atan2", "x, y")
same_everywhere("not_equal less less_equal greater greater_equal", "x, y")
case("equal", "x, y", "np.equal(x, y)", "torch.eq(x, y)")
same_everywhere("pow", "p, y")
same_everywhere("gcd lcm bitwise_and bitwise_or bitwise_xor", "i, j")
same_everywhere("bitwise_left_shift bitwise_right_shift", "i, s")
same_everywhere("logical_and logical_or logical_xor", "m, k")
same_everywhere("clip", "x, -1.0, 1.0")
same_everywhere("where", "m, x, y")

same_everywhere("sum mean prod argmax argmin cumsum", "x, 1")
same_everywhere("any all", "m, 1")
case("sum of columns", "x, 0", "x.sum(0)", "x.sum(0)")
case("sum of all", "x", "x.sum()", "x.sum()")
case("max", "x, 1", "x.max(1)", "x.amax(1)")
case("min", "x, 1", "x.min(1)", "x.amin(1)")
case("var", "x, 1", "x.var(1)", "x.var(1, correction=0)")
case("logsumexp", "x, 1", "", "torch.logsumexp(x, 1)")

case("reshape", "x, (-1,)", "x.reshape(-1)", "x.reshape(-1)")
case("transpose", "x, (1, 0)", "x.transpose(1, 0)", "x.permute(1, 0)")
case("squeeze", "padded", "padded.squeeze()", "padded.squeeze()")
case("unsqueeze", "x, 0", "np.expand_dims(x, 0)", "x.unsqueeze(0)")
case("expand", "x, (2, n, n)", "np.broadcast_to(x, (2, n, n))", "x.expand(2, n, n)")
case("slice", "x, 1, 1, -1", "x[:, 1:-1]", "x[:, 1:-1]")
same_everywhere("flip", "x, (1,)")
same_everywhere("concat stack", "(x, y), 1")
case("split", "x, 2, 1", "np.split(x, 2, 1)", "x.chunk(2, 1)")
case("gather", "x, rows", "x.take(rows, 0)", "x.index_select(0, rows)")
case("take_along_axis", "x, at, 1", "np.take_along_axis(x, at, 1)", "x.gather(1, at)")
case(
    "put_along_axis", "x, at, y, 1", "np.put_along_axis(x.copy(), at, y, 1)", "x.scatter(1, at, y)"
)
case("masked_select", "x, m", "x[m]", "x.masked_select(m)")
same_everywhere("nonzero", "m")
case("sort", "x", "np.sort(x, stable=True)", "x.sort(stable=True)")
case("argsort", "x", "np.argsort(x, stable=True)", "x.argsort(stable=True)")
case("topk", "x, 8", "", "x.topk(8)")

same_everywhere("matmul", "x, y")
case("linear", "x, y, row", "x @ y + row", "torch.addmm(row, x, y)")
for normaliser in "softmax", "log_softmax":
    case(normaliser, "x, -1", "", f"F.{normaliser}(x, -1)")
case("layer_norm", "x, row, row", "", "F.layer_norm(x, (n,), row, row)")
case("rms_norm", "x, row", "", "F.rms_norm(x, (n,), row, 1e-6)")
case("conv2d", "image, filters, None, 1, 1", "", "F.conv2d(image, filters, None, 1, 1)")
