"""The table can fail: each derivative, for each of its inputs, is broken in turn and caught."""

import contextlib
import functools
import re
import warnings

import numpy as np
import pytest

import tinygrad_w2v
from tests.ops.table import TABLE
from tests.ops.test_table import as_function, check_against_torch, error_of, ordinary
from tinygrad_w2v.engine.graph import Op
from tinygrad_w2v.engine.watch import Watcher, watchers


def descendants(kind):
    return {found for child in kind.__subclasses__() for found in (child, *descendants(child))}


def has_derivative(kind):
    formula = (kind.__doc__ or "").partition("\n")[0]
    return re.search(r", so .*\bd[A-Za-z]\b", formula) and "not defined" not in formula


OPS = [kind for kind in descendants(Op) if ".ops." in kind.__module__ and has_derivative(kind)]


@functools.cache
def uses():
    """For each operation and input position, the table's cases that send a gradient that way."""
    found, random = {}, np.random.default_rng(0)

    class Recorder(Watcher):
        def visited(self, node, grad, parts):
            for position, (source, part) in enumerate(zip(node.sources, parts)):
                if source is not None and part is not None and np.prod(part.shape):
                    found.setdefault(type(node), {}).setdefault(position, []).append(case)

    watchers.append(recorder := Recorder())
    with contextlib.ExitStack() as stack, warnings.catch_warnings(action="ignore"):
        stack.callback(watchers.remove, recorder)
        for row in TABLE:
            for shapes in row.shapes:
                case = as_function(row.expression), [ordinary(random, s, "float64") for s in shapes]
                error_of(tinygrad_w2v, *case)
    return found


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", sorted(OPS, key=repr), ids=lambda kind: kind.__name__)
def test_a_derivative_that_is_a_little_off_is_caught(kind, monkeypatch):
    right = kind.backward
    for position, cases in uses()[kind].items():

        def wrong(self, grad, position=position):
            parts = list(right(self, grad))
            if type(self) is kind and position < len(parts) and parts[position] is not None:
                part = parts[position]
                parts[position] = (part.to_dense() if hasattr(part, "to_dense") else part) + 1e-3
            return parts

        monkeypatch.setattr(kind, "backward", wrong)
        with pytest.raises(AssertionError, match="the gradient of input"):
            for case in cases:
                check_against_torch(*case)
