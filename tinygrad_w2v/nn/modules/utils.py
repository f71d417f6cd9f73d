"""Helpers that programs import from here when they write a convolution of their own."""

from functools import partial

from ..functional.windows import sizes

_single, _pair = partial(sizes, dims=1), partial(sizes, dims=2)
