"""CuPy's arrays, on its current stream and with its memory pool."""

from typing import Any

import cupy

from opwright._frameworks.adapter import Adapter


class CuPy(Adapter):
    array_type = array_types = cupy.ndarray

    def to_capsule(self, array: Any) -> Any:
        return array.__dlpack__(stream=-1)  # The call runs on CuPy's own stream, so none need wait.

    def from_tensor(self, tensor: Any) -> Any:
        return cupy.from_dlpack(tensor) if tensor.device != "cpu" else tensor.numpy()

    def current_stream(self, index: int) -> int:
        with cupy.cuda.Device(index):
            return int(cupy.cuda.get_current_stream().ptr)

    @staticmethod
    def allocate(size: int, shape: list[int], dtype: str, index: int) -> tuple[int, object]:
        memory = cupy.cuda.alloc(size)
        return memory.ptr, memory


ADAPTER = CuPy("CuPy")
