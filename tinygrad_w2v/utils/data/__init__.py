"""Datasets, and the loader that cuts them into batches."""

from ...compat.lacking import missing_name
from .dataloader import DataLoader, default_collate
from .dataset import Dataset, IterableDataset, Subset, TensorDataset, random_split

__getattr__ = missing_name(__name__)
