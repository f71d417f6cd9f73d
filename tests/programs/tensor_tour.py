"""A first lesson on tensors and autograd, which prints everything."""

import numpy as np
import torch
from torch.autograd import Variable

torch.manual_seed(0)
x = torch.rand(3, 4)
print(x, x.shape, x.dtype, x.device, x.size(1), sep="\n")
x[:, 1] = 0
print(x[0], x[..., -1], x[x > 0.5], torch.cat([x, x], dim=1).shape)
print(x @ x.T, x.max(dim=1), x.view(-1, 6).sum(0), sep="\n")
print(torch.arange(6).reshape(2, 3) / 2, torch.tensor([1e-5, 1e5]), torch.ones(2) == 1)

array = np.ones(3)
shared = torch.from_numpy(array)
shared.add_(1)
print(array, shared, shared.long())

v = Variable(torch.ones(2, 2), requires_grad=True)
y = v + 2
z = y * y * 3
z.retain_grad()
out = z.mean()
print(v, y, z, out, y.is_leaf, v.grad, sep="\n")
out.backward()
print(v.grad, z.grad, sep="\n")

w = torch.randn(3, requires_grad=True)
doubled = w * 2
while doubled.data.norm() < 1000:
    doubled = doubled * 2
doubled.backward(torch.FloatTensor([0.1, 1.0, 0.0001]))
print(doubled, w.grad)
with torch.no_grad():
    print((w**2).requires_grad)
try:
    out.backward()
except RuntimeError as error:
    print(type(error).__name__)
