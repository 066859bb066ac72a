"""Cases as the tables that suite files and reports hold."""

import base64
import dataclasses
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from opwright._suites.tables import at, with_keys
from opwright.testing import Case, TensorSpec
from opwright.testing._arguments import of_type
from opwright.testing._stored_arrays import MOST_VALUES_SPELLED, npy_bytes, storable

_CASE_KEYS = [field.name for field in dataclasses.fields(Case)]
_SPEC_KEYS = [field.name for field in dataclasses.fields(TensorSpec)]


def case_from(table: object, folder: Path) -> Case:
    """A .npy file is looked for in `folder`."""
    arguments = with_keys(table, _CASE_KEYS)
    inputs: list[Any] = []
    for position, item in enumerate(of_type(arguments.pop("inputs", []), list, "inputs")):
        with at(f"input {position}"):
            if item is None or (isinstance(item, str) and item.lower() == "none"):
                inputs.append(None)
            else:
                several = isinstance(item, list)
                inputs.append(
                    [_spec_from(each, folder) for each in item]
                    if several
                    else _spec_from(item, folder)
                )
    return Case(inputs, **arguments)


def _spec_from(table: object, folder: Path) -> Any:
    arguments = with_keys(table, _SPEC_KEYS)
    init = arguments.get("init")
    if isinstance(init, str) and init.lower().endswith(".npy"):
        arguments["init"] = folder / init
    elif isinstance(init, dict):
        content = base64.b64decode(with_keys(init, ["npy"]).get("npy", ""), validate=True)
        arguments["init"] = np.lib.format.read_array(io.BytesIO(content))
    return TensorSpec(**arguments)


def embed(array: np.ndarray[Any, Any]) -> object:
    return {"npy": base64.b64encode(npy_bytes(array)).decode()}


def table_of(value: Any, store: Callable[[np.ndarray[Any, Any]], object] = embed) -> Any:
    """Of a case. `store` gives what stands for an array that no short list can."""
    if isinstance(value, Case | TensorSpec):
        return table_of(value.given_fields(), store)
    if isinstance(value, dict):
        return {key: table_of(item, store) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [table_of(item, store) for item in value]
    if isinstance(value, np.ndarray):
        is_short = 0 < value.size <= MOST_VALUES_SPELLED and value.dtype.kind != "c"
        return storable(value).tolist() if is_short else store(value)
    return value.name if isinstance(value, np.dtype) else value
