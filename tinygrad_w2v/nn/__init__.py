"""Models: `Module`, `Parameter`, layers and losses.

`modules/` has the layers, which hold weights and settings. `functional/` has what they compute.
"""

from . import functional, init, modules, utils
from .modules import *
from .parameter import Parameter
