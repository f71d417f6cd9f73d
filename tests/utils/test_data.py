import multiprocessing
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import tinygrad_w2v
from tests.oracle import sessions
from tinygrad_w2v.utils.data import DataLoader

test_as_in_torch = sessions(
    order_and_stream="""
        rows = data.TensorDataset(torch.arange(7), torch.arange(14.0).view(7, 2))
        for options in [{}, {"shuffle": True}, {"shuffle": True, "drop_last": True}]:
            for generator in None, torch.Generator().manual_seed(3):
                for size in 1, 3, 7, 8:
                    loader = data.DataLoader(rows, size, generator=generator, **options)
                    print(len(loader), list(loader), list(loader), next(iter(loader), None))
                    print(torch.rand(1), torch.rand(1, generator=generator))
    """,
    length_of_an_epoch="""
        len(iter(data.DataLoader(range(5), 2)))
    """,
    workers="""
        loader = data.DataLoader(range(5), 2, True, num_workers=1, persistent_workers=True)
        batches = iter(loader)
        torch.rand(1), list(batches), list(loader), torch.rand(1), len(loader.sampler)
        del loader, batches
        data.DataLoader(range(5), persistent_workers=True)
    """,
    samplers="""
        for generator in None, torch.Generator().manual_seed(3):
            for sampler in [
                data.SequentialSampler("abc"),
                data.RandomSampler(range(5), generator=generator),
                data.RandomSampler(range(5), False, 12, generator),
                data.RandomSampler(range(5), True, 40, generator),
                data.SubsetRandomSampler([7, 3, 9, 1], generator),
                data.WeightedRandomSampler([0.1, 3, 1, 1], 7, generator=generator),
                data.WeightedRandomSampler(T([0.1, 3, 1, 1]), 3, False, generator),
            ]:
                print(len(sampler), list(sampler), next(iter(sampler)))
                loader = data.DataLoader(range(10), 3, sampler=sampler)
                print([(batch, torch.rand(1, generator=generator)) for batch in loader])
                pairs = data.BatchSampler(sampler, 2, True)
                loader = data.DataLoader(range(10), batch_sampler=pairs)
                print(len(loader), loader.batch_size, list(loader), torch.rand(1))
        loader = data.DataLoader(growing := [0, 1], 2, True)
        growing.append(2), list(loader), loader.sampler.num_samples, loader.batch_sampler.batch_size
        loader.batch_size = 1
        class Eager(data.Sampler):
            def __iter__(self):
                return iter(torch.randperm(5).tolist())
        list(data.DataLoader(range(5), 5, sampler=Eager()))
        data.RandomSampler([])
        data.WeightedRandomSampler([1], 0)
        data.DataLoader(range(5), 2, batch_sampler=[[0]])
    """,
    streams_that_rewind="""
        from itertools import islice
        class AtTheEnd(data.IterableDataset):
            place = 0
            def __iter__(self):
                return self
            def __next__(self):
                self.place = (self.place + 1) % 6
                if not self.place:
                    raise StopIteration
                return self.place
        class AtIter(AtTheEnd):
            def __iter__(self):
                self.place = 0
                return self
        for kind in AtTheEnd, AtIter:
            for size, drop_last in (2, False), (2, True), (5, False):
                loader = data.DataLoader(kind(), size, drop_last=drop_last)
                print(list(islice(loader, 9)), list(islice(loader, 9)))
    """,
    workers_have_their_own_copies_and_seeds="""
        import random
        class Restless(data.Dataset):
            def __init__(self):
                self.x = torch.ones(7)
            def __len__(self):
                return 7
            def __getitem__(self, index):
                self.x += 1
                return self.x[index].item(), torch.rand(()), random.random(), np.random.rand()
        for keep in False, True:
            options = dict(num_workers=2, persistent_workers=keep, generator=torch.Generator())
            loader = data.DataLoader(Restless(), 2, True, **options)
            if keep:
                print(list(loader))
            print(next(iter(loader)), list(loader), loader.dataset.x, torch.rand(1))
        del loader
    """,
    workers_share_out_a_stream="""
        class Shards(data.IterableDataset):
            def __iter__(self):
                return iter(range(data.get_worker_info().id * 100, self.stop))
        def begin(number):
            data.get_worker_info().dataset.stop = [3, 109][number]
        list(data.DataLoader(Shards(), 2, num_workers=2, worker_init_fn=begin))
        data.get_worker_info()
        batches = iter(data.DataLoader({0: 1, 2: 3}, sampler=[0, 1, 2], num_workers=2))
        next(batches)
        next(batches)
        list(batches)
        list(data.DataLoader(torch.ones(2, requires_grad=True) * 2, num_workers=1))
    """,
    collating="""
        from collections import OrderedDict, namedtuple
        Pair = namedtuple("Pair", "a b")
        sample = (1, 0.5, True, "text", np.ones(2), np.int32(1), [1, 2], {"x": T(1)}, Pair(1, 2))
        list(data.DataLoader([sample] * 2, batch_size=2, pin_memory=True))
        list(data.DataLoader(range(3), 2, collate_fn=tuple)), list(data.DataLoader(torch.eye(2)))
        list(data.DataLoader(["a", "b"], 2)), list(data.DataLoader([1, 2.5], 2))
        list(data.DataLoader([OrderedDict(a=1)] * 2, 2))
        list(data.DataLoader([[1], [1, 2]], 2))
        list(data.DataLoader([np.ones(1), np.ones(2)], 2))
        list(data.DataLoader([None]))
    """,
    datasets="""
        class Squares(data.Dataset):
            def __len__(self):
                return 5
            def __getitem__(self, index):
                return index**2
        class Stream(data.IterableDataset):
            def __iter__(self):
                return iter(range(5))
        list(data.DataLoader(Squares(), 2, sampler=[4, 0, 1])), list(data.DataLoader(Stream(), 2))
        [list(part) for part in data.random_split(Squares(), [0.5, 0.5])]
        [part.indices for part in data.random_split(Squares(), [4, 1])]
        [part.indices for part in data.random_split(Squares(), np.array([0, 2, 3]))]
        [part.indices for part in data.random_split([], [0.5, 0.5])]
        data.random_split(Squares(), [4, 4])
        data.random_split(Squares(), [4.0, 1.0])
        data.DataLoader(Stream(), shuffle=True)
        data.DataLoader(Squares(), batch_size=0)
        data.DataLoader([], shuffle=True)
        data.TensorDataset(torch.ones(1), torch.ones(2))
    """,
)


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def test_workers_end_with_their_epoch_or_raise_if_they_die():
    before = set(multiprocessing.active_children())
    assert next(iter(DataLoader(range(99), num_workers=2))).item() == 0
    with pytest.raises(RuntimeError, match="num_workers"):
        list(DataLoader(range(9), num_workers=2, collate_fn=lambda batch: os._exit(1)))
    assert eventually(lambda: set(multiprocessing.active_children()) <= before)


def test_workers_end_when_the_program_is_killed():
    code = f"""if True:
        import os, tinygrad_w2v as torch
        for batch in torch.utils.data.DataLoader(range(99), num_workers=2):
            os.kill(os.getpid(), {int(signal.SIGTERM)})
    """
    root = Path(tinygrad_w2v.__file__).parents[1]
    # Reading the output to its end waits for every process that shares it.
    ended = subprocess.run([sys.executable, "-c", code], cwd=root, capture_output=True, timeout=20)
    assert ended.returncode == -signal.SIGTERM
