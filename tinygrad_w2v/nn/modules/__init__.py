"""`Module` and the layers, in the files where torch has them. Start with `tree.py`."""

from .activation import *
from .attention import MultiheadAttention
from .batchnorm import BatchNorm1d, BatchNorm2d
from .container import ModuleDict, ModuleList, ParameterList, Sequential
from .conv import Conv1d, Conv2d
from .linear import Identity, Linear, NonDynamicallyQuantizableLinear
from .loss import *
from .module import Module
from .normalization import LayerNorm
from .pooling import *
from .rnn import GRU, LSTM, RNN, GRUCell, LSTMCell, RNNBase, RNNCell, RNNCellBase
from .sparse import Embedding, EmbeddingBag
