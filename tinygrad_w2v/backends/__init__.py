"""Switches for GPU libraries. As in torch without a GPU, setting them changes nothing."""

from ..compat.lacking import missing_name
from . import cudnn, mps

__getattr__ = missing_name(__name__)
