"""A GPT on one page. Like the character LSTM it guesses the next letter, but it has no state.

Skip-gram scored two words by the dot product of their vectors. Attention does the same for every
pair of places in the text, and each place then takes from the earlier ones that score highest.
"""

import tinygrad_w2v as torch
import tinygrad_w2v.nn.functional as F
from tinygrad_w2v import nn, optim

TEXT = (
    "the sun rises in the east and warms the cold fields. at noon it stands high above the "
    "village, and the shadows are short. in the evening it sets behind the western hills. then "
    "the moon climbs over the river, and the stars come out one by one. "
)
LENGTH, BATCH, WIDTH, HEADS = 16, 16, 32, 4

torch.manual_seed(0)
letters = sorted(set(TEXT))
ids = torch.tensor([letters.index(letter) for letter in TEXT])


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.project = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH, bias=False))
        self.join = nn.Linear(WIDTH, WIDTH)
        self.think = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH)
        )

    def forward(self, x):
        batch, length, _ = x.shape
        # For each head: what a place looks for, what it offers, and what it hands over.
        query, key, value = self.project(x).view(batch, length, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
        scores = query @ key.mT / key.size(-1) ** 0.5
        later = torch.ones(length, length, dtype=torch.bool).triu(1)  # no looking at the answer
        taken = scores.masked_fill(later, -torch.inf).softmax(dim=-1) @ value
        x = x + self.join(taken.transpose(1, 2).flatten(2))
        return x + self.think(x)


class GPT(nn.Module):
    def __init__(self):
        super().__init__()
        self.letters, self.places = nn.Embedding(len(letters), WIDTH), nn.Embedding(LENGTH, WIDTH)
        self.blocks = nn.Sequential(Block(), Block(), nn.LayerNorm(WIDTH))
        self.scores = nn.Linear(WIDTH, len(letters))

    def forward(self, x):
        return self.scores(self.blocks(self.letters(x) + self.places(torch.arange(x.size(1)))))


model = GPT()
optimizer = optim.AdamW(model.parameters(), lr=0.005)

for step in range(1, 201):
    places = torch.randint(len(ids) - LENGTH, (BATCH, 1)) + torch.arange(LENGTH)
    loss = F.cross_entropy(model(ids[places]).flatten(0, 1), ids[places + 1].flatten())

    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    if step % 40 == 0:
        print(f"step {step}: loss {loss.item():.3f}")

text = "then the moon"
with torch.no_grad():
    for _ in range(40):
        x = torch.tensor([[letters.index(letter) for letter in text[-LENGTH:]]])
        text += letters[model(x)[0, -1].argmax()]
print(text)
