"""Of torch's utilities, `data`."""

from .._lacking import missing_name
from . import data

__getattr__ = missing_name(__name__)
