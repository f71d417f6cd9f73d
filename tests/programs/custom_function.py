"""An activation with a derivative of its own, checked and then trained with."""

import torch
from torch.autograd import Function, gradcheck


class Swish(Function):
    @staticmethod
    def forward(ctx, x, slope):
        gate = torch.sigmoid(slope * x)
        ctx.save_for_backward(x, gate)
        ctx.slope = slope
        return x * gate

    @staticmethod
    def backward(ctx, grad_output):
        x, gate = ctx.saved_tensors
        return grad_output * (gate + ctx.slope * x * gate * (1 - gate)), None


torch.manual_seed(3)
print(gradcheck(Swish.apply, (torch.randn(4, dtype=torch.double, requires_grad=True), 1.5)))

x, y = torch.randn(32, 6), torch.randn(32, 2)
w1 = (torch.randn(6, 12) * 0.3).requires_grad_()
w2 = (torch.randn(12, 2) * 0.3).requires_grad_()
print(Swish.apply(w2[0], 1.5))
for t in range(100):
    loss = (Swish.apply(x.mm(w1), 1.5).mm(w2) - y).pow(2).mean()
    loss.backward()
    for w in w1, w2:
        w.data.sub_(0.1 * w.grad.data)
        w.grad.data.zero_()
    if t % 20 == 0:
        print(t, f"{loss:.5f}")
