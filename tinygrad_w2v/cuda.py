"""There is no GPU back end. These are the calls that programs make before they know that."""

from .compat.lacking import missing_name

__getattr__ = missing_name(__name__)


def is_available() -> bool:
    return False


def device_count() -> int:
    return 0


def manual_seed(seed: int) -> None:
    """Seed every GPU, of which there are none."""


manual_seed_all = manual_seed


def empty_cache() -> None:
    """Free every GPU's cache, of which there are none."""
