"""`save` and `load`, in torch's file format.

A file is an uncompressed zip with one folder, which holds the pickle `data.pkl` and each
`data/KEY`. Those are storages: flat runs of numbers. A tensor is a storage, an offset, a shape and
strides, so tensors that share memory share a storage.
"""

from .loading import load
from .saving import save
