"""For a process that runs on the stand-in driver: its record, and frameworks to go with it."""

import ctypes as c
import sys
import types

import numpy as np

import opwright as ow

DRIVER = c.CDLL("libcuda.so.1")
DRIVER.stand_in_take_record.restype = c.c_char_p
POINTER_IN = c.PYFUNCTYPE(c.c_void_p, c.py_object, c.c_char_p)(
    ("PyCapsule_GetPointer", c.pythonapi)
)
X = np.arange(4, dtype="f4")


def record():
    return DRIVER.stand_in_take_record().decode().splitlines()


def current_context():
    context = c.c_void_p()
    DRIVER.cuCtxGetCurrent(c.byref(context))
    return context.value


def address_of(tensor):
    capsule = tensor.__dlpack__(stream=-1)
    return c.c_void_p.from_address(POINTER_IN(capsule, b"dltensor")).value


class Plain:
    """Knows the Python protocol alone."""

    def __init__(self, tensor):
        self.tensor = tensor

    def __dlpack__(self, **options):
        return self.tensor.__dlpack__(**options)


def install_cupy(stream):
    """A package of that name, with what its documentation says that we use."""
    cupy = sys.modules["cupy"] = types.ModuleType("cupy")
    cupy.ndarray = type("ndarray", (Plain,), {"__module__": "cupy"})
    cupy.allocated = []

    def alloc(size):
        memory = np.empty(size, "u1")
        cupy.allocated.append(size)
        return types.SimpleNamespace(ptr=memory.ctypes.data, memory=memory)

    def from_dlpack(tensor):
        tensor.__dlpack__(stream=stream)
        return cupy.ndarray(tensor)

    cupy.from_dlpack = from_dlpack
    cupy.cuda = types.SimpleNamespace(
        alloc=alloc,
        Device=lambda index: memoryview(b""),  # any context manager
        get_current_stream=lambda: types.SimpleNamespace(ptr=stream),
    )
    return cupy


def with_exchange_table(stream):
    """An array type with DLPack's table of C functions, as PyTorch's and Paddle's have."""
    kept = []

    def steal(tensor, out):
        capsule = tensor.__dlpack__(stream=-1, max_version=(1, 3))
        out[0] = POINTER_IN(capsule, b"dltensor_versioned")
        c.pythonapi.PyCapsule_SetDestructor(c.py_object(capsule), None)
        return 0

    def allocate(prototype, out, context, set_error):
        index = c.c_int32.from_address(prototype + 12).value
        size = c.POINTER(c.c_int64).from_address(prototype + 24)[0]
        kind.allocated.append((index, size))
        if size > 1 << 30:
            set_error(context, b"MemoryError", b"the pool is full")
            return -1
        memory = np.empty(size, "u1")
        return steal(ow._native.tensor_over(memory), out)

    def to_object(managed, out):
        result = kind(None)
        result.address = c.c_void_p.from_address(managed + 32).value
        out[0] = result
        c.pythonapi.Py_IncRef(c.py_object(result))
        return 0

    def current_stream(device, index, out):
        out[0] = stream + index
        return 0

    result = c.POINTER(c.c_void_p)
    set_error = c.CFUNCTYPE(None, c.c_void_p, c.c_char_p, c.c_char_p)
    functions = [
        c.CFUNCTYPE(c.c_int, c.c_void_p, result, c.c_void_p, set_error)(allocate),
        c.PYFUNCTYPE(c.c_int, c.py_object, result)(lambda array, out: steal(array.tensor, out)),
        c.PYFUNCTYPE(c.c_int, c.c_void_p, c.POINTER(c.py_object))(to_object),
        None,
        c.PYFUNCTYPE(c.c_int, c.c_int32, c.c_int32, result)(current_stream),
    ]
    table = (c.c_void_p * 7)(1 | 3 << 32, None, *(c.cast(each, c.c_void_p) for each in functions))
    new = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)(
        ("PyCapsule_New", c.pythonapi)
    )
    kept += [functions, table, b"dlpack_exchange_api"]
    members = {
        "__dlpack_c_exchange_api__": new(table, kept[-1], None),
        "kept": kept,
        "allocated": [],
    }
    kind = type("Array", (Plain,), members | {"__module__": "exchanging"})
    ow._frameworks.adapter_for(kind).array_type = kind
    return kind
