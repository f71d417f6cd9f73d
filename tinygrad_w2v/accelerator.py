"""torch's newer way to ask for a GPU. The answer is the same as `cuda`'s."""

from .compat.lacking import missing_name
from .cuda import device_count, is_available  # noqa: F401

__getattr__ = missing_name(__name__)


def current_accelerator(check_available: bool = False) -> None:
    """None: there is no GPU."""
