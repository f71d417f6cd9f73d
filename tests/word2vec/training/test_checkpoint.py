"""Stopping a run and resuming it, from this release's files and the last one's."""

import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import tinygrad_w2v as torch
from tests.word2vec.training.texts import FOX, METHODS, losses, topics, train
from tinygrad_w2v import word2vec
from tinygrad_w2v.word2vec.training import checkpoint, grids, trainers

# Release 0.1.0 wrote these from text.jsonl, which it read as plain text: each .run was stopped
# part of the way, and each .bin is what the same run gave unbroken.
FORMAT_1 = Path(__file__).parent / "format_1"


@METHODS
@pytest.mark.parametrize("stop", [0, 1, 4, 5])
def test_a_stopped_run_resumes_to_the_same_bytes(tmp_path, monkeypatch, capsys, negative, stop):
    monkeypatch.setattr(grids, "_ROUND", 2000)  # three rounds to an epoch
    monkeypatch.setattr(checkpoint, "_LEAST_PAUSE", 0)
    monkeypatch.setattr(checkpoint, "_WORK_PER_SAVE", 0)
    settings = {"negative": negative, "epochs": 2 if negative else 6}
    unbroken = word2vec.train(topics(), **settings)
    last_loss = losses(capsys.readouterr().err)[-1]

    kind = trainers.SampledTrainer if negative else trainers.SoftmaxTrainer
    run, numbers = kind.run, []

    def run_or_stop(self, rounds, threads):
        for number, result in zip(rounds, run(self, rounds, threads)):
            numbers.append(number)
            if len(numbers) == stop + 1:
                raise KeyboardInterrupt
            yield result

    monkeypatch.setattr(kind, "run", run_or_stop)
    with pytest.raises(KeyboardInterrupt):
        train(topics(), checkpoint=tmp_path / "run", **settings)
    for threads in (1, 3):  # the second time, there is nothing left to do
        resumed = word2vec.train(topics(), checkpoint=tmp_path / "run", threads=threads, **settings)
        assert resumed.vectors.tobytes() == unbroken.vectors.tobytes()
    assert numbers == [*range(stop + 1), *range(stop, 6)]
    assert losses(capsys.readouterr().err)[-1] == last_loss


@pytest.mark.parametrize(
    ("text", "change", "message"),
    [
        ([FOX[0][::-1]], {}, "another text"),
        (FOX, {"epochs": 3}, "--epochs 2, not 3"),
        (FOX, {"seed": 1}, "--seed 0, not 1"),
        (FOX, {"negative": 5}, "was made with"),
    ],
)
def test_a_checkpoint_of_another_run_is_refused_and_kept(tmp_path, text, change, message):
    path = tmp_path / "run"
    train(FOX, epochs=2, checkpoint=path)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=message):
        train(text, checkpoint=path, **{"epochs": 2} | change)
    assert path.read_bytes() == before


def test_another_file_is_not_taken_for_a_checkpoint(tmp_path):
    (tmp_path / "a.txt").write_text("the sun rises")
    torch.save({"weight": torch.ones(2)}, tmp_path / "model")
    for name in ("a.txt", "model"):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(ValueError, match="not a checkpoint"):
            train(FOX, checkpoint=tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


@METHODS
def test_a_damaged_checkpoint_is_refused_or_is_whole(tmp_path, negative):
    path, random = tmp_path / "run", np.random.default_rng(0)
    settings = {"negative": negative, "epochs": 2, "dim": 2, "checkpoint": path}
    expected, whole, refused = train(FOX, **settings).vectors, path.read_bytes(), 0
    for _ in range(200):
        start = random.integers(len(whole))
        rest = random.choice([start + 1, start + 4, start + 50, len(whole)])
        path.write_bytes(whole[:start] + random.bytes(random.choice([0, 1, 4])) + whole[rest:])
        try:
            assert np.array_equal(train(FOX, **settings).vectors, expected)
        except ValueError as error:
            assert "is damaged" in str(error)
            refused += 1
    assert refused > 150


@pytest.mark.parametrize("name", ["softmax", "sampled"])
def test_format_1_resumes_with_its_own_settings_and_reading(tmp_path, name):
    path = shutil.copy(FORMAT_1 / f"{name}.run", tmp_path)
    expected = word2vec.WordVectors.load(FORMAT_1 / f"{name}.bin")
    assert {"text", "york", "ful", "ﬁnd"} < set(expected.words)
    for _ in range(2):  # the second time from the file as we have saved it
        found = train(FORMAT_1 / "text.jsonl", checkpoint=path)
        assert found.words == expected.words
        products = [vectors.vectors @ vectors.vectors.T for vectors in (found, expected)]
        np.testing.assert_allclose(*products, atol=0.01)  # an axis may point either way


def test_a_checkpoint_holds_a_word_for_each_row(tmp_path):
    vectors = train(FOX, epochs=2, checkpoint=tmp_path / "run")
    state = torch.load(tmp_path / "run")
    assert state["words"] == vectors.words
    assert np.array_equal(state["model"]["centres"].numpy(), vectors.vectors)


def test_too_little_memory_is_not_damage(tmp_path, monkeypatch):
    def load(path):
        raise MemoryError

    train(FOX, epochs=1, checkpoint=tmp_path / "run")
    monkeypatch.setattr(torch, "load", load)
    with pytest.raises(MemoryError):
        train(FOX, epochs=1, checkpoint=tmp_path / "run")


def test_resuming_makes_no_copy_of_the_tables(tmp_path):
    text, peaks = np.arange(40_000).reshape(-1, 10), []
    for _ in range(2):
        tracemalloc.start()
        train(text, min_count=1, dim=200, epochs=1, threads=1, checkpoint=tmp_path / "run")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] <= peaks[0]
