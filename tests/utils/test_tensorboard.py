"""`SummaryWriter`, over a stand-in for tensorboardX."""

import importlib
import sys

import numpy as np
import pytest

import tinygrad_w2v as torch

STAND_IN = """
class SummaryWriter:
    def __init__(self, logdir=None, comment=""):
        self.logdir, self.logged = logdir or "runs/now" + comment, []

    def add_scalar(self, tag, scalar_value, global_step=None):
        self.logged.append((tag, scalar_value, global_step))

    def add_scalars(self, main_tag, tag_scalar_dict):
        self.logged.append((main_tag, tag_scalar_dict))
"""


def writer_class():
    """The module looks for tensorboardX when it is imported, so import it afresh."""
    return importlib.reload(importlib.import_module("tinygrad_w2v.utils.tensorboard")).SummaryWriter


@pytest.fixture
def installed(tmp_path, monkeypatch):
    (tmp_path / "tensorboardX.py").write_text(STAND_IN)
    monkeypatch.syspath_prepend(tmp_path)
    yield writer_class()
    del sys.modules["tensorboardX"]
    monkeypatch.undo()
    writer_class()


def test_tensors_reach_tensorboardx_as_arrays(installed):
    writer, loss = installed(), torch.tensor(2.0, requires_grad=True) * 3
    writer.add_scalar("loss", loss, 7)
    writer.add_scalar("loss", scalar_value=loss)
    writer.add_scalars("both", {"train": loss, "test": 0.5})
    first, second, third = writer.logged
    assert writer.logged == [("loss", 6, 7), ("loss", 6, None), ("both", {"train": 6, "test": 0.5})]
    assert {type(first[1]), type(second[1]), type(third[1]["train"])} == {np.ndarray}


def test_the_folder_has_torchs_name(installed):
    assert installed(log_dir="logs").log_dir == "logs"
    assert installed(comment="-fast").log_dir == "runs/now-fast"


def test_without_tensorboardx_only_making_a_writer_fails(monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorboardX", None)
    kind = writer_class()
    with pytest.raises(ImportError, match="pip install tensorboardX"):
        kind()
