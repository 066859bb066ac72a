#include "python/bindings/frameworks.h"

#include <pybind11/stl.h>

#include <algorithm>
#include <unordered_map>

#include "python/bindings/bindings.h"
#include "python/bindings/gil.h"
#include "python/bindings/gpu_call.h"
#include "python/bindings/spare_headers.h"
#include "python/bindings/tensor_object.h"
#include "sdk/core/errors.h"
#include "sdk/core/text.h"
#include "sdk/exchange/dlpack.h"

namespace opwright::python {
namespace {

const dlpack::ExchangeApi* exchange_api_of(py::handle type) {
  const py::object capsule = py::getattr(type, "__dlpack_c_exchange_api__", py::none());
  if (PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api") == 0) return nullptr;
  const auto* api =
      py::reinterpret_borrow<py::capsule>(capsule).get_pointer<const dlpack::ExchangeApi>();
  while (api != nullptr && api->version.major != dlpack::Version().major) api = api->older;
  return api;
}

std::vector<Guard> guards_from(py::handle pairs) {
  std::vector<Guard> guards;
  for (const py::handle pair : pairs) guards.push_back({pair[py::int_(0)], pair[py::int_(1)]});
  return guards;
}

// The GIL guards both tables, which are never freed, and keep their keys alive.
const Framework& framework_of(const py::object& adapter) {
  static auto* const known = new std::unordered_map<PyObject*, Framework>;
  if (const auto found = known->find(adapter.ptr()); found != known->end()) return found->second;
  Framework framework{.adapter = adapter,
                      .name = adapter.attr("name").cast<std::string>(),
                      .exchange = exchange_api_of(adapter.attr("array_type")),
                      .is_own = adapter.attr("name").cast<std::string>() == "opwright",
                      .lends = adapter.attr("lends").cast<bool>(),
                      .allocate = adapter.attr("allocate"),
                      .grad_flag = adapter.attr("grad_flag")[py::int_(0)],
                      .usual_grad_flag = adapter.attr("grad_flag")[py::int_(1)],
                      .is_grad_enabled = adapter.attr("is_grad_enabled"),
                      .call_guards = guards_from(adapter.attr("call_guards")),
                      .array_guards = guards_from(adapter.attr("array_guards")),
                      .history_guards = guards_from(adapter.attr("history_guards")),
                      .complex_guards = guards_from(adapter.attr("complex_guards"))};
  if (const py::object found = adapter.attr("find_shortcut")(); !found.is_none()) {
    framework.shortcut = {.library = PyLong_AsVoidPtr(py::object(found.attr("library")).ptr()),
                          .thread_keys = found.attr("thread_keys").cast<std::string>(),
                          .keys_at = found.attr("keys_at").cast<size_t>(),
                          .plain_keys = found.attr("plain_keys").cast<uint64_t>(),
                          .history_at = found.attr("history_at").cast<size_t>()};
  }
  return known->try_emplace(adapter.ptr(), std::move(framework)).first->second;
}

[[gnu::noinline]] const ArrayType* look_up(PyTypeObject* type) {
  static auto* const known = new std::unordered_map<PyTypeObject*, ArrayType>;
  auto found = known->find(type);
  if (found == known->end()) {
    const py::handle kind(reinterpret_cast<PyObject*>(type));
    const py::object adapter =
        py::module_::import("opwright._frameworks").attr("adapter_for")(kind);
    if (adapter.is_none()) return nullptr;
    const ArrayType entry{&framework_of(adapter), exchange_api_of(kind),
                          adapter.attr("is_direct")(kind).cast<bool>()};
    found = known->try_emplace(type, entry).first;
    kind.inc_ref();
  }
  return &found->second;
}

bool are_usual(const std::vector<Guard>& guards, PyObject* array) {
  return std::ranges::all_of(guards, [&](const Guard& guard) {
    return owned(
               PyObject_Vectorcall(guard.function.ptr(), &array, array != nullptr ? 1 : 0, nullptr))
        .is(guard.usual);
  });
}

bool is_untracked_and_usual(py::handle array, const Framework& framework) {
  const bool is_ordinary = framework.shortcut && framework.shortcut->is_ordinary(array);
  if (is_ordinary && !framework.shortcut->has_history(array)) return true;
  const bool is_tracked =
      !framework.grad_flag.is_none() &&
      !owned(PyObject_GetAttr(array.ptr(), framework.grad_flag.ptr()))
           .is(framework.usual_grad_flag) &&
      owned(PyObject_CallNoArgs(framework.is_grad_enabled.ptr())).ptr() == Py_True;
  return !is_tracked && are_usual(framework.history_guards, array.ptr()) &&
         (is_ordinary || are_usual(framework.array_guards, array.ptr()));
}

// A deleter of its own marks the storage as that of an array, whose object is the owner.
void drop_lender(void* array) noexcept { drop_reference(array); }

struct Export {
  dlpack::View view{};
  py::object capsule = {};  // null if the view is lent
  bool read_only = false;
};

py::object capsule_from(py::handle array, const ArrayType& type) {
  if (type.exchange == nullptr) return type.framework->adapter.attr("to_capsule")(array);
  dlpack::Managed* managed = nullptr;
  if (type.exchange->managed_from_object(array.ptr(), &managed) != 0) return {};
  return capsule_of(managed);
}

// False if the framework refuses, with its exception set.
bool export_array(py::handle array, const ArrayType& type, Export& out) try {
  if (type.framework->lends && type.exchange != nullptr &&
      type.exchange->view_from_object != nullptr)
    return type.exchange->view_from_object(array.ptr(), &out.view) == 0;
  out.capsule = capsule_from(array, type);
  if (!out.capsule) return false;
  PyObject* const capsule = out.capsule.ptr();
  if (PyCapsule_IsValid(capsule, kCapsuleName<dlpack::Managed>) != 0) {
    const auto* managed =
        py::reinterpret_borrow<py::capsule>(capsule).get_pointer<dlpack::Managed>();
    if (managed->version.major != dlpack::Version().major) {
      py::set_error(PyExc_BufferError, "it has another major version of DLPack than 1");
      return false;
    }
    out.view = managed->view;
    // A write to a copy would be lost.
    out.read_only = (managed->flags & (dlpack::kReadOnly | dlpack::kIsCopied)) != 0;
  } else {
    const void* unversioned = PyCapsule_GetPointer(capsule, kCapsuleName<dlpack::Unversioned>);
    if (unversioned == nullptr) return false;
    out.view = static_cast<const dlpack::Unversioned*>(unversioned)->view;
  }
  out.read_only |= type.framework->adapter.attr("is_immutable").cast<bool>();
  return true;
} catch (py::error_already_set& error) {
  if (!error.matches(PyExc_Exception)) throw;
  error.restore();
  return false;
}

// The capsule stays unconsumed, so that its own destructor ends the export, under the GIL.
Tensor tensor_over(py::handle array, Export& exported) {
  sdk::ForeignMemory memory = sdk::memory_of(exported.view);
  memory.read_only = exported.read_only;
  memory.deleter = exported.capsule ? drop_reference : drop_lender;
  memory.owner = exported.capsule ? exported.capsule.release().ptr() : array.inc_ref().ptr();
  return spare_headers.wrap(memory);
}

// None unless the tensor lies in an input, and the framework has such a view of that.
OW_COLD py::object view_of_input(const Tensor& tensor, const Framework& framework) {
  const sdk::BorrowedStorage* const storage = borrowed_storage_of(tensor);
  if (storage == nullptr || storage->deleter != drop_lender || tensor.numel() == 0)
    return py::none();
  const py::handle input(static_cast<PyObject*>(storage->owner));
  const std::vector<int64_t> strides(tensor.strides().begin(), tensor.strides().end());
  if (array_type_of(input)->framework != &framework ||
      std::ranges::any_of(strides, [](int64_t step) { return step < 0; }))
    return py::none();
  return framework.adapter.attr("view")(
      input, name_of(tensor.dtype()), tensor.shape(), strides,
      static_cast<std::byte*>(tensor.header().data) - storage->begin);
}

Tensor own_copy_unless_alone(Tensor tensor) {
  const sdk::BorrowedStorage* const storage = borrowed_storage_of(tensor);
  const bool is_foreign =
      storage != nullptr && (storage->deleter == drop_lender || storage->deleter == drop_reference);
  const bool is_alone = !is_foreign && !sdk::is_shared(tensor) &&
                        (tensor.header().flags & (OW_TENSOR_CONTIGUOUS | OW_TENSOR_READ_ONLY)) ==
                            OW_TENSOR_CONTIGUOUS;
  return is_alone ? std::move(tensor) : tensor.clone();
}

Tensor on_host(Tensor tensor, const ArrayType& type) {
  if (!tensor.is_gpu()) return tensor;
  const GpuCall on_its_stream(*type.framework, tensor.header());
  return tensor.to(CPUPlace());
}

}  // namespace

std::pair<PyTypeObject*, const ArrayType*> latest_array_type;

bool Framework::allows_direct_call() const {
  return (shortcut && shortcut->is_thread_plain()) || are_usual(call_guards, nullptr);
}

const ArrayType* array_type_of(py::handle object) {
  PyTypeObject* const type = Py_TYPE(object.ptr());
  if (type == latest_array_type.first) return latest_array_type.second;
  // NumPy's own and plain numbers, without asking Python.
  if (is_array_like(object) || PyFloat_CheckExact(object.ptr()) || PyLong_Check(object.ptr()) ||
      PyComplex_CheckExact(object.ptr()))
    return nullptr;
  const ArrayType* const found = look_up(type);
  if (found != nullptr) latest_array_type = {type, found};
  return found;
}

Tensor tensor_from_framework(py::handle array, const ArrayType& type, const Subject& subject) {
  if (type.framework->is_own) return tensor_in_object(array);
  Export exported;
  if (!export_array(array, type, exported)) {
    const std::string reason = py::str(py::error_already_set().value());
    sdk::fail(OW_ERROR_TYPE, subject.role, " '", subject.name,
              "' cannot be read through DLPack: ", reason.substr(0, reason.find('\n')));
  }
  if (const char* obstacle = sdk::obstacle_in(exported.view))
    sdk::fail(OW_ERROR_TYPE, subject.role, " '", subject.name, "' ", obstacle);
  return tensor_over(array, exported);
}

Tensor try_tensor_from_framework(py::handle array, const ArrayType& type) {
  const Framework& framework = *type.framework;
  if (!type.is_direct) return {};
  if (framework.is_own) return tensor_in_object(array);
  if (!is_untracked_and_usual(array, framework)) return {};
  Export exported;
  if (!export_array(array, type, exported)) {
    PyErr_Clear();
    return {};
  }
  if (sdk::obstacle_in(exported.view) != nullptr ||
      (exported.view.type.code == dlpack::kComplex &&
       !are_usual(framework.complex_guards, array.ptr())))
    return {};
  return tensor_over(array, exported);
}

Tensor values_of_framework_array(py::handle array, const ArrayType& type, const Subject& subject) {
  if (Tensor tensor = try_tensor_from_framework(array, type); tensor.defined())
    return on_host(std::move(tensor), type);
  const py::object plain = type.framework->adapter.attr("values_of")(
      array, sdk::concat(subject.role, " '", subject.name, "'"));
  return is_array_like(plain)
             ? tensor_from(plain, subject)
             : on_host(tensor_from_framework(plain, *array_type_of(plain), subject), type);
}

py::object framework_array_from(Tensor tensor, const Framework& framework, bool may_view) {
  if (framework.is_own) return tensor_object_from(std::move(tensor));
  if (may_view && borrowed_storage_of(tensor) != nullptr) {
    if (py::object view = view_of_input(tensor, framework); !view.is_none()) return view;
  }
  tensor = own_copy_unless_alone(std::move(tensor));
  if (tensor.is_gpu()) {
    if (py::object array = array_in_allocation(tensor, framework); !array.is_none()) return array;
  }
  if (framework.exchange == nullptr)
    return framework.adapter.attr("from_tensor")(
        tensor_object_from(std::move(tensor), sdk::current_context().stream));
  void* array = nullptr;
  if (framework.exchange->managed_to_object(sdk::to_dlpack<dlpack::Managed>(std::move(tensor)),
                                            &array) != 0)
    throw py::error_already_set();
  return owned(array);
}

void bind_frameworks(py::module_& module) {
  module.def("as_numpy", [](const py::object& object, const std::string& name) {
    const ArrayType* const type = array_type_of(object);
    return type == nullptr
               ? object
               : array_from(values_of_framework_array(object, *type, {"argument", name}));
  });
}

}  // namespace opwright::python
