// Which draws of a case are tried, and which smaller ones once it has failed.
#pragma once

#include "sdk/checking/cases/draw.h"

namespace opwright::sdk {

// The cases for an op that was given none: inputs of one open shape and dtype.
std::vector<Case> open_cases(const Schema& schema);

// Whether each input's shape is kAnyAxes and nothing else.
bool has_only_open_shapes(const Case& open);

struct SweepPlan {
  bool values = true;     // several scales, and special values; or else just one large scale
  bool extremes = false;  // values near overflow
  bool broadcast = false;
  bool brief = false;  // fewer and smaller shapes, for a check that makes many calls for each
};

class Sweep {
 public:
  // Throws if the case is unsound.
  Sweep(const Case& open, const Schema& schema);

  bool has_open_dtype() const;
  // Whether the case's author chose this very call, but for its layout.
  bool is_as_given(const Draw& draw) const;

  // The first is an ordinary one.
  std::vector<Draw> draws(DataType dtype, uint64_t seed, const SweepPlan& plan) const;
  // With a size for each named dimension that it lacks one for, large enough to time.
  Draw complete(Draw draw) const;
  // Simpler draws, the boldest first.
  std::vector<Draw> simpler(const Draw& draw) const;

 private:
  struct Dimension {
    std::vector<int64_t> given;  // sorted; empty for any size
    int64_t least = 0;
  };

  void add_dimension(const std::string& name, int64_t least);
  int64_t nearest_size(const std::string& name, int64_t wanted) const;
  // Sizes for the named dimensions, from `wanted` in turn, starting at `shift`.
  Draw with_sizes(std::vector<int64_t> axes, const std::vector<int64_t>& wanted,
                  size_t shift = 0) const;
  std::vector<Draw> shapes(bool brief) const;

  const Case& open_;
  std::map<std::string, Dimension> dimensions_;
  bool has_any_axes_ = false;
  bool has_open_values_ = false;
};

}  // namespace opwright::sdk
