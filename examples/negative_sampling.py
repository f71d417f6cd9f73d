"""Skip-gram with negative sampling: tell true (centre, context) pairs from made-up ones.

A softmax costs a score for every word of the vocabulary. This costs a few scores for each pair,
and with sparse gradients an update touches only the rows that were looked up.
"""

import tinygrad_w2v as torch
import tinygrad_w2v.nn.functional as F
from tinygrad_w2v import nn, optim
from tinygrad_w2v.utils.data import DataLoader, TensorDataset
from tinygrad_w2v.word2vec import Vocabulary, skipgram_pairs, tokenize

TEXT = """
The sun rises over the hills at dawn. The moon rises over the sea at dusk.
The sun shines on the fields all day. The moon shines on the fields all night.
A cat sleeps by the warm fire. A dog sleeps by the open door.
A cat chases mice through the barn. A dog chases rabbits through the barn.
We bake bread in the oven. We bake cake in the oven.
They eat bread with tea. They eat cake with tea.
"""
NEGATIVES = 5  # made-up contexts for each true one

torch.manual_seed(0)
tokens = tokenize(TEXT)
vocabulary = Vocabulary(tokens)
ids = vocabulary.encode(tokens)
pairs = torch.tensor(skipgram_pairs(ids, window=2))
batches = DataLoader(TensorDataset(pairs[:, 0], pairs[:, 1]), batch_size=64, shuffle=True)

# Made-up contexts follow the words' counts, flattened so that rare words get a turn.
noise = torch.tensor([ids.count(word) for word in range(len(vocabulary))]) ** 0.75


class SkipGram(nn.Module):
    def __init__(self, words, dim):
        super().__init__()
        self.centres = nn.Embedding(words, dim, sparse=True)
        self.contexts = nn.Embedding(words, dim, sparse=True)
        nn.init.uniform_(self.centres.weight, -0.5 / dim, 0.5 / dim)
        nn.init.zeros_(self.contexts.weight)

    def forward(self, centre, context, negatives):
        vector = self.centres(centre)  # batch × dim
        true = (self.contexts(context) * vector).sum(dim=1)
        made_up = torch.bmm(self.contexts(negatives), vector.unsqueeze(2)).squeeze(2)
        return -(F.logsigmoid(true) + F.logsigmoid(-made_up).sum(dim=1)).mean()


model = SkipGram(len(vocabulary), dim=8)
optimizer = optim.SGD(model.parameters(), lr=1.0)

for epoch in range(1, 101):
    total = 0.0
    for centre, context in batches:
        negatives = torch.multinomial(noise, len(centre) * NEGATIVES, replacement=True)
        loss = model(centre, context, negatives.view(-1, NEGATIVES))

        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        total += loss.item() * len(centre)
    if epoch % 20 == 0:
        print(f"epoch {epoch}: loss {total / len(pairs):.4f}")

vectors = F.normalize(model.centres.weight.detach(), dim=1)
for word in "sun", "cat", "bread":
    cosines, nearest = (vectors @ vectors[vocabulary.index[word]]).topk(2)  # the first is itself
    print(f"nearest to {word}: {vocabulary.words[nearest[1]]} ({cosines[1]:.3f})")
