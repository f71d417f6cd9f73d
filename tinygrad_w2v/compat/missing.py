"""The names that a tensor has in torch and not here, so that using one can say so."""

from pathlib import Path

TENSOR_MEMBERS = Path(__file__).with_suffix(".txt").read_text("ascii")
