"""Apple's GPUs, which are not used."""

from ..cuda import is_available

is_built = is_available
