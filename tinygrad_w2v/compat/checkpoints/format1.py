"""Reading the files of release 0.1.0.

Such a file is numpy's npz: a zip of `.npy` arrays. The array "contents" holds UTF-8 JSON,
`{"format": "tinygrad_w2v", "version": 1, "value": ...}`. In the value, None, bools, numbers and
strings stand for themselves, and anything else is a list that starts with the name of its kind.
"""

import ast
import json
from collections import Counter, OrderedDict
from typing import Any

import numpy as np

from .. import devices, dtypes
from .values import array_from

_SEQUENCES = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_MAPPINGS = {kind.__name__: kind for kind in (dict, OrderedDict, Counter)}


def read(members: dict[str, Any], tensor: Any, parameter: Any, sparse: Any, size: Any) -> Any:
    """The value in the file. The functions make the kinds that they are named for."""
    arrays = {name.removesuffix(".npy"): _array(data) for name, data in members.items()}

    def decode(value: Any) -> Any:
        match value:
            case ["Tensor" | "Parameter" as kind, name, requires_grad]:
                plain = tensor(arrays[name], requires_grad)
                return plain if kind == "Tensor" else parameter(plain, requires_grad)
            case ["sparse", shape, rows, values]:
                return sparse(tensor(arrays[rows][None]), tensor(arrays[values]), tuple(shape))
            case ["array" | "scalar" | "bytes" as kind, name]:
                array = arrays[name]
                return array if kind == "array" else array[()] if kind == "scalar" else bytes(array)
            case ["dtype" | "device" as kind, name]:
                return dtypes.BY_NUMPY[np.dtype(name)] if kind == "dtype" else devices.device(name)
            case [kind, items] if kind in _MAPPINGS:
                return _MAPPINGS[kind]({decode(key): decode(item) for key, item in items})
            case [kind, items]:
                return (_SEQUENCES | {"Size": size})[kind]([decode(item) for item in items])
        return value

    return decode(json.loads(arrays["contents"].tobytes())["value"])


def _array(data: np.ndarray) -> np.ndarray:
    """The array in an `.npy`, without a copy."""
    start, encoding = {1: (10, "latin1"), 2: (12, "latin1"), 3: (12, "utf8")}[data[6]]
    end = start + int.from_bytes(data[8:start].data, "little")
    header = ast.literal_eval(data[start:end].tobytes().decode(encoding))
    dtype = np.lib.format.descr_to_dtype(header["descr"])
    return array_from(header["shape"], dtype, data[end:], header["fortran_order"])
