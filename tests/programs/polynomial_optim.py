"""Fitting a cubic to a sine, with layers, an optimizer and a schedule."""

import math

import torch

torch.manual_seed(0)
x = torch.linspace(-math.pi, math.pi, 500)
powers = x.unsqueeze(-1).pow(torch.tensor([1, 2, 3]))
model = torch.nn.Sequential(torch.nn.Linear(3, 1), torch.nn.Flatten(0, 1))
criterion = torch.nn.MSELoss(reduction="sum")
optimizer = torch.optim.RMSprop(model.parameters(), lr=2e-3)
schedule = torch.optim.lr_scheduler.StepLR(optimizer, step_size=100, gamma=0.5)

for t in range(300):
    loss = criterion(model(powers), torch.sin(x))
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    schedule.step()
    if t % 50 == 49:
        print(t, loss.item(), schedule.get_last_lr())

print(model[0].bias, model[0].weight[:, 0].item())
print(model.state_dict())
