"""Checkpoints: ours in torch, torch's here, and those in `format_1`, which release 0.1.0 wrote."""

import argparse
import gzip
import io
import os
import sys
import tracemalloc
import zipfile
from collections import Counter, OrderedDict, defaultdict
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
import torch as real_torch

import tinygrad_w2v as torch
from tinygrad_w2v import nn

FORMAT_1 = Path(__file__).parent / "format_1"
each_way = pytest.mark.parametrize(
    "writer, reader",
    [(torch, torch), (torch, real_torch), (real_torch, torch)],
    ids=["here", "to torch", "from torch"],
)


def saved(value, writer=torch):
    file = io.BytesIO()
    writer.save(value, file)
    return file.getvalue()


def trip(value, writer=torch, reader=torch, **options):
    return reader.load(io.BytesIO(saved(value, writer)), **options)


def nest(torch):
    table = torch.arange(12.0).view(3, 4)
    kinds = "float16 float64 int8 int16 int32 int64 uint8 bool".split()
    return {
        "views": [table.t(), table[1:, ::2], table[2, 3], table[:0], table[0].expand(2, 4)],
        "dtypes": [table[0].to(getattr(torch, kind)) for kind in kinds],
        "weights": OrderedDict(
            w=torch.nn.Parameter(torch.ones(1)),
            frozen=torch.nn.Parameter(torch.ones(1), False),
            v=torch.ones(1, requires_grad=True),
        ),
        3: (None, True, -(2**70), 0.1, float("inf"), "é\ud800", b"\0\xff", {1}, Counter("aab")),
        ("odd", "key"): [torch.Size([2]), torch.float64, torch.device("cuda", 1), [], {}, ()],
    }


@each_way
def test_a_nest_keeps_its_values_and_types(writer, reader):
    assert repr(trip(nest(writer), writer, reader)) == repr(nest(reader))


@each_way
def test_values_that_torch_loads_only_on_trust(writer, reader):
    value = [b"", frozenset("a"), argparse.Namespace(lr=0.1), np.float32(0.5), np.str_("é")]
    value += [np.arange(6.0).reshape(2, 3).T, np.array(["a", "word"]), np.ones((0, 2)), np.array(1)]
    value += [np.arange(3, dtype=">u2"), np.arange(4)[::-2], np.bool_(True)]
    loaded = trip([value, value[5]], writer, reader, weights_only=False)
    assert repr(loaded[0]) == repr(value)
    assert loaded[1] is loaded[0][5] and loaded[1].flags.writeable


@pytest.mark.parametrize("reader", [torch, real_torch])
def test_records_and_dates_come_back_whole(reader):
    wide = np.ones(2, [(f"column {number}", "f4") for number in range(600)])
    padded = np.zeros(1, np.dtype("i1, f8", align=True))
    for array in wide, padded, np.ones(1, [("η", "f4", 2)]), np.array(["2020-01-02"], "M8[D]"):
        for value in array, array[0]:
            loaded = trip(value, reader=reader, weights_only=False)
            assert (type(loaded), loaded.dtype) == (type(value), value.dtype)
            assert loaded.tobytes() == value.tobytes()


@each_way
def test_what_shared_memory_still_does(writer, reader):
    table, weight = writer.zeros(3, 4), writer.nn.Parameter(writer.zeros(2))
    value = [table[1:], table.t(), table[:, 1], weight, weight, weight.data, writer.zeros(2)]
    rows, turned, column, first, second, data, apart = trip(value, writer, reader)
    rows += 1
    data += 2
    assert (turned[0].tolist(), column.tolist()) == ([0, 1, 1], [0, 1, 1])
    assert turned.stride() == (1, 4)
    assert first is second and (first.tolist(), apart.tolist()) == ([2, 2], [0, 0])


def test_a_slice_is_saved_without_the_rest_and_always_to_the_same_bytes():
    table = torch.randn(1000, 100)
    assert len(saved([table[3], table[900]])) < 3000
    assert saved([table[900], table[3]]) == saved([table[900].clone(), table[3].clone()])
    assert trip(torch.from_numpy(np.arange(3))[1:].flip(0)).tolist() == [2, 1]


@each_way
def test_attributes_and_cycles_are_kept(writer, reader):
    weight, plain, loop = writer.nn.Parameter(writer.ones(1)), writer.ones(1), []
    weight.mask, plain.note = writer.zeros(1), "text"
    loop += weight, plain, loop
    weight, plain, inner = loaded = trip(loop, writer, reader)
    assert (weight.mask.tolist(), plain.note) == ([0], "text") and inner is loaded


@each_way
@pytest.mark.parametrize(
    "optimizer, schedule",
    [
        ("Adam(p, 0.1, amsgrad=True)", "CosineAnnealingLR(o, 15)"),
        ("AdamW(p, 0.1)", "MultiStepLR(o, [3, 12, 12])"),
        ("SGD(p, 0.1, 0.9)", "LambdaLR(o, lambda epoch: 0.9**epoch)"),
        ("RMSprop(p, momentum=0.5, centered=True)", "StepLR(o, 4)"),
        ("Adagrad(p, 0.1, 0.1)", "ExponentialLR(o, 0.9)"),
        ("Adadelta(p)", "ReduceLROnPlateau(o, factor=0.5, patience=2)"),
        ("SparseAdam(p, 0.1)  # sparse", "StepLR(o, 4)"),
        ("SGD(p, 0.1, 0.9)  # sparse", "StepLR(o, 4)"),
    ],
)
def test_a_resumed_run_has_the_same_losses(writer, reader, optimizer, schedule):
    def build(torch):
        table = torch.nn.Embedding(9, 4, sparse="sparse" in optimizer)
        model = torch.nn.Sequential(table, torch.nn.Dropout())
        o = eval(optimizer, vars(torch.optim) | {"p": model.parameters()})
        return model, o, eval(schedule, vars(torch.optim.lr_scheduler) | {"o": o})

    def losses(torch, model, optimizer, scheduler):
        for _ in range(9):
            optimizer.zero_grad()
            loss = (model(torch.randint(9, (5,))) + torch.randn(1)).sin().sum()
            loss.backward()
            optimizer.step()
            scheduler.step(*[loss.item()] * ("Plateau" in schedule))
            yield loss.item()

    writer.manual_seed(0)
    parts = build(writer)
    list(losses(writer, *parts))
    checkpoint = saved([[part.state_dict() for part in parts], writer.get_rng_state()], writer)
    unbroken = list(losses(writer, *parts))
    parts, (states, rng) = build(reader), reader.load(io.BytesIO(checkpoint))
    for part, state in zip(parts, states):
        part.load_state_dict(state)
    reader.set_rng_state(rng)
    tolerance = 0 if writer is reader else 1e-4
    assert list(losses(reader, *parts)) == pytest.approx(unbroken, rel=0, abs=tolerance)


NET = """
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.table, self.activation = nn.Embedding(5, 3), nn.Tanh
        self.layers = nn.Sequential(nn.Linear(3, 3), nn.ReLU(), nn.Linear(3, 5, bias=False))
        self.layers[2].weight = self.table.weight
        self.register_buffer("scale", torch.tensor(2.0), persistent=False)

    def forward(self, x):
        return self.activation()(self.layers(self.table(x)) * self.scale)
"""


@each_way
def test_a_whole_module_loads_where_its_class_is_defined(writer, reader, monkeypatch):
    def define(torch):
        monkeypatch.setitem(sys.modules, "program", program := ModuleType("program"))
        vars(program).update(torch=torch, nn=torch.nn)
        exec(NET, vars(program))
        return program.Net

    model = define(writer)().eval()
    file, kind = io.BytesIO(saved(model, writer)), define(reader)
    loaded = reader.load(file, weights_only=False)
    assert (type(loaded), repr(loaded), loaded.training) == (kind, repr(model), False)
    assert list(loaded.state_dict()) == list(model.state_dict())
    assert loaded.layers[2].weight is loaded.table.weight
    expected = model(writer.tensor(4)).tolist()
    assert loaded(reader.tensor(4)).tolist() == pytest.approx(expected, abs=1e-6)
    monkeypatch.delitem(sys.modules, "program")
    with pytest.raises(RuntimeError, match="program.Net, which is not loaded"):
        torch.load(io.BytesIO(file.getvalue()), weights_only=False)


def test_a_file_saved_on_a_gpu_loads_on_the_cpu(monkeypatch):
    monkeypatch.setattr(real_torch.serialization, "location_tag", lambda storage: "cuda:0")
    data = saved({"w": real_torch.ones(2), "by": real_torch.__version__}, real_torch)
    assert b"cuda:0" in data
    for where in None, "cpu", torch.device("cpu"), lambda storage, location: storage:
        assert torch.load(io.BytesIO(data), where)["w"].tolist() == [1, 1]
    with pytest.raises(NotImplementedError, match="cuda"):
        torch.load(io.BytesIO(data), "cuda")


@each_way
def test_paths_and_gzip_files(writer, reader, tmp_path):
    writer.save(writer.ones(2), tmp_path / "plain.pt")
    assert os.listdir(tmp_path) == ["plain.pt"]
    with gzip.open(tmp_path / "packed.gz", "wb") as file:
        writer.save(writer.ones(2), file)
    with gzip.open(tmp_path / "packed.gz") as file:
        assert reader.load(file).tolist() == reader.load(tmp_path / "plain.pt").tolist() == [1, 1]


def unsavable():
    class Local(nn.Module):
        pass

    class Special(nn.Parameter):
        pass

    deep = []
    for _ in range(5000):
        deep = [deep]
    hooked = nn.ReLU()
    hooked.after = lambda x: x
    arrays = np.array([None]), np.ma.array([1, 9], mask=[0, 1]), np.zeros(1, [("a", "O")])
    shuffled = np.zeros(1, "i1, f8")[["f1", "f0"]]
    return [print, set, defaultdict(list), Local(), Special(), deep, hooked, *arrays, shuffled]


@pytest.mark.parametrize("value", unsavable(), ids=lambda value: type(value).__name__)
def test_what_would_not_come_back_is_refused_before_anything_is_written(tmp_path, value):
    (tmp_path / "model.pt").write_text("old")
    for file in tmp_path / "model.pt", (stream := io.BytesIO()):
        with pytest.raises(TypeError, match="cannot save"):
            torch.save([torch.ones(1), value], file)
    assert (tmp_path / "model.pt").read_text() == "old" and not stream.getvalue()


def test_whole_files_that_are_not_read_say_why():
    def written(value, **options):
        real_torch.save(value, file := io.BytesIO(), **options)
        return file.getvalue()

    for data, cause in [
        (saved(1) + saved(2), "several saves"),
        (written(1, _use_new_zipfile_serialization=False), "before 1.6"),
        (written(1, pickle_protocol=4), "protocol 2"),
        (written(real_torch.ones(1).bfloat16()), "BFloat16"),
        (written(real_torch.eye(2).to_sparse()), "not rows of a table"),
        (written(np.array([None])), "kind of ndarray"),
    ]:
        with pytest.raises(RuntimeError, match=cause) as caught:
            torch.load(io.BytesIO(data))
        assert "damaged" not in str(caught.value)


def test_large_tables_need_no_memory_beyond_their_own(tmp_path):
    value = [torch.ones(2**22), np.ones(2**21)]  # 32 MB
    tracemalloc.start()
    try:
        torch.save(value, tmp_path / "large.pt")
        saving = tracemalloc.get_traced_memory()[1]
        torch.load(tmp_path / "large.pt")
        loading = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert saving < 2**22 and loading < 2**25 + 2**22


def test_too_little_memory_is_not_called_damage(monkeypatch):
    def exhausted(*args):
        raise MemoryError

    data = saved(torch.ones(1))
    monkeypatch.setattr(zipfile.ZipExtFile, "read", exhausted)
    with pytest.raises(MemoryError):
        torch.load(io.BytesIO(data))


def test_the_values_of_format_1():
    loaded, table = torch.load(FORMAT_1 / "values.pt"), torch.arange(6.0).view(2, 3)
    assert loaded["tensors"].pop().to_dense().tolist() == [[1, 1], [0, 0], [2, 2]]
    assert loaded.pop("wide").tolist() == [(1,) * 600]
    plain = None, True, 2**70, 0.1, float("inf"), "é\ud800", b"\0", b"", {1}, frozenset([2])
    arrays = [np.arange(3.0), np.float32(0.5), np.array(["word"]), np.zeros(1, [("η", "f4")])]
    assert repr(loaded) == repr(
        {
            "tensors": [table, table, table.t(), torch.tensor(1), torch.ones(0, 2).bool()],
            "weights": nest(torch)["weights"],
            3: (*plain, Counter("aab"), ["Tensor", "0", True]),
            ("odd", "key"): [torch.Size([2]), torch.float64, torch.device("cpu")],
            "numpy": [*arrays, np.datetime64("2020-01-02")],
        }
    )
    loaded["tensors"][0] += 1
    assert loaded["tensors"][1][0, 0] == 1


def test_a_run_saved_in_format_1_goes_on_as_torchs_does():
    def run(torch, checkpoint):
        nn, optim, _ = torch.nn, torch.optim, torch.manual_seed(0)
        model = nn.Sequential(nn.Linear(2, 3), nn.Dropout(), nn.Linear(3, 1))
        optimizer = optim.Adam(model.parameters(), 0.1)
        schedule = optim.lr_scheduler.MultiStepLR(optimizer, [2, 5])
        if checkpoint:
            for part, state in zip([model, optimizer, schedule], checkpoint[0]):
                part.load_state_dict(state)
            torch.set_rng_state(checkpoint[1])
        for step in range(3 if checkpoint else 0, 8):
            optimizer.zero_grad()
            model(torch.randn(3, 2)).square().mean().backward()
            optimizer.step()
            schedule.step()
            torch.randn(int(step == 2))  # which leaves half of a pair of normals in the state
        return torch.cat([weight.flatten() for weight in model.parameters()]).tolist()

    resumed = run(torch, torch.load(FORMAT_1 / "three_steps.pt"))
    assert resumed == pytest.approx(run(real_torch, None), abs=1e-5)
