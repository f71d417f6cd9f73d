from ..cuda import is_available

is_built = is_available
