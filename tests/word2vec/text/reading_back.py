"""A source as the trainer will meet it."""

import io
import itertools

from tinygrad_w2v.word2vec.text.corpus import Corpus
from tinygrad_w2v.word2vec.text.reading import Reader, files_and_sentences


def corpus_of(source, *rules, phrases=False, checkpoint=None, **named_rules):
    reader = Reader(*rules, **named_rules)
    pieces = reader.read(*files_and_sentences(source, checkpoint))
    return Corpus(pieces, io.BytesIO(), reader.paragraphs, phrases)


def lines_of(source, *rules, **named_rules):
    corpus = corpus_of(source, *rules, **named_rules)
    places = zip(*corpus.read([(0, len(corpus))]))
    lines = itertools.groupby(places, key=lambda place: place[1])
    return [[corpus.words[word] for word, _ in line] for _, line in lines]
