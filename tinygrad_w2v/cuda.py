"""There is no GPU back end. These are the calls that programs make before they know that."""


def is_available() -> bool:
    """False: there is no GPU."""
    return False


def device_count() -> int:
    """0: there is no GPU."""
    return 0


def memory_allocated(device: object = None) -> int:
    """0: no memory is in use on a GPU."""
    return 0


max_memory_allocated = memory_reserved = memory_allocated
is_bf16_supported = is_available


def manual_seed(seed: int) -> None:
    """Seed every GPU, of which there are none."""


manual_seed_all = manual_seed


def empty_cache() -> None:
    """Free every GPU's cache, of which there are none."""
