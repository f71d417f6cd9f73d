"""Single calls, on small and large inputs. `back(y)` runs the backward pass from `y`."""

import io
from functools import partial

SIZES = {"16x16": (16, 16), "1000x1000": (1000, 1000), "50000x12": (50_000, 12)}
CALLS = {
    "add": "back(w + bias)",
    "multiply, divide": "back(w * x / 3)",
    "power": "back(w**2 + w**3)",
    "exp, log": "back(w.exp().log())",
    "tanh, sigmoid": "back(w.tanh().sigmoid())",
    "relu": "back(w.relu())",
    "logsigmoid": "back(F.logsigmoid(w))",
    "where, clamp": "back(torch.where(x > 0, w, 0.0).clamp(max=1))",
    "in place": "scratch.mul_(0.5).add_(x)",
    "matmul": "back(w @ square)",
    "linear": "back(F.linear(w, square, bias))",
    "bmm": "back(w.unsqueeze(1).bmm(w.unsqueeze(2)))",
    "sum, mean": "back(w.sum(0)), back(w.mean(1))",
    "var, norm": "back(w.var(1)), back(w.norm(dim=1))",
    "max, argmax": "back(w.max(1).values), x.argmax(1)",
    "softmax": "back(w.softmax(1))",
    "log_softmax": "back(w.log_softmax(1))",
    "sort": "x.sort(1)",
    "topk": "x.topk(5)",
    "reshape, transpose": "back(w.t().reshape(-1))",
    "cat, stack": "back(torch.stack([torch.cat([w, x], 1)] * 2))",
    "slice": "back(w[1:, :5])",
    "element": "x[3, 4].item()",
    "rows": "back(w[rows])",
    "mask": "back(w[mask])",
    "gather": "back(w.gather(1, classes[:, None]))",
    "assign": "scratch[rows] = x",
    "embedding": "back(F.embedding(rows, w))",
    "dropout": "back(F.dropout(w))",
    "one_hot": "F.one_hot(classes, columns)",
    "cosine_similarity": "back(F.cosine_similarity(w, x))",
    "cross_entropy": "F.cross_entropy(w, classes).backward()",
    "cross_entropy, probabilities": "F.cross_entropy(w, chances).backward()",
    "nll_loss": "F.nll_loss(w, classes).backward()",
    "mse_loss": "F.mse_loss(w, x).backward()",
    "binary_cross_entropy": "F.binary_cross_entropy(w.sigmoid(), chances).backward()",
    "with logits": "F.binary_cross_entropy_with_logits(w, chances).backward()",
    "SGD, momentum": "optimizers['SGD'].step()",
    **{name: f"optimizers['{name}'].step()" for name in ("Adam", "AdamW", "Adagrad", "RMSprop")},
    "clip_grad_norm_": "torch.nn.utils.clip_grad_norm_([trained], 1e9)",
    "DataLoader, tensors": "list(data.DataLoader(data.TensorDataset(x, classes), 8, True))",
    "DataLoader, samples": "list(data.DataLoader(samples, 8, True))",
    "zeros, arange": "torch.zeros(shape), torch.ones(shape), torch.arange(shape[0])",
    "from a list": "torch.tensor(listed)",
    "print": "repr(x)",
    "save, load": "file = io.BytesIO(); torch.save({'x': x}, file); file.seek(0); torch.load(file)",
    "rand": "torch.rand(shape)",
    "randn": "torch.randn(shape)",
    "randint": "torch.randint(100, shape)",
    "randperm": "torch.randperm(shape[0])",
    "multinomial": "torch.multinomial(chances, 1), torch.multinomial(chances[:, 0], 500, True)",
}


def inputs(torch, shape):
    torch.manual_seed(0)
    (length, columns), seeds = shape, {}
    w, trained = (torch.randn(shape, requires_grad=True) for _ in range(2))
    bias = torch.randn(columns, requires_grad=True)
    x, scratch, trained.grad = (torch.randn(shape) for _ in range(3))
    classes = torch.randint(columns, (length,))

    def back(y):
        if y.shape not in seeds:
            seeds[y.shape] = torch.ones(y.shape)
        w.grad = bias.grad = None
        y.backward(seeds[y.shape])

    names = dict(torch=torch, F=torch.nn.functional, data=torch.utils.data, io=io, back=back)
    names |= dict(shape=shape, columns=columns, w=w, x=x, bias=bias, scratch=scratch, mask=x > 0)
    names |= dict(square=torch.randn(columns, columns), chances=torch.rand(shape), classes=classes)
    names |= dict(rows=torch.randint(length, (length,)), trained=trained, listed=x.tolist())
    kinds = "Adam", "AdamW", "Adagrad", "RMSprop"
    optimizers = {kind: getattr(torch.optim, kind)([trained]) for kind in kinds}
    optimizers["SGD"] = torch.optim.SGD([trained], momentum=0.9)
    return names | dict(optimizers=optimizers, samples=list(zip(x, classes.tolist())))


def jobs(*libraries):
    for size, shape in SIZES.items():
        sides = [inputs(library, shape) for library in libraries]
        for name, code in CALLS.items():
            yield f"{name}, {size}", *(partial(exec, compile(code, name, "exec"), s) for s in sides)
