"""A small convolutional network that tells bars across from bars down."""

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(1)
pictures, labels = torch.randn(48, 1, 12, 12) * 0.3, torch.arange(48) % 2
for picture, label, place in zip(pictures, labels, torch.randint(12, (48,))):
    (picture[0].T if label else picture[0])[place] += 2


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(
            nn.Conv2d(1, 4, 3, padding=1, bias=False), nn.BatchNorm2d(4), nn.ReLU(inplace=True)
        )
        self.conv, self.drop = nn.Conv2d(4, 6, kernel_size=3), nn.Dropout2d(0.2)
        self.pool, self.fc = nn.AdaptiveAvgPool2d((2, 2)), nn.Linear(24, 2)
        for module in self.modules():
            if isinstance(module, nn.Conv2d):
                nn.init.kaiming_normal_(module.weight, mode="fan_out", nonlinearity="relu")

    def forward(self, x):
        x = F.max_pool2d(self.features(x), 2)
        x = self.pool(F.elu(self.drop(self.conv(x))))
        return F.log_softmax(self.fc(x.view(-1, 24)), dim=1)


net = Net()
print(net)
optimizer = torch.optim.SGD(net.parameters(), lr=0.05, momentum=0.9)
for epoch in range(4):
    for x, y in DataLoader(TensorDataset(pictures, labels), batch_size=16, shuffle=True):
        optimizer.zero_grad()
        loss = F.nll_loss(net(x), y)
        loss.backward()
        optimizer.step()
    print(f"epoch {epoch}: {loss.item():.4f}")

fresh = Net()
print(fresh.load_state_dict(net.state_dict()), list(fresh.state_dict()))
with torch.no_grad():
    print((fresh.eval()(pictures).argmax(dim=1) == labels).sum().item(), "right")
