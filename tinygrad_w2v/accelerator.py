"""torch's newer way to ask for a GPU. The answer is the same as `cuda`'s."""

from .compat.lacking import missing_name
from .cuda import device_count, is_available

__all__ = ["current_accelerator", "device_count", "is_available"]
__getattr__ = missing_name(__name__)


def current_accelerator(check_available: bool = False) -> None:
    return None
