"""A model of names with batch normalization, watched through hooks, and then sampled."""

import torch
import torch.nn.functional as F
from torch import nn

names = "ada alan grace edsger barbara donald frances john radia dennis ken margaret".split()
stoi = {c: i for i, c in enumerate(sorted(set("." + "".join(names))))}
rows = [[stoi[c] for c in f"...{name}."[i : i + 4]] for name in names for i in range(len(name) + 1)]
X, Y = torch.tensor(rows).split([3, 1], dim=1)

torch.manual_seed(7)
model = nn.Sequential(
    *(nn.Embedding(len(stoi), 6), nn.Flatten(), nn.Linear(18, 40, bias=False)),
    *(nn.BatchNorm1d(40), nn.Tanh(), nn.Linear(40, len(stoi))),
)
print(model, model[:3], sum(p.nelement() for p in model.parameters()))
saturated = []
handle = model[4].register_forward_hook(lambda _, x, y: saturated.append((y.abs() > 0.9).sum()))

for i in range(60):
    ix = torch.randint(0, X.shape[0], (16,))
    loss = F.cross_entropy(model(X[ix]), Y[ix, 0])
    model.zero_grad()
    loss.backward()
    for p in model.parameters():
        p.data += -0.1 * p.grad
    if i % 20 == 0:
        print(f"{i:3d}: {loss.item():.4f}")
handle.remove()

model.eval()
print(len(saturated), saturated[0], model[3].num_batches_tracked, model[3].running_var[:3])
for _ in range(3):
    out = [0, 0, 0]
    while len(out) == 3 or out[-1]:
        out.append(torch.multinomial(F.softmax(model(torch.tensor([out[-3:]])), dim=1), 1).item())
    print("".join(list(stoi)[i] for i in out[3:]))
