"""Continuous bag of words, word2vec's other model: guess a word from the words around it."""

import tinygrad_w2v as torch
from tinygrad_w2v import nn, optim
from tinygrad_w2v.word2vec import Vocabulary, tokenize

TEXT = """
The sun rises in the east and warms the cold fields. At noon it stands high above the village,
and the shadows are short. In the evening the sun sets behind the western hills. Then the moon
climbs over the river, and the stars come out one by one.
"""
WINDOW = 2

torch.manual_seed(0)
tokens = tokenize(TEXT)
vocabulary = Vocabulary(tokens)
ids = vocabulary.encode(tokens)
places = range(WINDOW, len(ids) - WINDOW)
contexts = torch.tensor([ids[i - WINDOW : i] + ids[i + 1 : i + 1 + WINDOW] for i in places])
centres = torch.tensor([ids[i] for i in places])


class CBOW(nn.Module):
    def __init__(self, words, dim):
        super().__init__()
        self.embedding = nn.Embedding(words, dim)
        self.scores = nn.Linear(dim, words)

    def forward(self, contexts):
        bag = self.embedding(contexts).mean(dim=1)  # the mean forgets the words' order
        return self.scores(bag)


model = CBOW(len(vocabulary), dim=10)
criterion = nn.CrossEntropyLoss()
optimizer = optim.Adam(model.parameters(), lr=0.05)

for epoch in range(1, 101):
    loss = criterion(model(contexts), centres)

    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    if epoch % 20 == 0:
        print(f"epoch {epoch}: loss {loss.item():.4f}")

with torch.no_grad():
    around = torch.tensor([vocabulary.encode(["then", "the", "climbs", "over"])])
    chance, guess = model(around)[0].softmax(dim=0).max(dim=0)
print(f"then the ___ climbs over: {vocabulary.words[guess]} ({chance:.3f})")
