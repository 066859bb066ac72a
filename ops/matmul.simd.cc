// matmul and linear.
#include <opwright/promotion.h>
#include <opwright/reduce.h>

#include <algorithm>

#include "ops/builtin.h"
#include "ops/functors/arithmetic.h"
#include "ops/gemm.h"
#include "ops/gradients.h"
#include "ops/layout.h"
#include "ops/reference/reference.h"

namespace opwright::ops {
namespace {

Dims batch_of(const Tensor& matrices) { return {matrices.dims().data(), matrices.ndim() - 2}; }

// Both operands with at least two dimensions, checked against each other.
struct Product {
  Product(const Tensor& x, const Tensor& y, bool transpose_x, bool transpose_y,
          const char* y_keyword) {
    require_kind(x, "x", kNumbers);
    require_kind(y, y_keyword, kNumbers);
    OW_CHECK_VALUE(x.ndim() > 0 && y.ndim() > 0, "shapes ", x.dims(), " and ", y.dims(),
                   " cannot be multiplied: a matrix product needs at least one dimension");
    a = x.ndim() == 1 ? reshaped(x, {1, x.numel()}) : transpose_x ? swap_last_axes(x) : x;
    b = y.ndim() == 1 ? reshaped(y, {y.numel(), 1}) : transpose_y ? swap_last_axes(y) : y;
    OW_CHECK_VALUE(a.dim(-1) == b.dim(-2), "shapes ", x.dims(), " and ", y.dims(),
                   " cannot be multiplied: the inner sizes are ", a.dim(-1), " and ", b.dim(-2));
    shape = batch_of(a);
    OW_CHECK_VALUE(shape.broadcast_with(batch_of(b)), "shapes ", x.dims(), " and ", y.dims(),
                   " cannot be multiplied: the axes before the last two do not broadcast");
    matrix_shape = shape;
    matrix_shape.push_back(a.dim(-2));
    matrix_shape.push_back(b.dim(-1));
    if (x.ndim() > 1) shape.push_back(a.dim(-2));
    if (y.ndim() > 1) shape.push_back(b.dim(-1));
    dtype = promote_types(x.dtype(), y.dtype());
  }

  Tensor a;
  Tensor b;
  Shape matrix_shape;
  Shape shape;  // without the axes that stand in for a vector's
  DataType dtype;
};

// The matrix of an operand that goes with the output's matrix number `index`.
template <typename T>
Matrix<const T> matrix_at(const Tensor& operand, Dims batch, int64_t index) {
  const auto* data = static_cast<const T*>(operand.data());
  for (int axis = batch.size() - 1, own = operand.ndim() - 3; own >= 0;
       index /= batch[axis--], --own) {
    if (operand.dims()[own] != 1) data += index % batch[axis] * operand.strides()[own];
  }
  return {data, operand.strides()[operand.ndim() - 2], operand.strides()[operand.ndim() - 1]};
}

// Even pieces of about `edge`, in whole panels of the kernel.
int64_t tile_size(int64_t size, int64_t edge) {
  constexpr int64_t kPanel = 48;
  const int64_t pieces = (size - 1) / edge + 1;
  return std::min(size, ((size - 1) / pieces / kPanel + 1) * kPanel);
}

// The tiles follow from the shapes alone, so threads change no bit.
template <typename T>
void multiply_in_tiles(const Tensor& a, const Tensor& b, Tensor& out) {
  const int64_t rows = out.dim(-2);
  const int64_t columns = out.dim(-1);
  const int64_t depth = a.dim(-1);
  const int64_t edge = rows * columns >= 1 << 20 ? 576 : 192;
  const int64_t tile_rows = tile_size(rows, edge);
  const int64_t tile_columns = tile_size(columns, edge);
  const int64_t across = (columns - 1) / tile_columns + 1;
  const int64_t tiles = ((rows - 1) / tile_rows + 1) * across;
  const int64_t grain = 16 * kDefaultGrain / (tile_rows * tile_columns * depth + 4096);
  parallel_for(count_of(batch_of(out)) * tiles, Grain{grain}, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t row = i % tiles / across * tile_rows;
      const int64_t column = i % across * tile_columns;
      const ProductSize size{std::min(tile_rows, rows - row),
                             std::min(tile_columns, columns - column), depth};
      const Matrix<T> c =
          Matrix<T>{static_cast<T*>(out.data()), columns, 1}.from(i / tiles * rows + row, column);
      for (int64_t r = 0; r < size.rows; ++r) std::fill_n(c.from(r, 0).data, size.columns, 0);
      add_product(size, matrix_at<T>(a, batch_of(out), i / tiles).from(row, 0),
                  matrix_at<T>(b, batch_of(out), i / tiles).from(0, column), c);
    }
  });
}

// A product with a vector waits on memory, which packing for the matrix kernel would only double.
template <typename T>
Tensor multiply_by_reduction(const Tensor& a, const Tensor& b) {
  if (b.dim(-1) == 1)
    return map_reduce<double, T>(Add(), Multiply(), -1, true, a, swap_last_axes(b));
  return map_reduce<double, T>(Add(), Multiply(), -2, true, swap_last_axes(a), b);
}

Tensor for_kernel(const Tensor& operand, DataType dtype, bool may_be_transposed) {
  const Tensor typed = as_dtype(operand, dtype);
  const int64_t row_step = typed.strides()[typed.ndim() - 2];
  const int64_t column_step = typed.strides()[typed.ndim() - 1];
  const bool usable =
      (column_step == 1 && row_step > 0) || (may_be_transposed && row_step == 1 && column_step > 0);
  return usable ? typed : typed.clone();
}

struct FromParts {
  template <typename T>
  OW_HOST_DEVICE Complex<T> operator()(T rr, T ii, T ri, T ir) const {
    return {rr - ii, ri + ir};
  }
};

// In the working dtype, or a wider one.
Tensor multiply_matrices(const Tensor& a, const Tensor& b, const Shape& shape, DataType result) {
  if (use_reference()) return reference::matmul(a, b, shape, working_dtype(result));
  const DataType dtype =
      is_integer(result) && size_of(result) < 4 ? DataType::INT32 : working_dtype(result);
  if (count_of(shape) == 0 || a.dim(-1) == 0) return zeros(shape, dtype);
  if (is_complex(dtype)) {
    const Tensor parts[] = {real(a), imag(a), real(b), imag(b)};
    const auto part = [&](int i, int j) {
      return multiply_matrices(parts[i], parts[j], shape, real_dtype(dtype));
    };
    return OW_DISPATCH_FLOATING_TYPES(real_dtype(dtype), "the op", [&] {
      return elementwise<Complex<data_t>, data_t, data_t, data_t, data_t>(
          FromParts(), part(0, 2), part(1, 3), part(0, 3), part(1, 2));
    });
  }
  if (b.ndim() == 2 && a.ndim() > 2) {
    const Tensor rows = reshaped(a, {a.numel() / a.dim(-1), a.dim(-1)});
    return multiply_matrices(rows, b, {rows.dim(0), b.dim(1)}, result).view(shape);
  }
  if (is_floating(dtype) && (a.dim(-2) == 1 || b.dim(-1) == 1)) {
    return dtype == DataType::FLOAT64 ? multiply_by_reduction<double>(a, b)
                                      : multiply_by_reduction<float>(a, b);
  }
  Tensor out = empty(shape, dtype);
  const auto multiply = dtype == DataType::FLOAT32   ? multiply_in_tiles<float>
                        : dtype == DataType::FLOAT64 ? multiply_in_tiles<double>
                        : size_of(dtype) == 4        ? multiply_in_tiles<uint32_t>
                                                     : multiply_in_tiles<uint64_t>;
  multiply(for_kernel(a, dtype, true), for_kernel(b, dtype, is_floating(dtype)), out);
  return out;
}

Tensor unrounded(const Product& p) {
  return multiply_matrices(as_dtype(p.a, p.dtype), as_dtype(p.b, p.dtype), p.matrix_shape, p.dtype)
      .view(p.shape);
}

Tensor matmul_kernel(const Tensor& x, const Tensor& y, bool transpose_x, bool transpose_y) {
  const Product product(x, y, transpose_x, transpose_y, "y");
  return as_dtype(unrounded(product), product.dtype);
}

Product linear_product(const Tensor& x, const Tensor& weight, const optional<Tensor>& bias) {
  OW_CHECK_VALUE(weight.ndim() == 2, "input 'weight' has shape ", weight.dims(),
                 ", but must be (in, out)");
  OW_CHECK_VALUE(!bias || bias->dims() == Shape(weight.dim(1)), "input 'bias' has shape ",
                 bias->dims(), ", but a weight of shape ", weight.dims(), " needs ",
                 Shape(weight.dim(1)));
  Product product(x, weight, false, false, "weight");
  if (bias) product.dtype = promote_types(product.dtype, bias->dtype());
  return product;
}

Tensor linear_kernel(const Tensor& x, const Tensor& weight, const optional<Tensor>& bias) {
  const Product product = linear_product(x, weight, bias);
  const Tensor sums = unrounded(product);
  return as_dtype(bias ? add(sums, as_dtype(*bias, sums.dtype())) : sums, product.dtype);
}

std::vector<Tensor> product_grads(const Product& p, const Tensor& x, const Tensor& y,
                                  const Tensor& out_grad, bool transpose_x, bool transpose_y) {
  check_out_grad(out_grad, p.shape);
  const Tensor g = reshaped(out_grad, p.matrix_shape);
  const auto adjoint = [](const Tensor& m) {
    return swap_last_axes(is_complex(m.dtype()) ? conj(m) : m);
  };
  const auto rows_of = [](const Tensor& m) {
    return reshaped(m, {count_of(m.dims(), 0, m.ndim() - 1), m.dim(-1)});
  };
  const auto times = [](const Tensor& left, const Tensor& right) {
    return unrounded(Product(left, right, false, false, "y"));
  };
  const auto restore = [&](const Tensor& input, const Tensor& seen, const Tensor& gradient,
                           bool transposed) {
    const Tensor summed = gradient_for(seen, gradient, g.dtype());
    return transposed && input.ndim() > 1 ? swap_last_axes(summed).clone()
                                          : reshaped(summed, input.dims());
  };
  // A matrix shared by a batch gets its sum from one product over all rows.
  const Tensor b_grad =
      p.b.ndim() == 2 ? times(adjoint(rows_of(p.a)), rows_of(g)) : times(adjoint(p.a), g);
  return {restore(x, p.a, times(g, adjoint(p.b)), transpose_x),
          restore(y, p.b, b_grad, transpose_y)};
}

std::vector<Tensor> matmul_grad(const Tensor& x, const Tensor& y, const Tensor& out_grad,
                                bool transpose_x, bool transpose_y) {
  return product_grads(Product(x, y, transpose_x, transpose_y, "y"), x, y, out_grad, transpose_x,
                       transpose_y);
}

std::vector<Tensor> linear_grad(const Tensor& x, const Tensor& weight, const optional<Tensor>& bias,
                                const Tensor& out_grad) {
  std::vector<Tensor> grads =
      product_grads(linear_product(x, weight, bias), x, weight, out_grad, false, false);
  grads.push_back(bias ? own_gradient_for(*bias, out_grad) : Tensor());
  return grads;
}

}  // namespace

OW_BUILTIN(matmul,
           "The matrix product over the last two axes. Other axes broadcast, and vectors work as "
           "in NumPy.")
    .Inputs({"X", "Y"})
    .Outputs({"Out"})
    .Attrs({"transpose_x: bool = false", "transpose_y: bool = false"})
    .SetKernelFn(OW_KERNEL(matmul_kernel));
OW_BUILTIN_GRAD(matmul)
    .Inputs({"X", "Y", Grad("Out")})
    .Outputs({Grad("X"), Grad("Y")})
    .Attrs({"transpose_x: bool", "transpose_y: bool"})
    .SetKernelFn(OW_KERNEL(matmul_grad));

OW_BUILTIN(linear, "x @ weight + bias. As in Paddle, the weight's shape is (in, out).")
    .Inputs({"X", "Weight", Optional("Bias")})
    .Outputs({"Out"})
    .SetKernelFn(OW_KERNEL(linear_kernel));
OW_BUILTIN_GRAD(linear)
    .Inputs({"X", "Weight", Optional("Bias"), Grad("Out")})
    .Outputs({Grad("X"), Grad("Weight"), Grad(Optional("Bias"))})
    .SetKernelFn(OW_KERNEL(linear_grad));

}  // namespace opwright::ops
