from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

from tinygrad_w2v.word2vec.vectors import rated_sets as _test_sets
from tinygrad_w2v.word2vec.vectors.word_vectors import WordVectors

QUESTIONS = datapath("questions-words.txt")
SMALL = WordVectors(
    ["man", "woman", "king", "queen", "café"],
    np.array([[1, 0, 0], [1, 1, 0], [1, 0, 2], [1, 1, 2], [-1, 0, 1]]),
)
PAIRS = "man\twoman\t8.5\nking\tqueen\t8.5\nman\tcafé\t1\nman\tmoon\t2\n"
ANALOGIES = ": royal\nman woman king queen\nman woman king café\nman woman sun moon\n"


def table(header, row):
    """PAIRS in another layout, where `n` and `other` are numbers that rank them otherwise."""
    pairs = enumerate(line.split("\t") for line in PAIRS.splitlines())
    rows = [row.format(n=n, a=a, b=b, score=score, other=n * n) for n, (a, b, score) in pairs]
    return "\n".join([header, *rows])


def write(tmp_path, text):
    (tmp_path / "set.txt").write_bytes(text.encode())
    return tmp_path / "set.txt"


@pytest.mark.parametrize("name", ["wordsim353.tsv", "simlex999.txt"])
@pytest.mark.parametrize("restrict", [300_000, 900])
def test_pair_scores_are_gensims(name, restrict):
    path = datapath("lee_fasttext.vec")  # has words in several cases
    ours = WordVectors.load(path).evaluate_word_pairs(datapath(name), restrict_vocab=restrict)
    pearson, spearman, unknown = KeyedVectors.load_word2vec_format(path).evaluate_word_pairs(
        datapath(name), restrict_vocab=restrict
    )
    assert ours.spearman == pytest.approx(spearman[0], abs=1e-9)
    assert ours.pearson == pytest.approx(pearson[0], abs=1e-5)
    assert 100 * ours.skipped / (ours.scored + ours.skipped) == pytest.approx(unknown)


@pytest.mark.parametrize("restrict", [300_000, 700])
def test_analogy_scores_are_gensims(restrict):
    # Vectors that answer some of the questions, with words in two cases to fold.
    rng, table = np.random.default_rng(0), {}
    offset = rng.normal(size=12)
    for line in Path(QUESTIONS).read_text().splitlines():
        if not line.startswith(":"):
            a, b = line.split()[:2]
            table.setdefault(a, rng.normal(size=12))
            table.setdefault(b, table[a] + offset + 0.4 * rng.normal(size=12))
    table |= {word.swapcase(): table[word] + 0.4 * rng.normal(size=12) for word in list(table)[::3]}
    words = rng.permutation(list(table)).tolist()
    vectors = WordVectors(words, np.array([table[word] for word in words]))
    theirs = KeyedVectors(12)
    theirs.add_vectors(words, vectors.vectors)

    ours = vectors.evaluate_word_analogies(QUESTIONS, restrict_vocab=restrict)
    accuracy, sections = theirs.evaluate_word_analogies(QUESTIONS, restrict_vocab=restrict)
    assert 0.1 < ours.accuracy == accuracy < 0.9
    assert ours.scored + ours.skipped == 19_544
    assert {name: (s.correct, s.scored - s.correct) for name, s in ours.sections.items()} == {
        s["section"]: (len(s["correct"]), len(s["incorrect"])) for s in sections[:-1]
    }


@pytest.mark.parametrize(
    "text",
    [
        PAIRS.replace("\t", ","),
        PAIRS.replace("\t", ", "),
        PAIRS.replace("\t", "   "),
        PAIRS.replace("\t", ";").replace(".", ","),
        PAIRS.replace("\t", ",").replace("\n", ",,\r\n") + ",,,\r\n",
        '"' + PAIRS.replace("\t", '","').replace("\n", '"\n"')[:-2],
        "\ufeff# a comment\n\n" + PAIRS.upper() + "# another",
        "My ratings\nWord 1\tWord 2\tHuman (mean)\n" + PAIRS,
        "word1 word2 mean score\n" + PAIRS.replace("é", "e\u0301").replace("\n", "\r"),
        PAIRS.replace("moon", "full moon"),
        PAIRS.replace("man\t", "man\t\t"),
        "Ratings of word pairs, by students\nword1,word2,score\n" + PAIRS.replace("\t", ","),
        table(",word1,word2,similarity", "{n},{a},{b},{score}"),  # pandas
        table("\tw1\tw2\tsd\tsim", "{n}\t{a}\t{b}\t{other}\t{score}"),
        table('"w1" "w2" "sd" "score"', '"{n}" "{a}" "{b}" {other} {score}'),  # R
        table("similarity,w1,w2,", "{score},{a},{b},{n}"),
        table("id;first;second;Rating", "{n};{a};{b};{score}"),
        table(",word1,word2,score", ",{a},{b},{score}"),  # a sheet that starts in column B
        table("Word 1,Word 2,Human (mean),1,2,3", "{a},{b},{score},{other},,{n}"),
        table("w1\tw2\tPOS\tSimLex999\tSimAssoc333\tSD(SimLex)", "{a}\t{b}\tN\t{score}\t{n}\t1"),
        table("", "{a}\t{b}\tV\t{score}\tSYNONYMS"),
    ],
)
def test_pairs_as_people_save_them(tmp_path, text):
    score = SMALL.evaluate_word_pairs(write(tmp_path, text))
    assert not _test_sets.TestSet(tmp_path / "set.txt").holds_analogies()
    assert (score.scored, score.skipped) == (3, 1)
    assert score.spearman == pytest.approx(3**0.5 / 2)  # ranks 2.5, 2.5, 1 against 2, 3, 1


@pytest.mark.parametrize(
    "text",
    [
        ANALOGIES,
        "\ufeff# a comment\n\n" + ANALOGIES.upper().replace("\n", "\r\n"),
        ANALOGIES.replace(" ", "\t"),
        ANALOGIES.removeprefix(": royal\n").replace(" ", ",").rstrip(),
    ],
)
def test_analogies_as_people_save_them(tmp_path, text):
    score = SMALL.evaluate_word_analogies(write(tmp_path, text))
    assert _test_sets.TestSet(tmp_path / "set.txt").holds_analogies()
    assert (score.correct, score.scored, score.skipped, score.accuracy) == (1, 2, 1, 0.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n", "holds no word pairs"),
        (PAIRS + "man king\n", "line 5: expected two words and a score"),
        (PAIRS + "man king nan\n", "line 5: expected two words and a score"),
        ("one two score\nman king n/a\n" + PAIRS, "line 2: expected two words and a score"),
        ("man 3\n" + PAIRS, "line 1: expected two words and a score"),
        ("man,king,6,5\n", r"--score-column .* from \['3', '4'\]"),
        (PAIRS + "man,king,6,5\n", "line 5: expected two words and a score"),
        *(
            (f"a\tb\tscore\nman\tking\t{cell}\n" + PAIRS, "line 2: expected two words and a score")
            for cell in ("", "inf", "#DIV/0!", "about 3")
        ),
        ("a,b,mean,sd\nman,king,,1\nman,woman,2,1\nking,queen,3,1\nman,café,1,0\n", "line 2: exp"),
        ("sun moon 1\nman king 2\n", "both words of 1 of its 2 pairs"),
        ("man woman 1\nman king 1\n", "all scores or all cosines are equal"),
    ],
)
def test_faulty_pairs_are_refused(tmp_path, text, message):
    with pytest.raises(ValueError, match=f"set.txt.*{message}"):
        SMALL.evaluate_word_pairs(write(tmp_path, text))


@pytest.mark.parametrize(
    ("text", "message"),
    [(ANALOGIES + "man woman king\n", "line 5: expected four words"), ("a b c d\n", "none of its")],
)
def test_faulty_analogies_are_refused(tmp_path, text, message):
    with pytest.raises(ValueError, match=f"set.txt.*{message}"):
        SMALL.evaluate_word_analogies(write(tmp_path, text))


def test_a_given_word_is_never_the_answer(tmp_path):
    vectors = WordVectors(SMALL.words[:3], SMALL.vectors[:3])
    assert vectors.evaluate_word_analogies(write(tmp_path, "man woman king man\n")).correct == 0


@pytest.mark.parametrize(
    ("header", "column"), [("a,b,Similarity,Relatedness", "relatedness"), ("", 4), ("", "4")]
)
def test_a_score_column_in_doubt_must_be_chosen(tmp_path, header, column):
    path = write(tmp_path, table(header, "{a},{b},{other},{score}"))
    for wrong in (None, "absent", 1):
        with pytest.raises(ValueError, match="--score-column"):
            SMALL.evaluate_word_pairs(path, score_column=wrong)
    score = SMALL.evaluate_word_pairs(path, score_column=column)
    assert score.spearman == pytest.approx(3**0.5 / 2)


@pytest.mark.parametrize("text", ["1 2 8\n3 4 9\n1 5 1", ",a,b,score\n0,1,2,8\n1,3,4,9\n2,1,5,1"])
def test_the_words_of_a_pair_may_be_numbers(tmp_path, text):
    score = WordVectors(range(1, 6), SMALL.vectors).evaluate_word_pairs(write(tmp_path, text))
    assert (score.scored, score.spearman) == (3, pytest.approx(1))
