// The example's relu as a pybind11 extension, for float32 alone.
#include <pybind11/numpy.h>

namespace py = pybind11;

PYBIND11_MODULE(pybind_relu, module) {
  module.def("relu", [](const py::array_t<float, py::array::c_style>& x) {
    py::array_t<float> out(py::array::ShapeContainer(x.shape(), x.shape() + x.ndim()));
    const float* in = x.data();
    float* y = out.mutable_data();
    const py::ssize_t count = x.size();
    for (py::ssize_t i = 0; i < count; ++i) y[i] = in[i] < 0 ? 0 : in[i];
    return out;
  });
}
