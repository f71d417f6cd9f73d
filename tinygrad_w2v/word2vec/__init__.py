"""Skip-gram word vectors, trained on the framework."""

from .pairs import Vocabulary, one_hot, skipgram_pairs
from .text import tokenize

__all__ = ["Vocabulary", "one_hot", "skipgram_pairs", "tokenize"]
