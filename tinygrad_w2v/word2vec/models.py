"""Skip-gram, twice: with the exact softmax for small texts, and negative sampling for large."""

import tinygrad_w2v as torch
import tinygrad_w2v.nn.functional as F
from tinygrad_w2v import Tensor, nn


class SoftmaxSkipGram(nn.Module):
    """Predicts a context word from a centre word, by a softmax over the whole vocabulary."""

    def __init__(self, centres: Tensor, contexts: Tensor) -> None:
        super().__init__()
        self.centres = nn.Parameter(centres)
        self.contexts = nn.Parameter(contexts)

    def forward(self, counts: Tensor) -> Tensor:
        """The summed loss of a text in which word j is `counts[i, j]` times a context of word i."""
        return F.cross_entropy(self.centres @ self.contexts.T, counts, reduction="sum")


class SampledSkipGram(nn.Module):
    """Tells pairs that the text holds from pairs drawn at random, the negatives.

    It takes words in grids. Each row of a grid is a run of text, and the rows come from places
    far apart:

        the   quick  brown  fox        two words of a row are a true pair, if they are close
        sun   rises  in     the        two words of a column are a random pair
        at    six    in     summer

    So every vector that is looked up serves many pairs of both kinds, and all of them are scored
    by two batches of small matrix products.
    """

    def __init__(self, centres: Tensor, contexts: Tensor) -> None:
        super().__init__()
        self.centres = nn.Embedding.from_pretrained(centres, freeze=False, sparse=True)
        self.contexts = nn.Embedding.from_pretrained(contexts, freeze=False, sparse=True)

    def forward(self, grids: Tensor, true_weights: Tensor, random_weights: Tensor) -> Tensor:
        """The summed loss, each pair counting as often as its weight says.

        `grids` has the shape (grids, rows, columns), `true_weights` (grids, rows, columns,
        columns) and `random_weights` (grids, columns, rows, rows).
        """
        centres, contexts = self.centres(grids), self.contexts(grids)
        along_rows = centres @ contexts.transpose(2, 3)
        down_columns = centres.transpose(1, 2) @ contexts.permute(0, 2, 3, 1)
        true = torch.sum(true_weights * F.logsigmoid(along_rows))
        random = torch.sum(random_weights * F.logsigmoid(-down_columns))
        return -(true + random)
