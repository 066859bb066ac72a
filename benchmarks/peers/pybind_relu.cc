// The example's relu as a pybind11 extension, for float32 alone.
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

namespace py = pybind11;

namespace {

using Floats = py::array_t<float, py::array::c_style>;

Floats relu(const Floats& x) {
  Floats out(py::array::ShapeContainer(x.shape(), x.shape() + x.ndim()));
  const float* in = x.data();
  float* y = out.mutable_data();
  const py::ssize_t count = x.size();
  for (py::ssize_t i = 0; i < count; ++i) y[i] = in[i] < 0 ? 0 : in[i];
  return out;
}

}  // namespace

PYBIND11_MODULE(pybind_relu, module) {
  module.def("relu", [](const Floats& x) { return relu(x); });
  module.def("by_name", [](const Floats& x) { return relu(x); }, py::arg("x"));
  module.def("many", [](const Floats& a, const Floats&, const Floats&, const Floats&, const Floats&,
                        const Floats&, const Floats&, const Floats&, int, float, bool,
                        const std::vector<int64_t>&) { return relu(a); });
  module.def("listed", [](const std::vector<Floats>& all) { return relu(all[0]); });
}
