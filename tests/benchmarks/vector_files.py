"""Loading, saving, querying and scoring vectors, and each command, beside gensim.

The vectors are random, with the words of gensim's evaluation sets among the most frequent. A
command is timed as a whole process, beside a script that does the same with gensim.

Run by itself on a file of trained vectors, it counts how often `guess` sees through a typo.
"""

import random
import string
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from gensim.test.utils import datapath

from tinygrad_w2v.word2vec.vectors.word_vectors import WordVectors

PAIRS = datapath("wordsim353.tsv")
QUESTIONS = Path(datapath("questions-words.txt")).read_text().splitlines()
SENTENCE = [*" ".join(QUESTIONS[1:400:80]).lower().split()[:19], "unheard-of"]
GENSIM_PLOT = """
import numpy as np, matplotlib.pyplot as plt
x = v.vectors[:120] - v.vectors[:120].mean(0)
x = x @ np.linalg.svd(x)[2][:2].T
plt.scatter(*x.T)
for word, point in zip(v.index_to_key, x): plt.annotate(word, point)
plt.savefig(out + '.png')
"""


def make_files(folder, count, dim=100):
    """Have gensim write the vectors in both formats, unless they are there from an earlier run."""
    paths = {kind: str(folder / f"{count}.{kind}") for kind in ("txt", "bin")}
    if not all(Path(path).exists() for path in paths.values()):
        rng = np.random.default_rng(0)
        tested = " ".join([*QUESTIONS, Path(PAIRS).read_text()]).lower().split()
        letters = rng.integers(ord("a"), ord("z") + 1, (2 * count, 12), np.uint8)
        invented = [row[: 4 + n % 9].tobytes().decode() for n, row in enumerate(letters)]
        words = list(dict.fromkeys(tested + invented))[:count]
        vectors = KeyedVectors(dim)
        vectors.add_vectors(words, rng.normal(0, 0.4, (count, dim)))
        for kind, path in paths.items():
            vectors.save_word2vec_format(path, binary=kind == "bin")
    return paths


def jobs(folder, count):
    """Each job's name, then our way and gensim's way to do it."""
    paths, out = make_files(folder, count), str(folder / "out")
    questions = folder / "questions.txt"  # one in twenty: gensim takes minutes over all of them
    questions.write_text("\n".join([": all", *[q for q in QUESTIONS if ":" not in q][::20], ""]))
    ours = WordVectors.load(paths["bin"])
    theirs = KeyedVectors.load_word2vec_format(paths["bin"], binary=True)

    for kind, path in paths.items():
        yield (
            f"load .{kind}",
            partial(WordVectors.load, path),
            partial(KeyedVectors.load_word2vec_format, path, binary=kind == "bin"),
        )
        yield (
            f"load .{kind}, first tenth",
            partial(WordVectors.load, path, limit=count // 10),
            partial(
                KeyedVectors.load_word2vec_format, path, binary=kind == "bin", limit=count // 10
            ),
        )
        yield (
            f"save .{kind}",
            partial(ours.save, f"{out}.{kind}"),
            partial(theirs.save_word2vec_format, f"{out}.{kind}", binary=kind == "bin"),
        )
    queries = {
        "lookup x1000": lambda v: [v["king"] for _ in range(1000)],
        "similarity x1000": lambda v: [v.similarity("king", "queen") for _ in range(1000)],
        "most_similar": lambda v: v.most_similar("king"),
        "most_similar, 3 words": lambda v: v.most_similar(["king", "woman"], ["man"]),
        "most_similar, topn=None": lambda v: v.most_similar("king", topn=None),
        "most_similar_cosmul": lambda v: v.most_similar_cosmul(["king", "woman"], ["man"]),
        "similar_by_vector": lambda v: v.similar_by_vector(v["king"]),
        "get_mean_vector, 20 words": lambda v: v.get_mean_vector(SENTENCE),
        "n_similarity, 10 and 10": lambda v: v.n_similarity(SENTENCE[:10], SENTENCE[10:]),
        "doesnt_match, 4 words": lambda v: v.doesnt_match(SENTENCE[:4]),
        "score word pairs": lambda v: v.evaluate_word_pairs(PAIRS),
        "score 978 analogies": lambda v: v.evaluate_word_analogies(questions),
    }
    for name, query in queries.items():
        yield name, partial(query, ours), partial(query, theirs)

    # gensim guesses only from a fastText model, which has trained a vector for each run.
    fasttext = FastTextKeyedVectors(ours.vector_size, 3, 6, bucket=100_000)
    fasttext.vectors_ngrams = ours.vectors[np.arange(100_000) % count]
    typo = "granddaugter"
    yield (
        "guess, first call",
        lambda: WordVectors(ours.words, ours.vectors, copy=False).guess(typo),
        lambda: fasttext[typo],
    )
    yield "guess, later calls", lambda: ours.guess(typo), lambda: fasttext[typo]

    preamble = (
        f"from gensim.models import KeyedVectors; out = {out!r}\n"
        f"v = KeyedVectors.load_word2vec_format({paths['bin']!r}, binary=True)\n"
    )
    commands = {
        ("similar", "king"): "print(v.most_similar('king'))",
        ("analogy", "man", "king", "woman"): "print(v.most_similar(['king', 'woman'], ['man']))",
        ("evaluate", PAIRS, questions): (
            f"v.evaluate_word_pairs({PAIRS!r}); v.evaluate_word_analogies({str(questions)!r})"
        ),
        ("plot", "-o", f"{out}.png"): GENSIM_PLOT,
        ("convert", f"{out}.txt"): "v.save_word2vec_format(out + '.txt')",
    }
    for (name, *arguments), script in commands.items():
        yield (
            f"command {name}",
            partial(python, "-m", "tinygrad_w2v", name, paths["bin"], *arguments),
            partial(python, "-c", preamble + script),
        )


def python(*arguments):
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)


def mistype(word, rng):
    """The word with one letter dropped, added, changed, or swapped with the next."""
    at, letter = rng.randrange(len(word) - 1), rng.choice(string.ascii_lowercase)
    one, two = word[at : at + 2]
    slip = rng.choice([two, letter + one + two, letter + two, two + one])
    return word[:at] + slip + word[at + 2 :]


def score_guesses(vectors):
    rng, found, refused = random.Random(1), 0, 0
    words = [word for word in vectors.words[:10_000] if len(word) > 3 and word.isalpha()]
    typos = {mistype(word, rng): word for word in rng.sample(words, min(len(words), 1000))}
    typos = {typo: word for typo, word in typos.items() if typo not in vectors}
    for typo, word in typos.items():
        try:
            found += word in dict(vectors.similar_by_vector(vectors.guess(typo)))
        except KeyError:
            refused += 1
    print(f"{len(typos)} typos: {found} have their word in the ten nearest, {refused} no guess")


if __name__ == "__main__":
    score_guesses(WordVectors.load(sys.argv[1]))
