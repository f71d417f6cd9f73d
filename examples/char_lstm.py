"""A character LSTM. Skip-gram guessed a word's neighbours; this guesses the next letter.

It starts as skip-gram does, with a vector for each symbol. What is new is a state, carried from
one letter to the next, so that a guess can draw on all that came before.
"""

import tinygrad_w2v as torch
from tinygrad_w2v import nn, optim

TEXT = (
    "the sun rises in the east and warms the cold fields. at noon it stands high above the "
    "village, and the shadows are short. in the evening it sets behind the western hills. then "
    "the moon climbs over the river, and the stars come out one by one. "
)
LENGTH, BATCH = 24, 16

torch.manual_seed(0)
letters = sorted(set(TEXT))
ids = torch.tensor([letters.index(letter) for letter in TEXT])


class CharLSTM(nn.Module):
    def __init__(self, symbols, dim, hidden):
        super().__init__()
        self.embedding = nn.Embedding(symbols, dim)
        self.lstm = nn.LSTM(dim, hidden, batch_first=True)
        self.scores = nn.Linear(hidden, symbols)

    def forward(self, x, state=None):
        outputs, state = self.lstm(self.embedding(x), state)
        return self.scores(outputs), state


model = CharLSTM(len(letters), dim=16, hidden=64)
criterion = nn.CrossEntropyLoss()
optimizer = optim.Adam(model.parameters(), lr=0.01)

for step in range(1, 151):
    places = torch.randint(len(ids) - LENGTH, (BATCH, 1)) + torch.arange(LENGTH)
    scores, _ = model(ids[places])
    loss = criterion(scores.flatten(0, 1), ids[places + 1].flatten())  # each letter's next one

    optimizer.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), 1.0)  # a long chain can blow a gradient up
    optimizer.step()
    if step % 30 == 0:
        print(f"step {step}: loss {loss.item():.3f}")

text = "then the moon"
with torch.no_grad():
    x, state = torch.tensor([[letters.index(letter) for letter in text]]), None
    for _ in range(40):
        scores, state = model(x, state)  # the state remembers the rest, so one letter is enough
        x = scores[:, -1:].argmax(dim=2)
        text += letters[x.item()]
print(text)
