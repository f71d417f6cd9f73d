"""A character bigram model, first by counting and then by gradient descent. Both sample names."""

import torch
import torch.nn.functional as F

names = "ada alan anna barbara brian dennis donald edsger grace ivan john ken linus niklaus".split()
letters = ["."] + sorted(set("".join(names)))
number = {letter: i for i, letter in enumerate(letters)}
bigrams = [(number[a], number[b]) for name in names for a, b in zip("." + name, name + ".")]


def sample(table, generator):
    name, current = "", 0
    while current := torch.multinomial(table[current], 1, True, generator=generator).item():
        name += letters[current]
    return name


counts = torch.zeros((len(letters), len(letters)), dtype=torch.int32)
for a, b in bigrams:
    counts[a, b] += 1
print(counts[0])
P = (counts + 0.01).float()
P /= P.sum(1, keepdim=True)
g = torch.Generator().manual_seed(2147483647)
print([sample(P, g) for _ in range(5)])
print(f"{-sum(torch.log(P[a, b]) for a, b in bigrams) / len(bigrams)=}")

xs, ys = torch.tensor(bigrams).T
W = torch.randn((len(letters), len(letters)), generator=g, requires_grad=True)
for step in range(60):
    odds = (F.one_hot(xs, num_classes=len(letters)).float() @ W).exp()
    probs = odds / odds.sum(1, keepdims=True)
    loss = -probs[torch.arange(xs.nelement()), ys].log().mean() + 0.01 * (W**2).mean()
    W.grad = None
    loss.backward()
    W.data += -20 * W.grad
    if step % 10 == 0:
        print(step, loss.item())
print([sample(W.softmax(1), g) for _ in range(5)])
