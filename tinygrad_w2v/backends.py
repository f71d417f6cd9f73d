"""Switches for GPU libraries. As in torch without a GPU, setting them changes nothing."""

from types import SimpleNamespace

from ._lacking import missing_name
from .cuda import is_available

__getattr__ = missing_name(__name__)

mps = SimpleNamespace(is_available=is_available, is_built=is_available)
cudnn = SimpleNamespace(is_available=is_available, deterministic=False, benchmark=False)
