"""What the recurrent layers compute: a state, carried through a sequence one step at a time.

Each function takes `x` of shape (steps, batch, features) or (steps, features), the first state and
the weights. It returns every step's `h`, and the last state.
"""

from typing import Any

import numpy as np

from ...core.ops import Array, op
from ...tensors import Tensor
from ...tensors.arrays import as_rows, evaluate
from ...tensors.families.elementwise import sigmoid
from ...tensors.families.joining import stack
from ...tensors.traced import Kept
from .layers import linear

State = list[Tensor]  # [h], or for an LSTM [h, c]
Weights = list[Any]  # for the input and for h; then a bias for each, or None


def rnn(x: Tensor, state: State, weights: Weights, squash: Any) -> tuple[Tensor, State]:
    """The state is made afresh at every step, so what came long ago fades."""
    (h,), (w_x, w_h, b_x, b_h), outputs = state, weights, []
    for step in linear(x, w_x, b_x):
        h = squash(step + linear(h, w_h, b_h))
        outputs.append(h)
    return stack(outputs), [h]


def gru(x: Tensor, state: State, weights: Weights) -> tuple[Tensor, State]:
    """One gate chooses between the old state and news, and another what the news may draw on."""
    (h,), (w_x, w_h, b_x, b_h), outputs = state, weights, []
    for x_reset, x_keep, x_news in zip(*linear(x, w_x, b_x).chunk(3, -1)):
        h_reset, h_keep, h_news = linear(h, w_h, b_h).chunk(3, -1)
        reset, keep = (x_reset + h_reset).sigmoid(), (x_keep + h_keep).sigmoid()
        news = (x_news + reset * h_news).tanh()
        h = news + keep * (h - news)
        outputs.append(h)
    return stack(outputs), [h]


def lstm(x: Tensor, state: State, weights: Weights) -> tuple[Tensor, State]:
    """A memory `c` lasts until a gate forgets it. Two more choose what goes in and comes out."""
    w_x, w_h, b_x, b_h = weights
    x = linear(x, w_x, None if b_x is None else b_x + b_h)
    y = x._apply_fused(_lstm, [x, *state, w_h])
    return y[:-1].clone(), [y[-2].clone(), y[-1].clone()]


@op(
    x=lambda dy, weight, kept: _through_time(dy, weight, kept).dz.T.reshape(kept.shape),
    h=lambda dy, weight, kept: _through_time(dy, weight, kept).dh.T,
    c=lambda dy, weight, kept: _through_time(dy, weight, kept).dc.T,
    weight=lambda dy, weight, kept: _through_time(dy, weight, kept).dz @ as_rows(kept.h[:-2]),
)
def _lstm(x: Array, h: Array, c: Array, weight: Array, kept: Kept) -> Array:
    """Every step's h, and then the last c. As one operation, it halves a training step."""
    h, c = h.T, c.T.copy()  # with a column for each case, each gate is one block of memory
    states, kept.steps, kept.shape, kept.dy = [h], [], x.shape, None
    for step in x:
        z = (weight @ h + step.T).reshape(4, *h.shape)
        write, forget, read = (evaluate(sigmoid, z[gate]) for gate in (0, 1, 3))
        news, old = np.tanh(z[2]), c
        c = forget * old + write * news
        h = read * (memory := np.tanh(c))
        states.append(h)
        kept.steps.append((write, forget, news, read, old, memory))
    kept.h = np.concatenate([*states, c]).reshape(len(x) + 2, *h.shape).swapaxes(1, -1).copy()
    return kept.h[1:]


def _through_time(dy: Array, weight: Array, kept: Kept) -> Kept:
    """The same lines backwards, from the last step to the first. All four formulas share it."""
    if kept.dy is not dy:
        dh, dc, dz = 0, dy[-1].T, []
        for t, (write, forget, news, read, old, memory) in reversed(list(enumerate(kept.steps))):
            dh = dh + dy[t].T
            dc = dc + dh * read * (1 - memory * memory)
            d_write, d_news = dc * news * write * (1 - write), dc * write * (1 - news * news)
            d_forget, d_read = dc * old * forget * (1 - forget), dh * memory * read * (1 - read)
            dz.append(np.concatenate([d_write, d_forget, d_news, d_read]))
            dh, dc = weight.T @ dz[-1], dc * forget
        kept.dy, kept.dh, kept.dc = dy, dh, dc
        kept.dz = np.concatenate([step.reshape(len(weight), -1) for step in dz[::-1]], 1)
    return kept
