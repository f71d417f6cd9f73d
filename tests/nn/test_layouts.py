"""Dropout draws in the order of memory, so a layer's result must be laid out as torch's is."""

import numpy as np
import pytest

from tinygrad_w2v.testing import assert_matches_torch

LAYERS = """Conv2d(channels, 4, 2) | Conv2d(channels, 4, 3, padding=1) | MaxPool2d(2)
    | MaxPool2d(3, 1, 1) | AvgPool2d(2) | AdaptiveAvgPool2d(2) | AdaptiveMaxPool2d(3)
    | BatchNorm2d(channels) | BatchNorm2d(channels).eval()"""
PICTURES = {
    "plain": "x",
    "channels last": "x.permute(0, 2, 3, 1).contiguous().permute(0, 3, 1, 2)",
    "cropped": "x.permute(0, 2, 3, 1).contiguous().permute(0, 3, 1, 2)[:, :, 1:, :4]",
    "as loaded": "torch.tensor(x.permute(0, 2, 3, 1).tolist()).permute(0, 3, 1, 2)",
    "transposed": "x.transpose(2, 3)",
    "given a channel": "x[:, 0].contiguous().unsqueeze(1).repeat(1, channels, 1, 1)",
}


@pytest.mark.parametrize("layer", [text.strip() for text in LAYERS.split("|")])
@pytest.mark.parametrize("pictures", PICTURES.values(), ids=PICTURES)
@pytest.mark.parametrize("channels", [1, 3])
def test_dropout_after_a_layer_drops_what_torch_does(layer, pictures, channels):
    def run(torch, x):
        names = dict(torch=torch, x=x, channels=channels)
        y = eval(f"torch.nn.{layer}", names)(eval(pictures, names))
        return torch.nn.functional.dropout(y)

    assert_matches_torch(run, np.random.default_rng(0).normal(size=(2, channels, 5, 6)).astype("f"))
