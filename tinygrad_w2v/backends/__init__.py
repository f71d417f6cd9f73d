"""Switches for GPU libraries. As in torch without a GPU, setting them changes nothing."""

from . import cudnn, mps
