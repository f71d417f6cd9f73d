"""Fitting a cubic to a sine, with the update written out."""

import math

import torch

torch.manual_seed(0)
options = dict(device=torch.device("cpu"), dtype=torch.float)
x = torch.linspace(-math.pi, math.pi, 500, **options)
y = torch.sin(x)
a, b, c, d = (torch.randn((), requires_grad=True, **options) for _ in range(4))

for t in range(300):
    loss = (a + b * x + c * x**2 + d * x**3 - y).pow(2).sum()
    if t % 50 == 49:
        print(t, loss.item())
    loss.backward()
    with torch.no_grad():
        for weight in a, b, c, d:
            weight -= 4e-6 * weight.grad
            weight.grad = None

print(f"y = {a.item():.4f} + {b.item():.4f} x + {c.item():.4f} x^2 + {d.item():.4f} x^3")
print(a, loss)
