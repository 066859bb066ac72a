#include "sdk/core/reduction.h"

#include <opwright/parallel.h>

#include <cstdlib>
#include <numeric>
#include <vector>

#include "sdk/core/elementwise.h"
#include "sdk/core/errors.h"
#include "sdk/core/tensor_impl.h"
#include "sdk/core/tile_buffer.h"

namespace opwright::sdk {
namespace {

constexpr int64_t kRun = 256;
constexpr int64_t kTilesWanted = 8;
// Where order is free, longer runs save passes and cost no accuracy.
constexpr int64_t kAnyOrderRunBytes = kTileBytes;
// Lets a transposing read use whole cache lines.
constexpr int64_t kTransposedTileBytes = 4 * kTileBytes;

bool is_reduced(uint64_t axes, int64_t axis) { return (axes >> axis & 1) != 0; }

// `count` runs of `length` each along `axis`, from element `first` on, whose states go to position
// `first_state` on.
struct Runs {
  int axis;
  bool along_rows;  // whether a block holds a run in each row, or else in each column
  int64_t first;
  int64_t count;
  int64_t length;
  int64_t first_state;
};

class Pass {
 public:
  Pass(const OwReduction& job, const OwElementwise& map, Dims shape, const Runs& runs,
       const Tensor& output)
      : job_(job),
        map_(map),
        along_rows_(runs.along_rows),
        length_(runs.length),
        grid_(shape),
        views_(map.num_inputs + 1) {
    // Each operand is seen as a tensor over `grid_`, whose elements are the starts of runs.
    grid_[runs.axis] = runs.count;
    for (int i = 0; i <= map.num_inputs; ++i) {
      const bool is_output = i == map.num_inputs;
      const OwTensor& tensor = is_output ? output.header() : *map.inputs[i];
      View& view = views_[i];
      for (int a = 0; a < shape.size(); ++a) view.strides[a] = step_along(tensor, shape.size(), a);
      view.run_step = view.strides[runs.axis];
      view.first = (is_output ? runs.first_state : runs.first) * view.run_step;
      if (!is_output) view.strides[runs.axis] *= length_;
      view.header = tensor;
      view.header.flags = 0;
      view.header.ndim = shape.size();
      view.header.shape = grid_.data();
      view.header.strides = view.strides;
      operands_[i] = &view.header;
      if (!is_output)
        item_ = std::max(item_, widest_item_of(tensor, map.dtypes[i + 1], map.loop_dtypes[i + 1]));
    }
    item_ = std::max({item_, size_of(state_dtype()), size_of(DataType{map.loop_dtypes[0]})});
    if (map.loop != nullptr || job.strided_fold == nullptr) return;
    const DataType given{map.inputs[0]->dtype};
    holds_floats_ = state_dtype() == DataType::FLOAT64 && is_floating(given) && size_of(given) <= 4;
    needs_no_cast_ = given == (holds_floats_ ? DataType::FLOAT32 : state_dtype());
    if (holds_floats_) item_ = sizeof(float);
  }

  void run() {
    const bool crosses_memory = along_rows_ != is_run_fastest();
    tile_bytes_ = crosses_memory ? kTransposedTileBytes : along_rows_ ? kTileBytes : 2 * kTileBytes;
    tile_bytes_ = std::max(tile_bytes_, along_rows_ ? length_ * item_ : 0);
    const int64_t rows_wanted = along_rows_      ? length_
                                : crosses_memory ? std::min<int64_t>(length_, 32)
                                                 : 1;
    int64_t runs = tile_bytes_ / item_ / rows_wanted;
    if (!along_rows_ && !crosses_memory) {
      const int64_t all =
          std::accumulate(grid_.begin(), grid_.end(), int64_t{1}, std::multiplies());
      // Columns that need no buffer may be cut finer, so that each thread gets some.
      if (needs_no_cast_) runs = std::min(runs, (all / kTilesWanted / kRun + 1) * kRun);
    }
    const Tiling tiling(grid_, Operands(operands_, views_.size()),
                        {.capacity = runs, .rows = TilePlan::Rows::kSingle});
    const int64_t work = tiling.tile_size() * length_ * item_ * std::max<int64_t>(map_.cost, 1);
    parallel_for(tiling.count(), Grain{kGrainBytes / work},
                 [&](int64_t begin, int64_t end) { fold_tiles(tiling, begin, end); });
  }

 private:
  struct View {
    View() {}  // NOLINT(modernize-use-equals-default): would zero the strides
    OwTensor header;
    int64_t strides[OW_MAX_RANK];
    int64_t run_step;
    int64_t first;
  };

  DataType state_dtype() const { return DataType{job_.state_dtype}; }

  bool is_run_fastest() const {
    const View& lead = views_[0];
    for (int axis = 0; axis < grid_.size(); ++axis) {
      const int64_t step = grid_[axis] == 1 ? 0 : std::abs(lead.strides[axis]);
      if (step != 0 && step < std::abs(lead.run_step)) return false;
    }
    return true;
  }

  // What one thread needs to turn a block of the inputs into states.
  struct Workspace {
    std::vector<TileBuffer> inputs;
    std::unique_ptr<complex128[]> map_output;  // two tiles, aligned for any dtype
  };

  Workspace make_workspace(const Tiling& tiling) const {
    Workspace space;
    space.inputs.reserve(map_.num_inputs);
    for (int i = 0; i < map_.num_inputs; ++i) {
      const int64_t across = tiling.steps(i).column;
      const TileSteps steps = along_rows_ ? TileSteps{across, views_[i].run_step}
                                          : TileSteps{views_[i].run_step, across};
      const auto seen = [&](int32_t dtype) {
        return holds_floats_ ? DataType::FLOAT32 : DataType{dtype};
      };
      space.inputs.emplace_back(views_[i].header, steps, seen(map_.dtypes[i + 1]),
                                seen(map_.loop_dtypes[i + 1]), tile_bytes_);
    }
    if (map_.loop != nullptr) {
      space.map_output =
          std::make_unique_for_overwrite<complex128[]>(2 * tile_bytes_ / sizeof(complex128));
    }
    return space;
  }

  const void* read_states(Workspace& space, const Tile& starts, const Tile& block,
                          int64_t skipped) const {
    void* data[kMaxOperands] = {space.map_output.get()};
    for (int i = 0; i < map_.num_inputs; ++i) {
      const int64_t offset = starts.offsets[i] + views_[i].first + skipped * views_[i].run_step;
      data[i + 1] = const_cast<void*>(space.inputs[i].read(block, offset));
    }
    if (map_.loop == nullptr) return data[1];
    detail::check(map_.loop(map_.closure, data, block.size()));
    if (map_.loop_dtypes[0] == job_.state_dtype) return data[0];
    void* const states = static_cast<std::byte*>(data[0]) + tile_bytes_;
    converter(state_dtype(), DataType{map_.loop_dtypes[0]})(states, data[0], block.size());
    return states;
  }

  void fold(void* states, const void* items, const Tile& block, int64_t row_step) const {
    const int32_t along_rows = along_rows_ ? 1 : 0;
    if (!holds_floats_ && row_step == block.columns)
      return job_.fold(job_.closure, states, items, block.rows, block.columns, along_rows);
    job_.strided_fold(job_.closure, states, items, block.rows, block.columns, row_step, along_rows,
                      holds_floats_ ? 1 : 0);
  }

  void fold_tiles(const Tiling& tiling, int64_t begin, int64_t end) const {
    const View& lead = views_[0];
    const int64_t across = tiling.steps(0).column;
    const bool is_in_place = needs_no_cast_ && (along_rows_ ? lead.run_step : across) == 1;
    Workspace space = is_in_place ? Workspace() : make_workspace(tiling);
    const int last = map_.num_inputs;
    const int64_t state_bytes = size_of(state_dtype());
    TileBuffer output(views_[last].header, tiling.steps(last), state_dtype(), state_dtype(),
                      tiling.tile_size() * state_bytes);
    Tile block;
    tiling.for_each(begin, end, [&](const Tile& starts) {
      const int64_t offset = starts.offsets[last] + views_[last].first;
      void* const states = output.start_write(starts, offset);
      block.rows = along_rows_ ? starts.columns : length_;
      block.columns = along_rows_ ? length_ : starts.columns;
      if (!along_rows_)
        strided_copier(state_bytes)(states, {0, 1}, job_.identity, {0, 0}, 1, block.columns);
      if (is_in_place) {
        const auto* const data = static_cast<const std::byte*>(lead.header.data);
        fold(states, data + (starts.offsets[0] + lead.first) * item_, block,
             along_rows_ ? across : lead.run_step);
      } else if (along_rows_) {
        fold(states, read_states(space, starts, block, 0), block, block.columns);
      } else {
        for (int64_t done = 0; done < length_; done += block.rows) {
          block.rows = std::min(length_ - done, tile_bytes_ / item_ / block.columns);
          fold(states, read_states(space, starts, block, done), block, block.columns);
        }
      }
      output.finish_write(starts, offset);
    });
  }

  const OwReduction& job_;
  const OwElementwise& map_;
  bool along_rows_;
  int64_t length_;
  Shape grid_;
  std::vector<View> views_;
  const OwTensor* operands_[kMaxOperands] = {};
  int64_t item_ = 1;
  bool holds_floats_ = false;  // Blocks stay float32, and the fold widens them.
  bool needs_no_cast_ = false;
  int64_t tile_bytes_ = 0;
};

// The last reduced axis that holds a whole run, or else the longest, which shrinks the data most.
// Where order is free, a long axis that is dense in memory comes first. -1 if all have size 1.
int choose_axis(const OwReduction& job, Dims shape, const OwTensor& lead) {
  int best = -1;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (!is_reduced(job.axes, axis) || shape[axis] == 1) continue;
    if (job.any_order != 0 && shape[axis] >= kRun &&
        std::abs(step_along(lead, shape.size(), axis)) == 1) {
      return axis;
    }
    if (best < 0 || std::min(shape[axis], kRun) > std::min(shape[best], kRun) ||
        shape[axis] >= kRun) {
      best = axis;
    }
  }
  return best;
}

Tensor fold_axis(const OwReduction& job, const OwElementwise& map, Dims shape, int axis) {
  const DataType state{job.state_dtype};
  const bool is_last =
      std::all_of(shape.begin() + axis + 1, shape.end(), [](int64_t n) { return n == 1; });
  const bool along_rows =
      job.any_order != 0 ? is_last || std::abs(step_along(*map.inputs[0], shape.size(), axis)) == 1
                         : is_last;
  const int64_t run = job.any_order != 0 && along_rows ? kAnyOrderRunBytes / size_of(state) : kRun;
  const int64_t whole = shape[axis] / run;
  const int64_t rest = shape[axis] % run;
  Shape folded = shape;
  folded[axis] = whole + (rest != 0 ? 1 : 0);
  Tensor output = allocate_tensor(folded, state, CPUPlace());
  if (whole != 0) Pass(job, map, shape, {axis, along_rows, 0, whole, run, 0}, output).run();
  if (rest != 0)
    Pass(job, map, shape, {axis, along_rows, whole * run, 1, rest, whole}, output).run();
  return output;
}

Tensor fold_all_axes(const OwReduction& job, Dims shape) {
  int axis = choose_axis(job, shape, *job.map->inputs[0]);
  if (axis < 0) {
    const OwElementwise& map = *job.map;
    const Tensor mapped = map.loop != nullptr ? run_elementwise(map)
                                              : share(map.inputs[0]).cast(DataType{map.dtypes[1]});
    return mapped.cast(DataType{job.state_dtype});
  }
  Tensor states = fold_axis(job, *job.map, shape, axis);
  while ((axis = choose_axis(job, states.dims(), states.header())) >= 0) {
    OwTensor* const input = states.handle();
    const int32_t dtypes[] = {job.state_dtype, job.state_dtype};
    states = fold_axis(job, cast_job(&input, dtypes), states.dims(), axis);
  }
  return states;
}

}  // namespace

Shape reduced_shape(Dims shape, uint64_t axes, bool keep_dims) {
  Shape result;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (keep_dims || !is_reduced(axes, axis))
      result.push_back(is_reduced(axes, axis) ? 1 : shape[axis]);
  }
  return result;
}

Tensor identities(const OwReduction& job, Dims shape, Place place) {
  const DataType state{job.state_dtype};
  Tensor result = allocate_tensor(reduced_shape(shape, job.axes, job.keep_dims != 0), state, place);
  result.copy_(wrap_memory(
      {.data = const_cast<void*>(job.identity), .shape = {nullptr, 0}, .dtype = state}));
  return result;
}

Tensor run_reduction(const OwReduction& given) {
  const OwReduction job = in_full(given);
  const Shape shape = broadcast_shape(*job.map);
  if (std::ranges::find(shape, 0) != shape.end()) return identities(job, shape, CPUPlace());
  Tensor result = fold_all_axes(job, shape);
  result.reshape(reduced_shape(shape, job.axes, job.keep_dims != 0));
  return result;
}

}  // namespace opwright::sdk
