#include "ops/lines.h"

#include <opwright/creation.h>
#include <opwright/parallel.h>

#include <algorithm>
#include <cstdlib>

#include "ops/layout.h"

namespace opwright::ops {
namespace {

constexpr int64_t kBatchElements = 8192;
// Lines that run across memory are fetched this many at a time, to use whole cache lines.
constexpr int64_t kCrossingLines = 32;

// A block of lines in the (outer, axis, inner) view of an operand.
struct Batch {
  int64_t outer;
  int64_t outers;
  int64_t inner;
  int64_t inners;
};

class Stage {
 public:
  Stage() = default;
  Stage(const Tensor& grid, DataType seen_as) : grid_(&grid), seen_as_(seen_as) {}

  int64_t line_bytes() const { return grid_->dims()[1] * size_of(seen_as_); }

  void* open(const Batch& batch, bool is_input) {
    const Dims strides = grid_->strides();
    const int64_t length = grid_->dims()[1];
    const int64_t offset = batch.outer * strides[0] + batch.inner * strides[2];
    direct_ = grid_->dtype() == seen_as_ && (length == 1 || strides[1] == 1) &&
              (batch.inners == 1 || strides[2] == length) &&
              (batch.outers == 1 || strides[0] == batch.inners * length);
    if (direct_) return static_cast<char*>(grid_->header().data) + offset * size_of(seen_as_);
    const Shape shape{batch.outers, batch.inners, length};
    block_ = grid_->as_strided(shape, {strides[0], strides[2], strides[1]}, offset);
    if (buffer_.dims() != shape) buffer_ = empty(shape, seen_as_);
    if (is_input) buffer_.copy_(block_);
    return buffer_.data();
  }

  void write_back() {
    if (!direct_) block_.copy_(buffer_);
  }

 private:
  const Tensor* grid_ = nullptr;
  DataType seen_as_ = DataType::UNDEFINED;
  bool direct_ = false;
  Tensor block_;
  Tensor buffer_;
};

}  // namespace

void visit_lines(int axis, int64_t cost, std::initializer_list<LineOperand> inputs,
                 std::initializer_list<LineOperand> outputs, LineVisitor visitor) {
  if (outputs.begin()->tensor.numel() == 0) return;
  Tensor grids[kMaxLineOperands];
  Stage plans[kMaxLineOperands];
  int count = 0;
  for (const auto& operands : {inputs, outputs}) {
    for (const LineOperand& operand : operands) {
      grids[count] = around_axis(operand.tensor, axis);
      plans[count] = Stage(grids[count], operand.seen_as);
      ++count;
    }
  }
  const int64_t outers = grids[0].dims()[0];
  const int64_t length = grids[0].dims()[1];
  const int64_t inners = grids[0].dims()[2];
  const bool crosses =
      inners > 1 || std::abs(grids[0].strides()[0]) < std::abs(grids[0].strides()[1]);
  const int64_t lines = std::max(kBatchElements / length, crosses ? kCrossingLines : 1);
  const int64_t batch_inners = std::min(inners, lines);
  const int64_t batch_outers = std::min(outers, lines / batch_inners);
  const int64_t across = (inners - 1) / batch_inners + 1;
  const int64_t batches = ((outers - 1) / batch_outers + 1) * across;
  const int64_t work = batch_outers * batch_inners * length * cost;

  parallel_for(batches, Grain{kDefaultGrain / work}, [&](int64_t begin, int64_t end) {
    Stage stages[kMaxLineOperands];
    std::copy_n(plans, count, stages);
    for (int64_t number = begin; number < end; ++number) {
      const int64_t outer = number / across * batch_outers;
      const int64_t inner = number % across * batch_inners;
      const Batch batch{outer, std::min(batch_outers, outers - outer), inner,
                        std::min(batch_inners, inners - inner)};
      Lines first{};
      int64_t steps[kMaxLineOperands] = {};
      for (int i = 0; i < count; ++i) {
        first.data[i] = stages[i].open(batch, i < static_cast<int>(inputs.size()));
        steps[i] = stages[i].line_bytes();
      }
      visitor.visit(visitor.closure, first, steps, batch.outers * batch.inners);
      for (size_t i = inputs.size(); i < static_cast<size_t>(count); ++i) stages[i].write_back();
    }
  });
}

}  // namespace opwright::ops
