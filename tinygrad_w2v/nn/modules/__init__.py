"""`Module` and the layers, in the files where torch has them. Start with `tree.py`."""

from .activation import *
from .container import ModuleDict, ModuleList, ParameterList, Sequential
from .linear import Identity, Linear
from .loss import *
from .module import Module
from .sparse import Embedding
