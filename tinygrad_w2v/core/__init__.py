"""How a model learns, on numpy alone. Read the files in this order:

    ops.py      an operation is a function, with a formula for each input's gradient
    graph.py    the record of the operations that ran, and the walk back through it
    tensor.py   an array that keeps that record as you compute with it
    module.py   a model finds its own parameters
    optim.py    each parameter takes a step downhill

Together they run this loop, for a model that ends in a softmax, and for
`optim = SGD(model.parameters(), lr=0.1)`:

    loss = -(model(x).log() * target).sum()  # a row of target is 1 at the right answer, else 0
    model.zero_grad()
    loss.backward()
    optim.step()

Tensors here have `+`, `*` and `@` with other tensors (not numbers), unary `-`, `log`, `sum` and
`softmax`. The rest of tinygrad_w2v extends these classes with all else, and trains with these same
lines.
"""

from .graph import no_grad
from .module import Module, Parameter
from .optim import SGD
from .tensor import Tensor
