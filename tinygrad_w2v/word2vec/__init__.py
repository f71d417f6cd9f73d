"""Skip-gram word vectors, trained on the framework."""

from .pairs import Vocabulary, one_hot, skipgram_pairs
from .text.tokens import tokenize
from .training.run import ARTICLE, train
from .vectors.word_vectors import WordVectors

__all__ = ["ARTICLE", "Vocabulary", "WordVectors", "one_hot", "skipgram_pairs", "tokenize", "train"]
