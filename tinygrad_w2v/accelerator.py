"""torch's newer way to ask for a GPU. The answer is the same as `cuda`'s."""

from .cuda import device_count, is_available  # noqa: F401


def current_accelerator(check_available: bool = False) -> None:
    """None: there is no GPU."""
