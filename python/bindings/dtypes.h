// NumPy's dtypes and ours. bfloat16 is that of ml_dtypes, which is imported only when needed.
#pragma once

#include <opwright/dtype.h>

#include "python/bindings/numpy_api.h"

namespace opwright::python {

// UNDEFINED if we have no such dtype. Byte order is ignored.
DataType dtype_from(PyArray_Descr* descriptor);
// From anything that numpy.dtype() takes.
DataType dtype_from_object(py::handle object);
// A borrowed reference.
PyArray_Descr* descriptor_of(DataType dtype);

}  // namespace opwright::python
