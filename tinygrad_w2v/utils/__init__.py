"""Of torch's utilities, `data` and `tensorboard`."""

from . import data
