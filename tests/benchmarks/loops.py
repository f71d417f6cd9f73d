"""Training steps. Each function takes the library, and returns a step to call again and again."""

import ast
import re
from functools import partial
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def importing(library, source):
    """An example's source, changed to run on `library`."""
    return re.sub(r"tinygrad_w2v(?!\.word2vec)", library, source)


def stage(number, torch):
    """The body of the example's own loop, with `item()` kept and the printing left out."""
    (path,) = EXAMPLES.glob(f"{number}_*.py")
    source = importing(torch.__name__, path.read_text())
    source = re.sub(r"print\(.*?(err\.data\.item\(\)).*", r"\1", source)
    setup, rest = source.split("for _ in range(20):")
    names = {}
    exec(setup + ast.unparse(ast.parse(f"def step():{rest}").body[0]), names)
    return names["step"]


def stepper(optimizer, loss):
    def step(*batch):
        optimizer.zero_grad()
        err = loss(*batch)
        err.backward()
        optimizer.step()
        return err.item()

    return step


def negative_sampling(torch, words, dim, batch, optimizer="SGD", sparse=False):
    nn, F = torch.nn, torch.nn.functional
    centres, contexts = (nn.Embedding(words, dim, sparse=sparse) for _ in range(2))
    centre, context = torch.randint(words, (2, batch))
    noise = torch.randint(words, (batch, 5))

    def loss():
        vectors = centres(centre)
        true = (vectors * contexts(context)).sum(1)
        false = torch.bmm(contexts(noise), vectors.unsqueeze(2)).squeeze(2)
        return -(F.logsigmoid(true) + F.logsigmoid(-false).sum(1)).mean()

    return stepper(getattr(torch.optim, optimizer)([centres.weight, contexts.weight], 0.01), loss)


def cbow(torch, words, dim, batch):
    nn = torch.nn
    table, output, loss = nn.Embedding(words, dim), nn.Linear(dim, words), nn.CrossEntropyLoss()
    context, target = torch.randint(words, (batch, 4)), torch.randint(words, (batch,))
    optimizer = torch.optim.SGD([table.weight, *output.parameters()], 0.01)
    return stepper(optimizer, lambda: loss(output(table(context).mean(dim=1)), target))


def ngram(torch):
    nn, F = torch.nn, torch.nn.functional
    table, first, second = nn.Embedding(97, 10), nn.Linear(20, 128), nn.Linear(128, 97)
    criterion = nn.NLLLoss()

    def loss():
        hidden = F.relu(first(table(torch.tensor([3, 8], dtype=torch.long)).view((1, -1))))
        return criterion(F.log_softmax(second(hidden), dim=1), torch.tensor([5], dtype=torch.long))

    return stepper(torch.optim.SGD(nn.ModuleList([table, first, second]).parameters(), 0.001), loss)


def mlp(torch, sizes, batch, batches=1, optimizer="Adam"):
    nn, data = torch.nn, torch.utils.data
    layers = [part for pair in zip(sizes, sizes[1:]) for part in (nn.Linear(*pair), nn.ReLU())]
    model, loss, rows = nn.Sequential(*layers[:-1]), nn.CrossEntropyLoss(), batch * batches
    samples = torch.randn(rows, sizes[0]), torch.randint(sizes[-1], (rows,))
    loader = data.DataLoader(data.TensorDataset(*samples), batch, shuffle=True)
    optimizer = getattr(torch.optim, optimizer)(model.parameters(), 1e-5)
    step = stepper(optimizer, lambda x, y: loss(model(x), y))
    return partial(step, *samples) if batches == 1 else lambda: [step(x, y) for x, y in loader]


def polynomial(torch):
    x = torch.linspace(-3, 3, 2000)
    y, (a, b, c, d) = x.sin(), (torch.zeros((), requires_grad=True) for _ in range(4))
    optimizer = torch.optim.SGD([a, b, c, d], 1e-6)
    return stepper(optimizer, lambda: (a + b * x + c * x**2 + d * x**3 - y).pow(2).sum())


def row_by_row(torch, rows):
    w = torch.randn(rows, 50, requires_grad=True)

    def step():
        out = torch.zeros(rows, 50)
        for i in range(rows):
            out[i] = w[i] * 2
        out.sum().backward()

    return step


def names_mlp(torch, context, hidden, batch):
    nn = torch.nn
    model = nn.Sequential(
        *(nn.Embedding(27, 10), nn.Flatten(), nn.Linear(10 * context, hidden, bias=False)),
        *(nn.BatchNorm1d(hidden), nn.Tanh(), nn.Linear(hidden, 27)),
    )
    x, y = torch.randint(27, (batch, context)), torch.randint(27, (batch,))
    optimizer = torch.optim.SGD(model.parameters(), 0.01)
    return stepper(optimizer, lambda: nn.functional.cross_entropy(model(x), y))


def gpt(torch, blocks, width, heads, batch, tokens, activation="ReLU", by_hand=False):
    nn, F = torch.nn, torch.nn.functional

    later = torch.ones(tokens, tokens).tril() == 0

    class Block(nn.Module):
        def __init__(self):
            super().__init__()
            self.first, self.second = nn.LayerNorm(width), nn.LayerNorm(width)
            self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
            middle = getattr(nn, activation)()
            self.mlp = nn.Sequential(
                nn.Linear(width, 4 * width), middle, nn.Linear(4 * width, width)
            )

        def forward(self, x):
            parts = self.qkv(self.first(x)).split(width, 2)
            q, k, v = (part.view(batch, tokens, heads, -1).transpose(1, 2) for part in parts)
            if by_hand:
                scores = (q @ k.transpose(-2, -1) * k.size(-1) ** -0.5).masked_fill(
                    later, -torch.inf
                )
                y = scores.softmax(-1) @ v
            else:
                y = F.scaled_dot_product_attention(q, k, v, is_causal=True)
            x = x + self.out(y.transpose(1, 2).contiguous().view(x.shape))
            return x + self.mlp(self.second(x))

    words, places = nn.Embedding(65, width), nn.Embedding(tokens, width)
    rest = nn.Sequential(
        *(Block() for _ in range(blocks)), nn.LayerNorm(width), nn.Linear(width, 65)
    )
    x, y = torch.randint(65, (2, batch, tokens))

    def loss():
        scores = rest(words(x) + places(torch.arange(tokens)))
        return F.cross_entropy(scores.view(-1, 65), y.view(-1))

    return stepper(torch.optim.AdamW([words.weight, places.weight, *rest.parameters()], 1e-5), loss)


def recurrent(torch, kind, width, steps, batch, layers=1):
    nn = torch.nn
    layer = getattr(nn, kind)(width, width, layers)
    model = nn.ModuleList([table := nn.Embedding(65, width), layer, out := nn.Linear(width, 65)])
    x, y = torch.randint(65, (2, steps, batch))

    def loss():
        return nn.functional.cross_entropy(out(layer(table(x))[0]).view(-1, 65), y.view(-1))

    return stepper(torch.optim.Adam(model.parameters(), 1e-5), loss)


def convnet(torch, channels, kernel, side, batch):
    """With (1, 6, 16) channels and a kernel of 5, this is LeNet."""
    nn, layers, x = torch.nn, [], torch.randn(batch, channels[0], side, side)
    for pair in zip(channels, channels[1:]):
        layers += [nn.Conv2d(*pair, kernel), nn.ReLU(), nn.MaxPool2d(2)]
        side = (side - kernel + 1) // 2
    layers += [nn.Flatten(), nn.Linear(channels[-1] * side**2, 120), nn.ReLU()]
    model = nn.Sequential(*layers, nn.Linear(120, 84), nn.ReLU(), nn.Linear(84, 10))
    y, optimizer = torch.randint(10, (batch,)), torch.optim.SGD(model.parameters(), 1e-5)
    return stepper(optimizer, lambda: nn.functional.cross_entropy(model(x), y))


LOOPS = {f"skip-gram, stage {number}": partial(stage, number) for number in (2, 3, 4)} | {
    "negative sampling, 200 words x 16, batch 32": lambda t: negative_sampling(t, 200, 16, 32),
    "CBOW, 50 words x 10, batch 1": lambda t: cbow(t, 50, 10, 1),
    "CBOW, 200 words x 32, batch 32": lambda t: cbow(t, 200, 32, 32),
    "n-gram model, 97 words, batch 1": ngram,
    "MLP 20-64-3, Adam, DataLoader, 16 batches of 32": lambda t: mlp(t, [20, 64, 3], 32, 16),
    "polynomial fit, 2,000 points": polynomial,
    "index and assign 300 rows, one by one": lambda t: row_by_row(t, 300),
    "index and assign 3,000 rows, one by one": lambda t: row_by_row(t, 3000),
}
LARGE = {
    "MLP 1024-2048-2048-10, SGD, batch 512": lambda t: mlp(
        t, [1024, 2048, 2048, 10], 512, 1, "SGD"
    ),
    "MLP 784-512-10, Adam, batch 128": lambda t: mlp(t, [784, 512, 10], 128),
    "MLP 100-256-256-10, Adam, batch 1,000": lambda t: mlp(t, [100, 256, 256, 10], 1000),
    "CBOW, 2,000 words x 50, batch 128": lambda t: cbow(t, 2000, 50, 128),
    "CBOW, 20,000 words x 100, batch 512": lambda t: cbow(t, 20_000, 100, 512),
    "CBOW, 5,000 words x 16, batch 1,024": lambda t: cbow(t, 5000, 16, 1024),
    "negative sampling, 10,000 words x 100, batch 512": lambda t: negative_sampling(
        t, 10_000, 100, 512
    ),
    **{
        f"negative sampling, 100,000 words x 100, batch 1,024, sparse {name}": partial(
            negative_sampling, words=100_000, dim=100, batch=1024, optimizer=name, sparse=True
        )
        for name in ("SGD", "Adagrad", "SparseAdam")
    },
}
COURSE = {
    "names MLP, 200 hidden, BatchNorm1d, batch 32": lambda t: names_mlp(t, 3, 200, 32),
    "names MLP, 500 hidden, 8 letters, batch 256": lambda t: names_mlp(t, 8, 500, 256),
    "GPT, 4 blocks x 64, 16 x 32 tokens, AdamW": lambda t: gpt(t, 4, 64, 4, 16, 32),
    "GPT, 4 blocks x 64, 16 x 32 tokens, GELU": lambda t: gpt(t, 4, 64, 4, 16, 32, "GELU"),
    "GPT, 4 blocks x 64, 16 x 32 tokens, attention by hand": lambda t: gpt(
        t, 4, 64, 4, 16, 32, by_hand=True
    ),
    "GPT, 2 blocks x 32, 4 x 8 tokens": lambda t: gpt(t, 2, 32, 2, 4, 8),
    "GPT, 3 blocks x 192, 8 x 128 tokens": lambda t: gpt(t, 3, 192, 6, 8, 128),
    "LSTM 128, 30 steps, batch 20, Adam": lambda t: recurrent(t, "LSTM", 128, 30, 20),
    "LSTM 32, 12 steps, batch 1": lambda t: recurrent(t, "LSTM", 32, 12, 1),
    "LSTM 2 x 256, 50 steps, batch 64": lambda t: recurrent(t, "LSTM", 256, 50, 64, 2),
    "GRU 100, 40 steps, batch 16": lambda t: recurrent(t, "GRU", 100, 40, 16),
    "LeNet, 64 pictures of 28 x 28": lambda t: convnet(t, (1, 6, 16), 5, 28, 64),
    "LeNet, 4 pictures of 3 x 32 x 32": lambda t: convnet(t, (3, 6, 16), 5, 32, 4),
    "convnet 3-32-64, 32 pictures of 32 x 32": lambda t: convnet(t, (3, 32, 64), 3, 32, 32),
    "negative sampling, dense 20,000 x 300, Adam": lambda t: negative_sampling(
        t, 20_000, 300, 512, "Adam"
    ),
    "negative sampling, dense 3,000 x 100, Adam": lambda t: negative_sampling(
        t, 3000, 100, 128, "Adam"
    ),
}
LARGE |= {f"course: {name}": build for name, build in COURSE.items()}
