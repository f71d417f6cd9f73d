"""Batches of sequences of unlike lengths: padded to one length, or packed without the padding."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from ...compat.lacking import torch_keywords
from ...tensors import Tensor
from ...tensors.creation import arange, as_tensor


class PackedSequence(NamedTuple):
    """Every sequence's first item, then every second item, and so on; the longest comes first.

    `batch_sizes` says how many sequences are still going at each step.
    """

    data: Tensor
    batch_sizes: Tensor
    sorted_indices: Tensor | None = None
    unsorted_indices: Tensor | None = None

    def to(self, *args: Any, **kwargs: Any) -> Self:
        """The same batch, with its data converted."""
        return self._replace(data=self.data.to(*args, **kwargs))


@torch_keywords
def pad_sequence(
    sequences: Sequence[Tensor], batch_first: bool = False, padding_value: float = 0.0
) -> Tensor:
    """Stack sequences, filling the end of each up to the length of the longest."""
    if not (sequences := list(sequences)):
        raise RuntimeError("received an empty list of sequences")
    first, sizes = sequences[0], (len(sequences), max(x.size(0) for x in sequences))
    padded = first.new_full((*sizes[:: 1 if batch_first else -1], *first.shape[1:]), padding_value)
    for i, x in enumerate(sequences):
        padded[(i, slice(len(x))) if batch_first else (slice(len(x)), i)] = x
    return padded


def pack_padded_sequence(
    input: Tensor, lengths: Any, batch_first: bool = False, enforce_sorted: bool = True
) -> PackedSequence:
    """Drop the padding, so that a recurrent layer stops each sequence at its own end."""
    x, lengths = input.transpose(0, 1) if batch_first else input, as_tensor(lengths).long()
    if lengths.shape != x.shape[1:2] or not 0 < lengths.min() <= lengths.max() <= len(x):
        raise RuntimeError(f"Expected {x.size(1)} lengths from 1 to {len(x)}, but got {lengths}")
    longest_first, order = lengths.sort(descending=True, stable=True)
    if enforce_sorted and not longest_first.equal(lengths):
        raise RuntimeError("`lengths` must be in decreasing order, or pass enforce_sorted=False")
    going = arange(longest_first[0].item())[:, None] < longest_first
    steps, places = going.nonzero(as_tuple=True)
    orders = () if enforce_sorted else (order, order.argsort())
    return PackedSequence(x[steps, order[places]], going.sum(1), *orders)


def pack_sequence(sequences: Sequence[Tensor], enforce_sorted: bool = True) -> PackedSequence:
    """Pack a list of sequences."""
    lengths = [len(x) for x in sequences]
    return pack_padded_sequence(pad_sequence(sequences), lengths, False, enforce_sorted)


def pad_packed_sequence(
    sequence: PackedSequence,
    batch_first: bool = False,
    padding_value: float = 0.0,
    total_length: int | None = None,
) -> tuple[Tensor, Tensor]:
    """The reverse of `pack_padded_sequence`: the padded batch, and the lengths."""
    data, sizes, order, _ = sequence
    if (steps := len(sizes) if total_length is None else total_length) < len(sizes):
        raise ValueError(f"total_length={steps} is less than the longest length, {len(sizes)}")
    going = arange(sizes[0].item()) < sizes[:, None]
    padded = data.new_full((steps, going.size(1), *data.shape[1:]), padding_value)
    padded[going.nonzero(as_tuple=True)] = data
    padded = padded.transpose(0, 1) if batch_first else padded
    if order is None:
        return padded, going.sum(0)
    return padded.index_select(int(not batch_first), back := order.argsort()), going.sum(0)[back]
