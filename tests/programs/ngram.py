"""An n-gram language model, trained one example at a time."""

import torch
import torch.nn as nn
import torch.nn.functional as F
import torch.optim as optim

torch.manual_seed(1)
words = """when the rain has passed and the river runs high we walk along the bank to see
what the water has left behind and we carry home whatever will burn when it is dry""".split()
index = {word: i for i, word in enumerate(sorted(set(words)))}
trigrams = [(words[i - 2 : i], words[i]) for i in range(2, len(words))]


class NGram(nn.Module):
    def __init__(self, size, dim, context):
        super().__init__()
        self.embeddings = nn.Embedding(size, dim)
        self.hidden = nn.Linear(context * dim, 32)
        self.output = nn.Linear(32, size)

    def forward(self, inputs):
        joined = self.embeddings(inputs).view((1, -1))
        return F.log_softmax(self.output(F.relu(self.hidden(joined))), dim=1)


model = NGram(len(index), 10, 2)
print(model)
criterion = nn.NLLLoss()
optimizer = optim.SGD(model.parameters(), lr=0.01)
losses = []
for _ in range(6):
    total = torch.Tensor([0])
    for context, target in trigrams:
        inputs = torch.tensor([index[word] for word in context], dtype=torch.long)
        model.zero_grad()
        loss = criterion(model(inputs), torch.LongTensor([index[target]]))
        loss.backward()
        optimizer.step()
        total += loss.data
    losses.append(total)
print(losses)
print(model.embeddings.weight[index["river"]])
