"""Damaged and hostile files. Run as a script, this is the fuzzer: `SEED ROUNDS`."""

import argparse
import io
import os
import pickle
import pickletools
import random
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import tinygrad_w2v as torch

TESTS = Path(__file__).parents[1]


def zipped(members, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, compression)
    return file.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def with_pickle(code):
    return zipped({"a/data.pkl": b"\x80\x02" + code + b".", "a/data/0": bytes(8), "a/data/1": b""})


def plain(value):
    return pickle.dumps(value, 2)[2:-1]


def call(name, *arguments):
    return b"c%s\n(%stR" % (name.replace(" ", "\n").encode(), b"".join(arguments))


def tensor(offset, shape, strides, key="0", count=2):
    storage = b"(%sctorch\nFloatStorage\n%s%s%stQ" % (*map(plain, ["storage", key, "cpu", count]),)
    return call(
        "torch._utils _rebuild_tensor_v2", storage, *map(plain, [offset, shape, strides]), b"\x89N"
    )


def hostile():
    endless, objects = tensor(0, (10**12,), (0,)), call("numpy dtype", plain("O"))
    pointer = {"__array_interface__": dict(data=(8, False), shape=(1,), typestr="<f4", version=3)}
    long_list = plain(list(range(20000))) + b"r\0\0\0\1"
    return {
        "a command": call("os system", plain("exit 1")),
        "a function as a value": b"c__builtin__\neval\n",
        "a module to import": b"cthis\nModule\n",
        "a class that is no Module": call("zipfile ZipFile", plain("written"), plain("w")),
        "a state for a dtype": b"ctorch\nfloat32\n" + plain({"itemsize": 1}) + b"b",
        "a state for a class": b"ctorch.nn\nLinear\n" + plain({"forward": 1}) + b"b",
        "a pointer as an attribute": call("collections OrderedDict") + plain(pointer) + b"b",
        "a tensor's insides as an attribute": tensor(0, (), ()) + plain({"_array": 1}) + b"b",
        "pointers as an array": call("numpy._core.multiarray scalar", objects, plain(b"A" * 8)),
        "a tensor past the end": tensor(1, (2,), (1,)),
        "a tensor before the start": tensor(0, (2,), (-1,)),
        "a tensor in an empty storage": tensor(0, (2,), (1,), "1", 0),
        "strides that wrap around": tensor(0, (5,), (2**62,)),
        "a storage of another size": tensor(0, (1,), (1,), count=10**12),
        "a terabyte of zeros": call("__builtin__ bytes", plain(10**12)),
        "a set of an endless tensor": call("__builtin__ set", endless),
        "a write to an endless tensor": endless + b"NK\1s",
        "a key that doubles": b"})" + b"q\0h\0\x86" * 100 + b"Ns",
        "a key too deep to hash": b"})" + b"\x85" * 300000 + b"Ns",
        "many copies of a long list": b"("
        + long_list
        + call("__builtin__ set", b"j\0\0\0\1") * 9999
        + b"t",
        "a string longer than the file": b"X\xff\xff\xff\x7f",
    }


def sample():
    torch.manual_seed(0)
    table, model = torch.nn.Embedding(3, 2, sparse=True), torch.nn.Linear(2, 2)
    table(torch.tensor([1, 1])).sum().backward()
    values = [model.state_dict(), model, model.weight.data[1:].t(), table.weight.grad, b"ab", {1}]
    values += [np.ones(2), np.float32(1), Counter("aab"), argparse.Namespace(a=torch.int8)]
    torch.save({(1, "key"): values}, file := io.BytesIO())
    return file.getvalue()


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, other, length = (
            rng.randrange(len(data) + 1),
            rng.randrange(len(data) + 1),
            rng.randrange(9),
        )
        new = rng.choice([rng.randbytes(length), b"\xff" * length, data[other : other + length]])
        data[at : at + rng.choice([0, length, length])] = new
    return bytes(data)


def spliced(code, rng):
    """Whole instructions swapped for others, which gets further than bytes at random do."""
    starts = [start for _, _, start in pickletools.genops(code)]
    steps = [code[start:stop] for start, stop in zip(starts, [*starts[1:], None])]
    extremes = [plain(number) for number in (-1, 0, 2**31 - 1, 2**40, 2**63, 1.5, None)]
    for _ in range(rng.choice([1, 1, 2, 4])):
        steps[rng.randrange(len(steps))] = rng.choice(rng.choice([steps, extremes]))
    return b"".join(steps)


def fuzz(seed, rounds):
    """Any end but a value or a RuntimeError stops the process: a MemoryError and a crash too."""
    import resource

    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + 2**28, used + 2**28))
    for name, code in hostile().items():
        with pytest.raises(RuntimeError):
            print(name, file=sys.stderr)
            torch.load(io.BytesIO(with_pickle(code)), weights_only=False)
    rng, ends = random.Random(seed), Counter()
    files = [sample(), (TESTS / "format_1" / "three_steps.pt").read_bytes()]
    parts = [unzipped(file) for file in files]
    for _ in range(rounds):
        members = rng.choice(parts)
        name, code = rng.choice(list(members)), parts[0]["archive/data.pkl"]
        for data in (
            mutated(rng.choice(files), rng),
            zipped(members | {name: mutated(members[name], rng)}),
            zipped(parts[0] | {"archive/data.pkl": mutated(code, rng)}),
            zipped(parts[0] | {"archive/data.pkl": spliced(code, rng)}),
        ):
            try:
                torch.load(io.BytesIO(data))
                ends["loaded"] += 1
            except RuntimeError:
                ends["refused"] += 1
    print(ends["loaded"], ends["refused"])


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_fuzzed_and_hostile_files_within_256_mb_and_a_minute(tmp_path):
    environment = os.environ | {"PYTHONPATH": str(TESTS.parent)}
    command = [sys.executable, __file__, "0", "600"]
    printed = subprocess.check_output(command, cwd=tmp_path, env=environment, timeout=60)
    assert min(map(int, printed.split())) > 100
    assert not os.listdir(tmp_path)


def test_the_forged_files_are_sound_but_for_their_fault():
    assert torch.load(io.BytesIO(with_pickle(tensor(1, (3,), (0,))))).tolist() == [0, 0, 0]


def test_a_storage_of_a_forged_dtype_is_refused():
    forged = call("argparse Namespace") + plain({"numpy": "U1"}) + b"b"
    code = tensor(0, (2,), (1,)).replace(b"ctorch\nFloatStorage\n", forged)
    with pytest.raises(RuntimeError, match="plain numbers"):
        torch.load(io.BytesIO(with_pickle(code)))


def test_a_zip_that_would_swell_is_refused():
    members = unzipped(sample()) | {"archive/padding": bytes(10**6)}
    with pytest.raises(RuntimeError, match="compressed"):
        torch.load(io.BytesIO(zipped(members, zipfile.ZIP_DEFLATED)))


def test_damage_is_refused_or_changes_nothing():
    whole, rng = sample(), random.Random(0)
    for size in range(0, len(whole), 37):
        with pytest.raises(RuntimeError, match="truncated"):
            torch.load(io.BytesIO(whole[:size]))
    expected = repr(torch.load(io.BytesIO(whole)))
    for _ in range(500):
        damaged = bytearray(whole)
        damaged[rng.randrange(len(whole))] ^= 1 << rng.randrange(8)
        try:
            assert repr(torch.load(io.BytesIO(damaged))) == expected
        except RuntimeError as error:
            assert "damaged" in str(error)


if __name__ == "__main__":
    fuzz(*map(int, sys.argv[1:]))
