"""Of torch's utilities, `data` and `tensorboard`."""

from ..compat.lacking import missing_name
from . import data

__getattr__ = missing_name(__name__)
