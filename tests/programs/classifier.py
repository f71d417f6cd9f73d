"""A classifier of three clouds of points, with a Dataset, a DataLoader and dropout."""

import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset

torch.manual_seed(42)
device = "cuda" if torch.cuda.is_available() else "cpu"


class Clouds(Dataset):
    def __init__(self, size):
        self.labels = torch.randint(0, 3, (size,))
        self.points = torch.randn(size, 2, 2) + 2 * torch.eye(4)[self.labels].reshape(-1, 2, 2)

    def __len__(self):
        return len(self.labels)

    def __getitem__(self, i):
        return self.points[i], int(self.labels[i])


training = DataLoader(Clouds(200), batch_size=32, shuffle=True)
held_out = DataLoader(Clouds(90), batch_size=50)
model = nn.Sequential(nn.Flatten(), nn.Linear(4, 16), nn.ReLU(), nn.Dropout(0.2), nn.Linear(16, 3))
model = model.to(device)
print(model, sum(p.numel() for p in model.parameters() if p.requires_grad))
criterion = nn.CrossEntropyLoss()
optimizer = torch.optim.AdamW(model.parameters(), lr=0.01)

for epoch in range(5):
    model.train()
    for X, y in training:
        loss = criterion(model(X.to(device)), y.to(device))
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
    model.eval()
    with torch.no_grad():
        right = sum((model(X).argmax(1) == y).type(torch.float).sum().item() for X, y in held_out)
    print(f"epoch {epoch}: loss {loss.item():>7f}, {right} of {len(held_out.dataset)} right")
print(X.shape, y.dtype, y)
