"""A two-way LSTM over packed sentences, and a GRU decoder that attends to what it read."""

import torch
import torch.nn as nn
from torch.nn.parameter import Parameter
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

torch.manual_seed(3)
sentences = [torch.randint(1, 12, (n,)) for n in (3, 6, 2, 6, 4)]
words, lengths = pad_sequence(sentences, batch_first=True), [len(s) for s in sentences]
targets = pad_sequence([s.flip(0) for s in sentences], batch_first=True, padding_value=-100)


class Reverser(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(12, 8, padding_idx=0)
        self.encoder = nn.LSTM(8, 5, 2, batch_first=True, dropout=0.2, bidirectional=True)
        self.attend = nn.MultiheadAttention(10, 2, batch_first=True)
        self.decoder, self.out = nn.GRUCell(10, 10), nn.Linear(10, 12)
        self.start = Parameter(torch.zeros(1, 10))
        nn.init.orthogonal_(self.decoder.weight_hh)

    def forward(self, words, lengths):
        self.encoder.flatten_parameters()
        packed = pack_padded_sequence(self.embed(words), lengths, True, enforce_sorted=False)
        packed, (h, _) = self.encoder(packed)
        memory, _ = pad_packed_sequence(packed, batch_first=True)
        h, scores = torch.cat((h[-2], h[-1]), dim=1) + self.start, []
        for _ in range(words.size(1)):
            seen, weights = self.attend(h.unsqueeze(1), memory, memory, key_padding_mask=words == 0)
            h = self.decoder(seen.squeeze(1), h)
            scores.append(self.out(h))
        return torch.stack(scores, dim=2), weights


model = Reverser()
print(model)
optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
for epoch in range(12):
    optimizer.zero_grad()
    loss = nn.CrossEntropyLoss()(model(words, lengths)[0], targets)
    loss.backward()
    norm = nn.utils.clip_grad_norm_(model.parameters(), 0.5)
    optimizer.step()
    if epoch % 3 == 0:
        print(f"loss {loss.item():.4f}, norm {norm:.3f}")
scores, weights = model.eval()(words, lengths)
print(scores.argmax(1).tolist(), [f"{weight:.3f}" for weight in weights[0, 0].tolist()])
