"""Datasets, and the loader that cuts them into batches."""

from .dataloader import DataLoader, default_collate
from .dataset import Dataset, IterableDataset, Subset, TensorDataset, random_split
from .sampler import *
from .workers import get_worker_info
