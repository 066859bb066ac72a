#include "python/bindings/tensor_object.h"

#include <pybind11/stl.h>

#include "python/bindings/arrays.h"
#include "python/bindings/bindings.h"
#include "python/bindings/dtypes.h"
#include "python/bindings/frameworks.h"
#include "python/bindings/gil.h"
#include "sdk/core/errors.h"
#include "sdk/core/text.h"

namespace opwright::python {
namespace {

using namespace pybind11::literals;

// As the protocol spells streams.
constexpr intptr_t kDoNotWait = -1;
constexpr intptr_t kDefaultStream = 1;

bool is_simulated(const Tensor& tensor) {
  return tensor.is_gpu() && sdk::backend_of(tensor.header()) == sdk::Backend::kCudaSimulator;
}

// Always a dense copy.
Tensor copy_to(const TensorObject& source, Place place) {
  Tensor copy;
  without_gil([&] {
    copy = Tensor::allocate(source.tensor.dims(), source.tensor.dtype(), place);
    std::optional<sdk::GpuScope> scope;
    if (source.tensor.is_gpu())
      scope.emplace(sdk::backend_of(source.tensor.header()), source.tensor.place().GetDeviceId(),
                    source.stream);
    copy.copy_(source.tensor);
  });
  return copy;
}

std::pair<int, int> dlpack_device_of(const TensorObject& self) {
  const dlpack::Device device = sdk::dlpack_device_of(self.tensor.place());
  return {device.type, device.index};
}

py::object export_capsule(const TensorObject& self, std::optional<intptr_t> stream,
                          std::optional<std::pair<int, int>> max_version,
                          std::optional<std::pair<int, int>> device, std::optional<bool> copy) {
  Tensor tensor = self.tensor;
  if (device && *device != dlpack_device_of(self)) {
    if (device->first != dlpack::kCpu || copy == false)
      throw py::buffer_error("this needs a copy to another device; use opwright.to_device");
    tensor = copy_to(self, CPUPlace());
  } else if (is_simulated(tensor)) {
    throw py::buffer_error(
        "the tensor is in the simulator, which no other library can read; use its numpy()");
  } else if (tensor.is_gpu()) {
    const sdk::GpuScope scope(sdk::Backend::kCudaNative, tensor.place().GetDeviceId(), self.stream);
    if (copy == true) tensor = tensor.clone();
    const intptr_t reader = stream.value_or(kDefaultStream);
    const auto as_stream = [](intptr_t number) {
      return number == kDefaultStream
                 ? nullptr
                 : reinterpret_cast<sdk::Stream>(number);  // NOLINT(performance-no-int-to-ptr)
    };
    if (reader != kDoNotWait)
      scope.gpu().hand_over(*sdk::storage_of(tensor), self.stream, as_stream(reader));
  } else if (copy == true) {
    tensor = tensor.clone();
  }
  return max_version && max_version->first >= 1
             ? capsule_of(sdk::to_dlpack<dlpack::Managed>(tensor))
             : capsule_of(sdk::to_dlpack<dlpack::Unversioned>(tensor));
}

py::object to_numpy(const TensorObject& self) {
  return array_from(self.tensor.is_gpu() ? copy_to(self, CPUPlace()) : self.tensor);
}

TensorObject to_device(py::handle array, const std::string& device) {
  const Subject subject{"argument", "x"};
  sdk::apply_backend_setting();
  const Place place = sdk::parse_device(device);
  const ArrayType* const type = array_type_of(array);
  if (type == nullptr && !is_array_like(array))
    sdk::fail(OW_ERROR_TYPE, "argument 'x' must be an array, not ", Py_TYPE(array.ptr())->tp_name);
  const Tensor source = type == nullptr ? tensor_from(array, subject)
                        : type->framework->is_own
                            ? tensor_in_object(array)
                            : values_of_framework_array(array, *type, subject);
  return {copy_to({source}, place)};
}

double time_on_gpu(const std::string& device, const py::function& work) {
  const sdk::GpuScope scope(sdk::current_backend_of("cuda"),
                            sdk::parse_device(device).GetDeviceId());
  return scope.gpu().time(scope.stream(), [&] { work(); });
}

}  // namespace

py::object tensor_object_from(Tensor tensor, sdk::Stream stream) {
  return py::cast(TensorObject{std::move(tensor), stream});
}

Tensor tensor_in_object(py::handle object) {
  return sdk::alias_of(object.cast<const TensorObject&>().tensor);
}

void bind_tensors(py::module_& module) {
  py::class_<TensorObject> type(module, "Tensor",
                                "An array on any device. `to_device` and ops make one.");
  type.attr("__module__") = "opwright";
  type.def_property_readonly(
          "shape",
          [](const TensorObject& self) { return py::tuple(py::cast(self.tensor.shape())); })
      .def_property_readonly("dtype",
                             [](const TensorObject& self) {
                               return py::reinterpret_borrow<py::object>(
                                   reinterpret_cast<PyObject*>(descriptor_of(self.tensor.dtype())));
                             })
      .def_property_readonly(
          "device", [](const TensorObject& self) { return sdk::concat(self.tensor.place()); })
      .def("numpy", to_numpy, "The elements: a copy if they are on a GPU, and else a view.")
      .def("__dlpack__", export_capsule, py::kw_only(), "stream"_a = py::none(),
           "max_version"_a = py::none(), "dl_device"_a = py::none(), "copy"_a = py::none())
      .def("__dlpack_device__", dlpack_device_of)
      // Or NumPy would take it for one opaque element.
      .def(
          "__array__",
          [](const TensorObject& self, const py::object& dtype, const py::object& copy) {
            if (self.tensor.is_gpu())
              throw py::type_error("the tensor is on a GPU; use its numpy()");
            return py::module_::import("numpy").attr("asarray")(to_numpy(self), dtype,
                                                                "copy"_a = copy);
          },
          "dtype"_a = py::none(), "copy"_a = py::none())
      .def("__repr__", [](const TensorObject& self) {
        return sdk::concat("<opwright.Tensor ", self.tensor.dtype(), " ", self.tensor.dims(),
                           " on ", self.tensor.place(),
                           is_simulated(self.tensor) ? ", simulated>" : ">");
      });
  module.def("to_device", to_device, "x"_a, "device"_a,
             R"(A dense copy of any array on "cpu", "cuda" or "cuda:N", as an opwright.Tensor.)");
  module.def("tensor_over", [](py::handle array) {
    return TensorObject{tensor_from(array, {"argument", "array"})};
  });
  module.def("time_on_gpu", time_on_gpu);
}

}  // namespace opwright::python
