import os
from collections.abc import Callable
from inspect import Signature
from typing import Any

__version__: str
dtype_names: list[str]
init_names: list[str]
xla_handler: object
xla_gpu_handler: object

class Port:
    name: str
    keyword: str
    is_list: bool
    is_optional: bool
    is_written: bool
    in_place_of: int | None
    follows: int | None

class Attr:
    name: str
    keyword: str
    type: str
    has_default: bool
    default: Any

class Schema:
    name: str
    doc: str
    location: str
    inputs: list[Port]
    outputs: list[Port]
    attrs: list[Attr]
    out_keyword: str
    accepts_strided: bool
    is_elementwise: bool
    accepts_numbers: bool
    is_for_paddle: bool
    grad_order: int
    metadata: dict[str, str]

class Op:
    __name__: str
    __signature__: Signature
    schema: Schema
    grad: Op | None
    reference: str | Callable[..., Any] | None
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...
    def infer_shape(self, *args: Any, **kwargs: Any) -> Any: ...
    def infer_dtype(self, *args: Any, **kwargs: Any) -> Any: ...

class Tensor:
    shape: tuple[int, ...]
    dtype: Any
    device: str
    def __dlpack__(self, **options: object) -> object: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...
    def numpy(self) -> Any: ...

class ElementPair:
    path: tuple[int, ...]
    index: tuple[int, ...]
    actual: complex
    expected: complex

class WorstError:
    value: float
    at: ElementPair

class Comparison:
    passed: bool
    compared: int
    mismatched: int
    absolute: WorstError | None
    relative: WorstError | None
    ulps: WorstError | None
    first_mismatches: list[ElementPair]
    failures: list[str]
    warnings: list[str]
    def __bool__(self) -> bool: ...

class Check:
    def __init__(
        self,
        of_gradients: bool,
        op: Op,
        reference_name: str,
        reference: object,
        options: dict[str, object],
        /,
    ) -> None: ...
    def dtypes(self) -> list[str]: ...
    def fallback_dtypes(self) -> list[str]: ...
    def add(self, case: object, dtype: str | None, /) -> None: ...
    def add_own_cases(self) -> None: ...
    def sample(
        self, case: object, dtype: str, axes: list[int], sizes: dict[str, int], /
    ) -> tuple[list[Any], dict[str, Any], dict[str, Any]]: ...
    def finish(self, replay: Callable[[dict[str, Any]], str], /) -> dict[str, Any]: ...

def suggest(name: bytes, known: list[str], /) -> str: ...
def build(
    name: str,
    *,
    sources: list[bytes],
    inline_sources: list[tuple[bytes, bool]],
    cxx_flags: list[bytes],
    cuda_flags: list[bytes],
    link_flags: list[bytes],
    compile_args: dict[str, list[bytes]],
    include_paths: list[bytes],
    library_paths: list[bytes],
    dependencies: list[bytes],
    cuda_archs: list[str],
    cache_directory: bytes,
    as_paddle: bool,
    log: Callable[[str], None] | None,
) -> tuple[str, str, str]: ...
def load_library(file: str | os.PathLike[str], /) -> dict[str, Op]: ...
def declare(op: Op, written: list[str], facts: dict[str, object], /) -> None: ...
def builtin_ops() -> dict[str, Op]: ...
def include_paths() -> list[str]: ...
def default_cache_directory() -> str: ...
def has_backend(device: str, backend: str) -> bool: ...
def select_backend(device: str, backend: str, /) -> str: ...
def num_threads() -> int: ...
def instruction_set() -> str: ...
def compare(
    actual: object, expected: object, rtol: float | None, atol: float | None, equal_nan: bool, /
) -> Comparison: ...

_Check = Callable[[object, object, float | None, float | None, bool], Comparison | None]
check_close: _Check
check_exact: _Check
check_loose: _Check

def declared(op: Op, key: str, /) -> object: ...
def show_call_as(function: Callable[..., Any], /) -> None: ...
def call_plain(op: Op, args: tuple[Any, ...], kwargs: dict[str, Any], /) -> Any: ...
def call_functional(op: Op, /, *args: Any, **kwargs: Any) -> list[Any]: ...
def bind(op: Op, /, *args: Any, **kwargs: Any) -> tuple[list[Any], dict[str, Any], Any]: ...
def grad_links(
    forward: Schema, grad: Schema, /
) -> tuple[list[tuple[bool, bool, int]], list[int]]: ...
def library_image(schema: Schema, /) -> list[memoryview] | None: ...
def tensor_over(array: object, /) -> Tensor: ...
def to_device(x: object, device: str) -> Tensor: ...
def time_on_gpu(device: str, work: Callable[[], object], /) -> float: ...
def current_backend(device: str, /) -> str: ...
def describe_toolchain() -> list[tuple[str, str, bool]]: ...
def as_numpy(array: object, name: str, /) -> Any: ...
def register_xla_call(
    key: int,
    op: Op,
    inputs: list[Any],
    attrs: dict[str, Any],
    input_buffers: list[list[int]],
    output_buffers: list[list[int]],
    /,
) -> None: ...
