from tests.oracle import sessions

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
        data.random_split(Squares(), [4, 4])
        data.DataLoader(Stream(), shuffle=True)
        data.DataLoader(Squares(), batch_size=0)
        data.DataLoader([], shuffle=True)
        data.TensorDataset(torch.ones(1), torch.ones(2))
    """,
)
