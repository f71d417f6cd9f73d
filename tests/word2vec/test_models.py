"""The two models against torch, and the optimizer against its formula."""

import inspect

import numpy as np
import pytest
import torch

import tinygrad_w2v as ours
from tinygrad_w2v.word2vec import Vocabulary, models, one_hot, skipgram_pairs, tokenize
from tinygrad_w2v.word2vec.training.adagrad import RowAdagrad


def on_torch(name):
    """A class from the very same source, with torch imported in our place."""
    namespace = {}
    exec(inspect.getsource(models).replace("tinygrad_w2v", "torch"), namespace)
    assert issubclass(namespace[name], torch.nn.Module)
    return namespace[name]


def loss_and_gradients(library, kind, tables, inputs):
    model = kind(*map(library.tensor, tables))
    loss = model(*map(library.tensor, inputs))
    loss.backward()
    return [loss.item(), *(table.grad.to_dense().numpy() for table in model.parameters())]


def sampled_inputs(random, dtype):
    grids = random.integers(9, size=(2, 3, 4))  # few words, so that they repeat
    return grids, random.random((2, 3, 4, 4), dtype), random.random((2, 4, 3, 3), dtype)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-4), (np.float64, 1e-11)])
@pytest.mark.parametrize("name", ["SoftmaxSkipGram", "SampledSkipGram"])
def test_loss_and_gradients_are_torchs(name, dtype, tolerance):
    random = np.random.default_rng(0)
    tables = random.standard_normal((2, 9, 5), dtype)
    inputs = sampled_inputs(random, dtype)
    if name == "SoftmaxSkipGram":
        inputs = [random.integers(3, size=(9, 9)).astype(dtype)]
    found = loss_and_gradients(ours, getattr(models, name), tables, inputs)
    expected = loss_and_gradients(torch, on_torch(name), tables, inputs)
    for a, b in zip(found, expected, strict=True):
        np.testing.assert_allclose(a, b, rtol=tolerance, atol=tolerance)


def test_counts_give_the_reference_loss_of_the_one_hot_program():
    tokens = tokenize("The quick brown fox jumps over the lazy dog.")
    centres, contexts = skipgram_pairs(Vocabulary(tokens).encode(tokens), 2).T
    counts = one_hot(centres, 8).T @ one_hot(contexts, 8)
    random = np.random.RandomState(0)
    tables = random.randn(8, 10), random.randn(10, 8).T
    loss, _, _ = loss_and_gradients(ours, models.SoftmaxSkipGram, tables, [counts])
    assert loss == pytest.approx(163.826069, abs=1e-6)


def test_the_sampled_loss_is_the_sum_over_its_pairs():
    random = np.random.default_rng(0)
    centres, contexts = tables = random.standard_normal((2, 9, 5))
    grids, true, noise = inputs = sampled_inputs(random, np.float64)
    expected = 0
    for grid, row, i, j in np.ndindex(true.shape):
        score = centres[grids[grid, row, i]] @ contexts[grids[grid, row, j]]
        expected += true[grid, row, i, j] * np.log1p(np.exp(-score))
    for grid, column, i, j in np.ndindex(noise.shape):
        score = centres[grids[grid, i, column]] @ contexts[grids[grid, j, column]]
        expected += noise[grid, column, i, j] * np.log1p(np.exp(score))
    loss, _, _ = loss_and_gradients(ours, models.SampledSkipGram, tables, inputs)
    assert loss == pytest.approx(expected)


def test_row_adagrad_follows_its_formula_and_leaves_other_rows_alone():
    random = np.random.default_rng(0)
    expected, sums = random.standard_normal((6, 3)), np.full((6, 1), 5.0)
    table = ours.nn.Embedding.from_pretrained(ours.tensor(expected), freeze=False, sparse=True)
    optimizer = RowAdagrad(table.weight, 0.2, 0.13, weight_decay=0.2)
    shortened = []
    for _ in range(5):
        rows, slopes = random.integers(5, size=6), random.standard_normal((6, 3))
        optimizer.zero_grad()
        (table(ours.tensor(rows)) * ours.tensor(slopes)).sum().backward()
        optimizer.step()

        grad = one_hot(rows, 6).T @ slopes
        sums += (grad**2).mean(axis=1, keepdims=True)
        for row in set(rows):
            rate, length = 0.2 / np.sqrt(sums[row, 0]), np.linalg.norm(grad[row])
            shortened.append(rate * length > 0.13)
            expected[row] -= (0.13 / length if shortened[-1] else rate) * (
                grad[row] + 0.2 * expected[row]
            )
        np.testing.assert_allclose(table.weight.detach().numpy(), expected, rtol=1e-12)
    assert set(shortened) == {True, False}
