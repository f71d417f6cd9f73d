"""Training, saving, and resuming in a new model: the result is that of the unbroken run."""

import os

import torch
import torch.nn.functional as F
from torch import nn, optim


def build():
    model = nn.Sequential(nn.Linear(3, 8), nn.Tanh(), nn.Linear(8, 1))
    optimizer = optim.Adam(model.parameters(), lr=0.02)
    return model, optimizer, optim.lr_scheduler.CosineAnnealingLR(optimizer, T_max=40)


def train(model, optimizer, schedule, steps):
    for _ in range(steps):
        x = torch.randn(16, 3)
        loss = F.binary_cross_entropy_with_logits(model(x).squeeze(1), (x.sum(1) > 0).float())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    print(f"loss {loss.item():.5f}, learning rate {optimizer.param_groups[0]['lr']:.5f}")


def main():
    torch.manual_seed(7)
    os.mkdir("checkpoints")
    first = build()
    train(*first, steps=20)
    state = {"parts": [part.state_dict() for part in first], "random": torch.get_rng_state()}
    torch.save(state, "checkpoints/half.pt")
    train(*first, steps=15)

    second = build()
    state = torch.load("checkpoints/half.pt", map_location="cpu")
    for part, saved in zip(second, state["parts"]):
        print(part.load_state_dict(saved))
    torch.set_rng_state(state["random"])
    train(*second, steps=15)
    print(all(map(torch.equal, first[0].parameters(), second[0].parameters())))


if __name__ == "__main__":
    main()
