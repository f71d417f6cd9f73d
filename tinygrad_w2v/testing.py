"""Checking a computation against real torch, in one line. This needs torch installed."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

import tinygrad_w2v

from .compat.lacking import name_what_is_missing

name_what_is_missing()

# (rtol, atol): some rounding errors' worth of each dtype
_TOLERANCES = {"float32": (1e-4, 1e-5), "float64": (1e-9, 1e-11)}


def assert_matches_torch(
    function: Callable[..., Any],
    *inputs: Any,
    grad: bool = True,
    rtol: float | None = None,
    atol: float | None = None,
) -> None:
    """Run `function(torch, *inputs)` on torch and on tinygrad_w2v, from the same seed.

    Arrays among the inputs become tensors, and with `grad` those of floats require a gradient.
    The results' shapes, dtypes and values must agree, and so must the inputs' gradients.
    """
    import torch

    expected = _observe(torch, function, inputs, grad)
    actual = _observe(tinygrad_w2v, function, inputs, grad)
    if list(actual) != list(expected):
        raise AssertionError(f"tinygrad_w2v gave {list(actual)}, but torch gave {list(expected)}")
    # What passed through float32 anywhere is only as exact as float32.
    floats = {value.dtype.name for value in expected.values() if isinstance(value, np.ndarray)}
    default_rtol, default_atol = _TOLERANCES["float32" if "float32" in floats else "float64"]
    tolerances = default_rtol if rtol is None else rtol, default_atol if atol is None else atol
    for name, theirs in expected.items():
        if not _agree(ours := actual[name], theirs, *tolerances):
            ours, theirs = (f"{_kind(value)}\n{value}" for value in (ours, theirs))
            raise AssertionError(f"{name} differs\ntinygrad_w2v: {ours}\ntorch: {theirs}")


def _observe(
    torch: Any, function: Callable[..., Any], inputs: tuple[Any, ...], grad: bool
) -> dict[str, Any]:
    """All that is to be compared of one library's run, by name, as arrays and plain values."""
    tensors = list(inputs)
    for position, x in enumerate(inputs):
        if isinstance(x, np.ndarray):
            tensors[position] = torch.from_numpy(x.copy("K"))
            tensors[position].requires_grad_(grad and x.dtype.kind == "f")
    callers_state = torch.get_rng_state()
    torch.manual_seed(0)
    try:
        results = dict(_flatten("result", function(torch, *tensors)))
    finally:
        torch.set_rng_state(callers_state)

    seen = {name: _plain(torch, value) for name, value in results.items()}
    outputs = {name: y for name, y in results.items() if torch.is_tensor(y)}
    seen |= {f"{name}.requires_grad": y.requires_grad for name, y in outputs.items()}
    if roots := [y for y in outputs.values() if y.requires_grad]:
        # Uneven weights, since a plain sum hides errors: the gradient of softmax's is 0.
        random = np.random.default_rng(0)
        weights = [torch.tensor(random.uniform(0.5, 2, y.shape), dtype=y.dtype) for y in roots]
        torch.autograd.backward(roots, weights)
    for position, x in enumerate(tensors):
        if torch.is_tensor(x):
            seen[f"input {position} afterwards"] = _plain(torch, x)
            if x.is_leaf:
                seen[f"the gradient of input {position}"] = _plain(torch, x.grad)
    return seen


def _flatten(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, (tuple, list, Mapping)) and value:
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _flatten(f"{name}[{key!r}]", item)
    else:
        yield name, value


def _plain(torch: Any, value: Any) -> Any:
    if torch.is_tensor(value):
        return value.detach().to_dense().numpy().copy()
    return repr(value) if isinstance(value, (torch.dtype, torch.device)) else value


def _agree(ours: Any, theirs: Any, rtol: float, atol: float) -> bool:
    if _kind(ours) != _kind(theirs):
        return False
    if _kind(theirs).startswith("float"):
        return np.allclose(ours, theirs, rtol, atol, equal_nan=True)
    return bool(np.all(ours == theirs))


def _kind(value: Any) -> str:
    is_array = isinstance(value, np.ndarray)
    return f"{value.dtype} of shape {value.shape}" if is_array else type(value).__name__
