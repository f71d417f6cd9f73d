"""Running a few lines of Python on torch and on tinygrad_w2v, to compare what a user would see."""

import ast
import contextlib
import copy
import difflib
import io
import pickle
import re
import textwrap
import warnings

import numpy as np
import pytest
import torch

import tinygrad_w2v


def transcript(library, source):
    """What an interactive session would show: each value, each print, each error's type."""
    names = dict(torch=library, nn=library.nn, F=library.nn.functional, optim=library.optim)
    names |= dict(data=library.utils.data, np=np, copy=copy, pickle=pickle, T=library.tensor)
    library.manual_seed(0)
    shown = []
    for statement in ast.parse(textwrap.dedent(source)).body:
        output = io.StringIO()
        with contextlib.redirect_stdout(output), warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            try:
                exec(compile(ast.Interactive([statement]), "<session>", "single"), names)
            except (NameError, ImportError):
                raise  # a mistake in the test, on which both would agree
            except Exception as error:
                kind = RuntimeError if isinstance(error, RuntimeError) else type(error)
                print("raises", kind.__name__)
        shown.append(f">>> {ast.unparse(statement)}\n{output.getvalue()}")
    return re.sub(r"0x[0-9a-f]+", "0x", "".join(shown))


def sessions(**sources):
    """A test that each of the named sessions reads the same on both libraries."""

    @pytest.mark.parametrize("source", sources.values(), ids=sources)
    def test(source):
        ours, theirs = (transcript(side, source).splitlines() for side in (tinygrad_w2v, torch))
        assert ours == theirs, "\n".join(difflib.unified_diff(theirs, ours, "torch", "ours"))

    return test
