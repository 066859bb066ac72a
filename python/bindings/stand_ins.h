// Written arrays that C++ cannot address. The kernel writes a copy, which is then copied back.
#pragma once

#include <vector>

#include "python/bindings/numpy_api.h"

namespace opwright::python {

class StandIns {
 public:
  bool empty() const { return pairs_.empty(); }
  void add(py::handle original, py::object copy) {
    pairs_.emplace_back(py::reinterpret_borrow<py::object>(original), std::move(copy));
  }
  void copy_back() const;

 private:
  std::vector<std::pair<py::object, py::object>> pairs_;
};

// The runtime sees only the copies, so this checks the originals. Each is an array, a list of them,
// or None.
void check_no_shared_bytes(const std::vector<py::handle>& written);

}  // namespace opwright::python
