#include "sdk/checking/tensor_scan.h"

#include <opwright/parallel.h>

#include "sdk/core/default_arithmetic.h"
#include "sdk/core/runtime.h"
#include "sdk/core/tile_buffer.h"

namespace opwright::sdk {
namespace {

constexpr int64_t kTilesPerChunk = 8;
constexpr int64_t kMaxChunks = 128;

enum Operand : uint8_t { kActual, kExpected, kPosition };

// What a run of tiles showed. The worst errors are located later, so here they name only a tile.
struct Tally {
  explicit Tally(RowJudge judge) : rows(std::move(judge)) {}

  void add(const ErrorScan& scan, const std::array<int64_t, kMeasures>& tiles, int64_t count) {
    if (scan.mismatched > 0 && total.mismatched == 0) total.worst = {-1, -1, -1};
    for (size_t m = 0; m < kMeasures && (scan.mismatched > 0 || total.mismatched == 0); ++m) {
      if (scan.worst[m] <= total.worst[m]) continue;
      total.worst[m] = scan.worst[m];
      worst_tiles[m] = tiles[m];
    }
    total.mismatched += scan.mismatched;
    total.error_sum += scan.error_sum;
    total.magnitude_sum += scan.magnitude_sum;
    total.largest_magnitude = std::max(total.largest_magnitude, scan.largest_magnitude);
    total.all_nan = scan.all_nan && (total.all_nan || elements == 0);
    elements += count;
  }

  bool wants_mismatch_at(int64_t position) const {
    return mismatches.size() < kMismatchesShown || position < mismatches.back();
  }
  void add_mismatch(int64_t position) {
    mismatches.insert(std::ranges::upper_bound(mismatches, position), position);
    if (mismatches.size() > kMismatchesShown) mismatches.pop_back();
  }

  void merge(const Tally& later) {
    add(later.total, later.worst_tiles, later.elements);
    for (const int64_t position : later.mismatches) add_mismatch(position);
    rows.merge(later.rows);
  }

  ErrorScan total;
  int64_t elements = 0;
  std::array<int64_t, kMeasures> worst_tiles{};
  std::vector<int64_t> mismatches;
  RowJudge rows;
};

class Pass {
 public:
  Pass(const Tensor& actual, const Tensor& expected, const Tolerance& tolerance)
      : actual_(actual.header()),
        expected_(expected.header()),
        tolerance_(tolerance),
        scanner_(scanner_for(actual.dtype())),
        rule_{std::max(0.5, tolerance.rtol), scanner_.smallest_step},
        row_length_(actual.ndim() > 0 ? actual.dim(-1) : 1),
        judges_rows_(tolerance.needs_likeness && row_length_ >= kShortestJudgedRow &&
                     row_length_ < actual.numel()),
        tiling_(make_tiling()) {}

  TensorScan run() const {
    const int64_t tiles = tiling_.count();
    const int64_t chunks = std::clamp<int64_t>(tiles / kTilesPerChunk, 1, kMaxChunks);
    std::vector<Tally> tallies(chunks, Tally(RowJudge(rule_, row_length_)));
    parallel_for(chunks, Grain{1}, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        int64_t number = tiles * i / chunks;
        for_each_tile(number, tiles * (i + 1) / chunks,
                      [&](const Pair& pair) { tally_tile(pair, number++, tallies[i]); });
      }
    });
    for (int64_t i = 1; i < chunks; ++i) tallies[0].merge(tallies[i]);
    return conclude(tallies[0]);
  }

 private:
  // One tile of both tensors, dense.
  struct Pair {
    const Tile& tile;
    const std::byte* actual;
    const std::byte* expected;
  };

  // A third operand, dense and without data, turns offsets into row-major positions.
  Tiling make_tiling() const {
    int64_t dense_strides[OW_MAX_RANK];
    int64_t step = 1;
    for (int axis = actual_.ndim - 1; axis >= 0; step *= actual_.shape[axis--]) {
      dense_strides[axis] = step;
    }
    OwTensor positions = actual_;
    positions.strides = dense_strides;
    const OwTensor* const operands[] = {&actual_, &expected_, &positions};
    return {{actual_.shape, actual_.ndim},
            operands,
            {.capacity = kTileBytes / size_of(scanner_.loop_dtype),
             .row_major = true,
             .keep_last_axis = judges_rows_}};
  }

  template <typename Visit>
  void for_each_tile(int64_t begin, int64_t end, const Visit& visit) const {
    TileBuffer actual(actual_, tiling_.steps(kActual), scanner_.loop_dtype, scanner_.loop_dtype);
    TileBuffer expected(expected_, tiling_.steps(kExpected), scanner_.loop_dtype,
                        scanner_.loop_dtype);
    tiling_.for_each(begin, end, [&](const Tile& tile) {
      visit(Pair{tile, static_cast<const std::byte*>(actual.read(tile, tile.offsets[kActual])),
                 static_cast<const std::byte*>(expected.read(tile, tile.offsets[kExpected]))});
    });
  }

  ErrorScan scan(const Pair& pair, int64_t begin, int64_t end, bool only_mismatched) const {
    const int64_t skipped = begin * size_of(scanner_.loop_dtype);
    return scanner_.scan(pair.actual + skipped, pair.expected + skipped, end - begin, tolerance_,
                         only_mismatched);
  }

  // The first element from `begin` on whose scan `shows` something. There must be one.
  template <typename Predicate>
  int64_t bisect(const Pair& pair, int64_t begin, bool only_mismatched,
                 const Predicate& shows) const {
    for (int64_t end = pair.tile.size(); end - begin > 1;) {
      const int64_t middle = begin + (end - begin) / 2;
      (shows(scan(pair, begin, middle, only_mismatched)) ? end : begin) = middle;
    }
    return begin;
  }

  int64_t position_of(const Tile& tile, int64_t element) const {
    const TileSteps steps = tiling_.steps(kPosition);
    return tile.offsets[kPosition] + element / tile.columns * steps.row +
           element % tile.columns * steps.column;
  }

  void tally_tile(const Pair& pair, int64_t number, Tally& tally) const {
    const int64_t size = pair.tile.size();
    const bool failed_before = tally.total.mismatched > 0;
    ErrorScan found = scan(pair, 0, size, failed_before);
    if (found.mismatched > 0 && !failed_before) found = scan(pair, 0, size, true);
    tally.add(found, {number, number, number}, size);

    for (int64_t from = 0, left = found.mismatched;
         left > 0 && tally.wants_mismatch_at(position_of(pair.tile, from)); ++from, --left) {
      from = bisect(pair, from, true, [](const ErrorScan& part) { return part.mismatched > 0; });
      tally.add_mismatch(position_of(pair.tile, from));
    }
    if (judges_rows_ && tally.total.mismatched == 0) tally_rows(pair, found, tally.rows);
  }

  void tally_rows(const Pair& pair, const ErrorScan& whole, RowJudge& rows) const {
    const int64_t columns = pair.tile.columns;
    // A row can break the rule only if one of its elements does.
    if (columns == row_length_ && whole.unlike == 0) return;
    for (int64_t begin = 0; begin < pair.tile.size(); begin += columns) {
      const ErrorScan row = pair.tile.rows == 1 ? whole : scan(pair, begin, begin + columns, false);
      rows.add(position_of(pair.tile, begin) / row_length_,
               {row.error_sum, row.magnitude_sum, columns});
    }
  }

  TensorScan conclude(Tally& tally) const {
    const ErrorScan& total = tally.total;
    TensorScan result{.mismatched = total.mismatched,
                      .first_mismatches = std::move(tally.mismatches),
                      .worst = total.worst,
                      .unlike = tally.rows.first_unlike(),
                      .largest_magnitude = total.largest_magnitude,
                      .all_nan = total.all_nan};
    const Sums sums{total.error_sum, total.magnitude_sum, tally.elements};
    if (tolerance_.needs_likeness && rule_.is_broken_by(sums)) result.unlike = {-1, sums};

    const bool failed = total.mismatched > 0;
    for (size_t m = 0; m < kMeasures; ++m) {
      if (total.worst[m] == 0 && !failed) continue;
      for_each_tile(tally.worst_tiles[m], tally.worst_tiles[m] + 1, [&](const Pair& pair) {
        const auto has_worst = [&](const ErrorScan& part) {
          return part.worst[m] == total.worst[m] && (part.mismatched > 0 || !failed);
        };
        result.worst_at[m] = position_of(pair.tile, bisect(pair, 0, failed, has_worst));
      });
    }
    return result;
  }

  const OwTensor& actual_;
  const OwTensor& expected_;
  const Tolerance& tolerance_;
  Scanner scanner_;
  LikenessRule rule_;
  int64_t row_length_;
  bool judges_rows_;
  Tiling tiling_;
};

}  // namespace

TensorScan scan_tensors(const Tensor& actual, const Tensor& expected, const Tolerance& tolerance) {
  const DefaultArithmetic with_subnormals;
  return Pass(actual, expected, tolerance).run();
}

}  // namespace opwright::sdk
