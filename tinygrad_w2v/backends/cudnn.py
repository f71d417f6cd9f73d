"""cuDNN is for GPUs, so its switches change nothing."""

from ..cuda import is_available as is_available

enabled, deterministic, benchmark = True, False, False
