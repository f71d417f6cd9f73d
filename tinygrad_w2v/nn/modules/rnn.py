"""Recurrent layers' weights and shapes. `functional/recurrent.py` has the equations."""

import itertools
import math
from typing import Any

from ...compat.lacking import lacks
from ...tensors import Tensor
from ...tensors.families.joining import cat, stack
from .. import functional as F
from .. import init
from ..functional import recurrent
from ..functional.layers import probability
from ..functional.recurrent import State
from ..utils.rnn import PackedSequence
from .layer import describe, empty_parameter
from .module import Module

WEIGHTS = "weight_ih", "weight_hh", "bias_ih", "bias_hh"


class _Recurrent(Module):
    """What a cell, which takes one step, shares with a layer, which takes them all."""

    def _add_weights(self, suffix: str, inputs: int, *args: Any, **factory: Any) -> None:
        rows = self._gates * self.hidden_size
        shapes = [(rows, inputs), (rows, self.hidden_size), (rows,), (rows,)]
        for name, shape in zip(WEIGHTS if self.bias else WEIGHTS[:2], shapes):
            self.register_parameter(name + suffix, empty_parameter(shape, *args, **factory))

    def reset_parameters(self) -> None:
        """Draw every weight from ±1 / √hidden_size."""
        bound = 1 / math.sqrt(self.hidden_size)
        for weight in self.parameters():
            init.uniform_(weight, -bound, bound)

    def _first_state(self, hx: Any, x: Tensor, *shape: int) -> State:
        """The given state, checked to be of this shape, or zeros."""
        count, shape = 2 if self._gates == 4 else 1, (*shape, self.hidden_size)
        if hx is None:
            return [x.new_zeros(shape)] * count
        for part in (state := [hx[0], hx[1]] if count == 2 else [hx]):
            if part.shape != shape or part.dtype is not x.dtype:
                given = f"{tuple(part.shape)} of {part.dtype}"
                raise RuntimeError(f"Expected hidden size {shape} of {x.dtype}, got {given}")
        return state

    def _weights(self, suffix: str) -> list[Any]:
        return [getattr(self, name + suffix, None) for name in WEIGHTS]


class RNNCellBase(_Recurrent):
    """One step: `cell(input, state)` gives the next state."""

    def __init__(
        self, input_size: int, hidden_size: int, bias: bool = True, *args: Any, **factory: Any
    ) -> None:
        super().__init__()
        self.input_size, self.hidden_size, self.bias = input_size, hidden_size, bias
        self._add_weights("", input_size, *args, **factory)
        if not bias:
            self.bias_ih = self.bias_hh = None
        self.reset_parameters()

    def forward(self, input: Tensor, hx: Any = None) -> Any:
        if input.dim() not in (1, 2):
            raise ValueError(f"Expected input to be 1D or 2D, got {input.dim()}D instead")
        state = self._first_state(hx, input, *input.shape[:-1])
        _, state = self._steps(input[None], state, self._weights(""))
        return tuple(state) if len(state) == 2 else state[0]

    def extra_repr(self) -> str:
        usual = dict(bias=True, nonlinearity="tanh") if self._gates == 1 else dict(bias=True)
        return describe(self, "{input_size}, {hidden_size}", **usual)


class RNNBase(_Recurrent):
    """Every step: `layer(input, state)` gives each step's output, and the last state.

    `input` is (steps, batch, features), or with `batch_first` (batch, steps, features); or one
    sequence without a batch; or a `PackedSequence`. Each part of the state is of shape
    (layers · directions, batch, hidden_size).
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if hidden_size <= 0 or num_layers <= 0:
            raise ValueError("hidden_size and num_layers must be greater than zero")
        self.input_size, self.hidden_size, self.num_layers = input_size, hidden_size, num_layers
        self.bias, self.batch_first, self.dropout = bias, batch_first, float(probability(dropout))
        self.bidirectional, self.proj_size = bidirectional, proj_size
        for layer in range(num_layers):
            for suffix in (suffixes := self._suffixes(layer)):
                inputs = hidden_size * len(suffixes) if layer else input_size
                self._add_weights(suffix, inputs, device, dtype)
        self.reset_parameters()

    def _suffixes(self, layer: int) -> list[str]:
        """How the names of a layer's weights end, for each direction."""
        if self.proj_size:
            raise lacks("the argument proj_size=")
        return [f"_l{layer}", f"_l{layer}_reverse"] if self.bidirectional else [f"_l{layer}"]

    @property
    def all_weights(self) -> list[list[Tensor]]:
        """The parameters of each layer and direction."""
        suffixes = [suffix for layer in range(self.num_layers) for suffix in self._suffixes(layer)]
        return [self._weights(suffix)[: 4 if self.bias else 2] for suffix in suffixes]

    def __getstate__(self) -> dict[str, Any]:
        """With what torch needs to run a layer that was saved whole."""
        return vars(self) | dict(mode=self.mode, _all_weights=self.all_weights)

    def flatten_parameters(self) -> None:
        """Does nothing, as in torch on the CPU."""

    def forward(self, input: Any, hx: Any = None) -> Any:
        if isinstance(input, PackedSequence):
            groups = [list(same) for _, same in itertools.groupby(input.batch_sizes.tolist())]
            parts = input.data.split([sum(group) for group in groups])
            runs = [part.view(len(group), group[0], -1) for part, group in zip(parts, groups)]
            runs, state = self._run(runs, hx, input.sorted_indices)
            return input._replace(data=cat([run.flatten(0, 1) for run in runs])), state
        if input.dim() not in (2, 3):
            raise ValueError(f"Expected input to be 2D or 3D, got {input.dim()}D instead")
        (y,), state = self._run([input.transpose(0, -2) if self.batch_first else input], hx)
        return y.transpose(0, -2) if self.batch_first else y, state

    def _run(self, runs: list[Tensor], hx: Any, order: Any = None) -> tuple[list[Tensor], Any]:
        """Go through every layer. The steps come in runs: a new one starts when a sequence ends.

        `order` says where in the user's batch each sequence of the runs came from.
        """
        if runs[0].size(-1) != self.input_size or not len(runs[0]):
            raise RuntimeError(f"Expected one or more steps of input_size {self.input_size}")
        count = self.num_layers * len(self._suffixes(0))
        state = self._first_state(hx, runs[0], count, *runs[0].shape[1:-1])
        state = state if order is None else [h.index_select(1, order) for h in state]
        ends: list[State] = []
        for layer in range(self.num_layers):
            runs, ways = [F.dropout(x, self.dropout, self.training and layer > 0) for x in runs], []
            for suffix in self._suffixes(layer):
                outputs, now = [], [part[len(ends)] for part in state]
                for x in _in_order(runs, suffix):
                    going = slice(None, *x.shape[1:-1])  # the first sequences; the rest wait
                    y, new = self._steps(x, [h[going] for h in now], self._weights(suffix))
                    now = [cat([a, b[len(a) :]]) for a, b in zip(new, now)]
                    outputs.append(y)
                ways.append(_in_order(outputs, suffix))
                ends.append(now)
            runs = [cat(both, -1) for both in zip(*ways)] if self.bidirectional else ways[0]
        state = [stack(parts) for parts in zip(*ends)]
        state = state if order is None else [h.index_select(1, order.argsort()) for h in state]
        return runs, tuple(state) if len(state) == 2 else state[0]

    def extra_repr(self) -> str:
        usual = dict(num_layers=1, bias=True, batch_first=False, dropout=0, bidirectional=False)
        return describe(self, "{input_size}, {hidden_size}", **usual)


def _in_order(runs: list[Tensor], suffix: str) -> list[Tensor]:
    return [run.flip(0) for run in runs[::-1]] if suffix.endswith("reverse") else runs


class _Plain(_Recurrent):
    """The plain kind also takes a `nonlinearity`, as its fourth argument."""

    _gates = 1

    def __init__(self, *args: Any, nonlinearity: str = "tanh", **kwargs: Any) -> None:
        super().__init__(*args[:3], *args[4:], **kwargs)
        self.nonlinearity = args[3] if len(args) > 3 else nonlinearity
        if self.nonlinearity not in ("tanh", "relu"):
            raise ValueError(f"Unknown nonlinearity {self.nonlinearity!r}: use 'tanh' or 'relu'")
        self.mode = f"RNN_{self.nonlinearity.upper()}"

    def _steps(self, x: Tensor, state: State, weights: Any) -> tuple[Tensor, State]:
        return recurrent.rnn(x, state, weights, getattr(Tensor, self.nonlinearity))


class RNN(_Plain, RNNBase):
    """h = tanh(W x + U h) at each step. See `RNNBase` for the shapes."""


class RNNCell(_Plain, RNNCellBase):
    """One step of an `RNN`."""


class LSTM(RNNBase):
    """Long short-term memory: its state is a pair (h, c). See `RNNBase` for the shapes."""

    _steps, _gates, mode = staticmethod(recurrent.lstm), 4, "LSTM"


class LSTMCell(RNNCellBase):
    """One step of an `LSTM`."""

    _steps, _gates = staticmethod(recurrent.lstm), 4


class GRU(RNNBase):
    """A gated recurrent unit: a lighter `LSTM`, whose state is h alone."""

    _steps, _gates, mode = staticmethod(recurrent.gru), 3, "GRU"


class GRUCell(RNNCellBase):
    """One step of a `GRU`."""

    _steps, _gates = staticmethod(recurrent.gru), 3
