// Whether a result resembles its reference as a whole, and row by row, however small both are.
#pragma once

#include <map>
#include <optional>

#include "sdk/checking/error_scan.h"

namespace opwright::sdk {

// Shorter rows of a right result can be all rounding noise.
inline constexpr int64_t kShortestJudgedRow = 8;

struct Sums {
  long double error = 0;
  long double magnitude = 0;
  int64_t count = 0;

  Sums& operator+=(const Sums& other) {
    error += other.error;
    magnitude += other.magnitude;
    count += other.count;
    return *this;
  }
};

struct LikenessRule {
  double share;  // of the summed magnitude that the summed error may reach
  double smallest_step;

  bool is_broken_by(const Sums& sums) const {
    return sums.magnitude > 0 &&
           sums.error >
               share * sums.magnitude + static_cast<long double>(sums.count) * smallest_step;
  }
};

// Judges each last-axis row once all its pieces have come, in whatever order.
class RowJudge {
 public:
  RowJudge(LikenessRule rule, int64_t row_length) : rule_(rule), row_length_(row_length) {}

  void add(int64_t row, Sums piece) {
    if (piece.count < row_length_) {
      const auto open = open_rows_.try_emplace(row).first;
      piece = open->second += piece;
      if (piece.count < row_length_) return;
      open_rows_.erase(open);
    }
    if (rule_.is_broken_by(piece)) note_unlike({row, piece});
  }

  void merge(const RowJudge& other) {
    for (const auto& [row, piece] : other.open_rows_) add(row, piece);
    if (other.first_unlike_) note_unlike(*other.first_unlike_);
  }

  using Row = std::pair<int64_t, Sums>;
  const std::optional<Row>& first_unlike() const { return first_unlike_; }

 private:
  void note_unlike(const Row& row) {
    if (!first_unlike_ || row.first < first_unlike_->first) first_unlike_ = row;
  }

  LikenessRule rule_;
  int64_t row_length_;
  std::map<int64_t, Sums> open_rows_;
  std::optional<Row> first_unlike_;
};

}  // namespace opwright::sdk
