"""Whole runs: what is learned, what is chosen, what is refused, and that nothing is lost."""

import io
import re
import sys
import tempfile
from collections import Counter

import numpy as np
import pytest

import tinygrad_w2v as torch
from tests.word2vec.training.texts import FOX, METHODS, losses, topics, train
from tinygrad_w2v import word2vec
from tinygrad_w2v.word2vec.training import progress, trainers
from tinygrad_w2v.word2vec.training.settings import choose_settings


@METHODS
def test_words_of_one_topic_become_neighbours(negative, capsys):
    vectors = word2vec.train(topics(), negative=negative)
    for word in vectors.words:
        assert {near[0] for near, _ in vectors.most_similar(word, topn=9)} == {word[0]}
    printed = capsys.readouterr()
    assert printed.out == ""
    assert losses(printed.err)[-1] < 0.7 * losses(printed.err)[0]


def test_a_sentence_trains_down_to_the_entropy_of_its_counts(capsys):
    word2vec.train(FOX)
    reported = losses(capsys.readouterr().err)
    assert reported[0] == pytest.approx(np.log(8), abs=1e-4)
    assert reported[-1] == pytest.approx(40.909235 / 30, abs=0.005)


@pytest.mark.parametrize("settings", [{}, {"sample": 0, "window": 10, "negative": 20}])
def test_a_long_text_of_two_words_does_not_diverge(settings):
    vectors = train([["tick", "tock"] * 100_000], epochs=1, **settings)
    assert np.isfinite(vectors.vectors).all()


def test_a_sentence_can_be_sampled_too():
    vectors = train(FOX, negative=3, dim=7)
    assert vectors.words[0] == "the"
    assert vectors.vectors.shape == (8, 7)
    assert np.isfinite(vectors.vectors).all()


@pytest.mark.parametrize("seed", range(3))
def test_the_article_pairs_its_opposites(seed):
    vectors = train(word2vec.ARTICLE, dim=3, seed=seed)
    for word, opposite in [("sunrise", "sunset"), ("morning", "evening"), ("rises", "sets")]:
        assert opposite in dict(vectors.most_similar(word, topn=3))


@METHODS
def test_the_seed_alone_decides_the_bytes(negative):
    def run(**settings):
        return train(topics(), negative=negative, epochs=3, **settings).vectors.tobytes()

    assert run(threads=1) == run(threads=2) == run(threads=7) != run(seed=1)


def test_training_leaves_the_global_generators_alone():
    def draws(work):
        torch.manual_seed(1)
        np.random.seed(1)
        work()
        return torch.rand(1).item(), np.random.rand()

    assert draws(lambda: train(FOX, negative=1, epochs=1)) == draws(lambda: None)


@METHODS
def test_training_works_inside_no_grad(negative):
    with torch.no_grad():
        inside = train(FOX, negative=negative, epochs=2)
    assert np.array_equal(inside.vectors, train(FOX, negative=negative, epochs=2).vectors)


def test_a_file_and_its_token_lists_give_the_same_vectors(tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(" ".join(line) for line in topics()))
    from_file, from_lists = (train(text, epochs=3) for text in (tmp_path / "a.txt", topics()))
    assert from_file.words == from_lists.words
    assert np.array_equal(from_file.vectors, from_lists.vectors)


def test_no_temporary_file_is_left(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    train(FOX, epochs=1)
    assert not list(tmp_path.iterdir())


@METHODS
@pytest.mark.parametrize("change", [{"window": 1}, {"lr": 0.01}, {"sample": 1e-3}, {"epochs": 4}])
def test_no_setting_is_ignored(negative, change):
    usual = {"negative": negative, "epochs": 3}
    assert (train(topics(), **usual).vectors != train(topics(), **usual | change).vectors).any()


def test_the_printed_settings_repeat_the_run(capsys):
    first = word2vec.train(topics(), negative=2, epochs=2)
    printed = re.findall(r"--(\S+) (\S+)", capsys.readouterr().err)
    settings = {name.replace("-", "_"): eval(value) for name, value in printed}
    assert len(settings) == 8
    assert np.array_equal(train(topics(), **settings).vectors, first.vectors)


@pytest.mark.parametrize(
    ("words", "exact", "min_count", "dim"),
    [(9, True, 1, 24), (5_000, False, 1, 24), (150_000, False, 5, 100), (10**8, False, 5, 100)],
)
def test_defaults_follow_the_size_of_the_text(words, exact, min_count, dim):
    chosen = choose_settings(words, {})
    assert (chosen.negative == 0, chosen.min_count, chosen.dim) == (exact, min_count, dim)


@pytest.mark.parametrize("groups", [4, 16, 22])
def test_short_lines_of_items_are_not_learned_by_heart(groups):
    random = np.random.default_rng(groups)
    baskets = []
    for group in random.integers(groups, size=250 * groups):  # a thousand words for each group
        size = random.integers(2, 7)
        owners = np.where(random.random(size) < 0.15, random.integers(groups, size=size), group)
        baskets.append(20 * owners + (20 * random.random(size) ** 2).astype(int))
    vectors = train(baskets)
    near = [(item, other) for item in vectors.words for other, _ in vectors.most_similar(item)]
    assert np.mean([int(item) // 20 == int(other) // 20 for item, other in near]) > 0.97


@pytest.mark.parametrize(
    ("keyword", "advice"),
    [("vector_size", "use dim"), ("workers", "use threads"), ("sg", "skip-gram"), ("dimm", "dimm")],
)
def test_gensims_keywords_name_ours(keyword, advice):
    with pytest.raises(TypeError, match=advice):
        train(FOX, **{keyword: 1})


def test_the_vectors_know_their_counts():
    vectors = train(FOX, epochs=1)
    assert dict(zip(vectors.words, vectors.counts)) == Counter(FOX[0])


def test_a_word_that_the_output_cannot_hold_is_refused_before_training(tmp_path, capsys):
    with pytest.raises(ValueError, match="'New York'"):
        word2vec.train([["New York", "city"]], output=tmp_path / "a.vec")
    assert capsys.readouterr().err == ""


def test_subwords_bring_like_spellings_closer():
    lines = [
        [word.replace("a0", "walking").replace("b0", "walkings") for word in line]
        for line in topics()
    ]
    plain, blended = train(lines), train(lines, subwords=True)
    assert blended.similarity("walking", "walkings") > plain.similarity("walking", "walkings") + 0.1
    assert blended.most_similar("c1")[0][0][0] == "c"


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ([], {}, "empty"),
        ([[], []], {}, "empty"),
        ([["sun"]], {}, "no pair.*--window"),
        ([["sun", "sun"]], {}, "no pair"),
        ([["sun"], ["moon"]], {"negative": 5}, "on one line.*--paragraphs"),
        (FOX, {"min_count": 2}, "--min-count 2 leaves no pair"),
        (FOX, {"min_count": 9}, "--min-count 9 leaves no pair"),
        (FOX, {"sample": 1e-30, "negative": 5}, "--sample 1e-30 leaves no pair"),
        (FOX, {"sample": 1e-200}, "--sample 1e-200 leaves no pair"),
        (FOX, {"dim": 0}, "--dim must be"),
        (FOX, {"dim": 2.5}, "--dim must be"),
        (FOX, {"epochs": "3"}, "--epochs must be"),
        (FOX, {"window": 10**30}, "--window must be"),
        (FOX, {"negative": -1}, "--negative must be"),
        (FOX, {"threads": 0}, "--threads must be"),
        (FOX, {"seed": -1}, "--seed must be"),
        (FOX, {"lr": 0}, "--lr must be"),
        (FOX, {"lr": float("nan")}, "--lr must be"),
        (FOX, {"sample": -1}, "--sample must be"),
    ],
)
def test_what_cannot_be_trained_is_refused_by_name(text, settings, message):
    with pytest.raises(ValueError, match=message):
        train(text, **settings)


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        (FOX, {"dim": 10**13}),
        (FOX, {"dim": 10**11, "negative": 5}),
        ([["a", "b"] * 10**5], {"window": 10**7}),
        ([map(str, range(500_000))], {"negative": 0, "min_count": 1}),
    ],
)
def test_settings_that_cannot_fit_in_memory_are_refused(text, settings):
    with pytest.raises(MemoryError, match="GB of memory"):
        train(text, **settings)


@METHODS
@pytest.mark.parametrize(("lr", "epochs"), [(1e3, 3), (1e30, 1), (1e30, 20), (1e300, 1)])
@pytest.mark.parametrize("text", [FOX, list(topics())], ids=["sentence", "topics"])
def test_a_diverging_run_stops(negative, lr, epochs, text):
    with pytest.raises(FloatingPointError, match="diverged.*--lr"):
        train(text, negative=negative, epochs=epochs, lr=lr)


def test_a_log_gets_few_whole_lines_and_a_terminal_a_status(monkeypatch):
    def printed(terminal):
        stream = io.StringIO()
        stream.isatty = lambda: terminal
        monkeypatch.setattr("sys.stderr", stream)
        word2vec.train(FOX, epochs=50)
        return stream.getvalue()

    monkeypatch.setattr(progress, "_PAUSE_ON_A_TERMINAL", 0)
    log, terminal = printed(False), printed(True)
    assert "\r" not in log
    assert log.count("\n") == terminal.count("\n") == 13
    assert len(losses(terminal)) == 50
    assert re.search(r"epoch 50/50 +100% +loss [\d.]+ +[\d,]+ words/s +0:00 left\n$", log)


def test_a_closed_standard_error_does_not_cost_the_run(monkeypatch):
    monkeypatch.setattr("sys.stderr", io.StringIO())
    sys.stderr.close()
    assert len(word2vec.train(FOX, epochs=1)) == 8


def test_the_output_never_replaces_the_checkpoint(tmp_path):
    with pytest.raises(ValueError, match="named twice"):
        train(FOX, output=tmp_path / "run", checkpoint=tmp_path / "run")
    assert not list(tmp_path.iterdir())


def test_a_frequent_words_many_pairs_in_one_step_do_not_overshoot(monkeypatch):
    random, losses = np.random.default_rng(0), []
    step = trainers.SampledTrainer._gradients

    def recorded(*arguments):
        loss, pairs, *grads = step(*arguments)
        losses.append((loss, pairs))
        return loss, pairs, *grads

    monkeypatch.setattr(trainers.SampledTrainer, "_gradients", recorded)
    words = np.minimum(random.zipf(1.3, 400_000), 20_000).astype(str)
    train([words.tolist()], epochs=1, sample=0, negative=8, dim=32, threads=1)
    steps = np.add.reduceat(losses, range(0, len(losses), 4))  # of four shards each
    assert max(steps[:, 0] / steps[:, 1]) < 1.01 * 9 * np.log(2)  # an untrained model's loss


@pytest.mark.parametrize(
    "source_in",
    [lambda folder: folder, lambda folder: (folder / "a.txt",), lambda folder: folder.glob("*")],
    ids=["folder", "tuple", "iterator"],
)
def test_the_output_never_replaces_a_text(source_in, tmp_path):
    text = tmp_path / "a.txt"
    text.write_text("the sun rises in the east\n")
    with pytest.raises(ValueError, match="would replace the input"):
        word2vec.train(source_in(tmp_path), output=text, epochs=2, quiet=True)
    assert text.read_text() == "the sun rises in the east\n"
