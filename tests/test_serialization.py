import io
import os
import random
from collections import OrderedDict

import numpy as np
import pytest
import torch as real_torch

import tinygrad_w2v as torch
from tinygrad_w2v import nn


def saved(value):
    buffer = io.BytesIO()
    torch.save(value, buffer)
    return buffer.getvalue()


def nest():
    return {
        "tensors": [torch.randn(2, 3).t(), torch.tensor(1), torch.ones(0, 2, dtype=torch.bool)],
        "weights": OrderedDict(w=nn.Parameter(torch.ones(1)), v=torch.ones(1, requires_grad=True)),
        3: (None, True, 2**70, 0.1, float("inf"), "é\ud800", b"\0", {1}, ["Tensor", "0", True]),
        ("odd", "key"): [torch.Size([2]), torch.float64, torch.device("cpu")],
        "numpy": [np.arange(3.0), np.float32(0.5), np.array(["word"]), np.float64(1), np.int64(2)],
    }


def test_a_nest_comes_back_with_its_types(tmp_path):
    value = nest()
    torch.save(value, tmp_path / "nest.pt")
    assert repr(torch.load(tmp_path / "nest.pt", map_location="cpu")) == repr(value)
    assert os.listdir(tmp_path) == ["nest.pt"]
    assert "contents" in np.load(tmp_path / "nest.pt", allow_pickle=False)


def test_tied_weights_stay_tied():
    weight = torch.ones(2)
    first, second = torch.load(io.BytesIO(saved([weight, weight.detach()])))
    first += 1
    assert second.tolist() == [2, 2]


def test_a_file_of_format_version_1_opens():
    contents = b"""{"format": "tinygrad_w2v", "version": 1, "value": ["OrderedDict",
        [["w", ["Tensor", "0", false]], [7, ["tuple", [1.5, null]]]]]}"""
    file = io.BytesIO()
    np.savez(file, contents=np.frombuffer(contents, np.uint8), **{"0": np.float32([1, 2])})
    file.seek(0)
    assert repr(torch.load(file)) == repr(
        OrderedDict([("w", torch.tensor([1.0, 2])), (7, (1.5, None))])
    )


@pytest.mark.parametrize("name, sparse", [("Adam", False), ("SGD", True), ("SparseAdam", True)])
def test_a_resumed_run_continues_exactly(name, sparse):
    def build():
        model = nn.Sequential(nn.Embedding(9, 4, sparse=sparse), nn.Dropout())
        options = {"momentum": 0.9} if name == "SGD" else {}
        optimizer = getattr(torch.optim, name)(model.parameters(), lr=0.1, **options)
        return model, optimizer, torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 20)

    def train(model, optimizer, schedule):
        for _ in range(10):
            optimizer.zero_grad()
            model(torch.randint(9, (5,))).sin().sum().backward()
            optimizer.step()
            schedule.step()
        return model[0].weight.tolist()

    parts = build()
    train(*parts)
    checkpoint = saved([[part.state_dict() for part in parts], torch.get_rng_state()])
    unbroken = train(*parts)
    parts, (states, rng) = build(), torch.load(io.BytesIO(checkpoint))
    for part, state in zip(parts, states):
        part.load_state_dict(state)
    torch.set_rng_state(rng)
    assert train(*parts) == unbroken


@pytest.mark.parametrize(
    "value, advice",
    [(nn.Linear(1, 1), "model.state_dict"), ([print], "convert it"), (np.array([None]), "convert")],
)
def test_what_needs_pickle_is_refused_and_the_old_file_kept(tmp_path, value, advice):
    (tmp_path / "model.pt").write_text("old")
    with pytest.raises(TypeError, match=advice):
        torch.save(value, tmp_path / "model.pt")
    assert (tmp_path / "model.pt").read_text() == "old"


@pytest.mark.parametrize("as_zip", [True, False])
def test_torchs_files_are_refused_with_advice(tmp_path, as_zip):
    real_torch.save(real_torch.ones(1), tmp_path / "x.pt", _use_new_zipfile_serialization=as_zip)
    with pytest.raises(RuntimeError, match="x.pt was written by torch.*convert it"):
        torch.load(tmp_path / "x.pt")


def test_two_saves_in_one_file_are_refused():
    with pytest.raises(RuntimeError, match="several saves"):
        torch.load(io.BytesIO(saved(1) + saved(2)))


def test_pickles_inside_and_newer_versions_are_refused():
    newer = np.frombuffer(b'{"format": "tinygrad_w2v", "version": 2}', np.uint8)
    for contents, message in (np.array([print]), "not written by save"), (newer, "version 2"):
        file = io.BytesIO()
        np.savez(file, contents=contents)
        with pytest.raises(RuntimeError, match=message):
            torch.load(io.BytesIO(file.getvalue()))


def test_a_damaged_file_is_refused_or_loads_unchanged():
    value, rng = nest(), random.Random(0)
    whole = saved(value)
    for size in range(0, len(whole), 37):
        with pytest.raises(RuntimeError, match="truncated"):
            torch.load(io.BytesIO(whole[:size]))
    for _ in range(500):
        damaged = bytearray(whole)
        damaged[rng.randrange(len(whole))] ^= 1 << rng.randrange(8)
        try:
            assert repr(torch.load(io.BytesIO(damaged))) == repr(value)
        except RuntimeError as error:
            assert "damaged" in str(error)
