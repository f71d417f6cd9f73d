"""The manual's examples run and print what it says, and its names and links are real."""

import re
import sys
from operator import attrgetter
from pathlib import Path
from types import ModuleType

import pytest
import torch

import tinygrad_w2v

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SURFACE = ROOT / "docs" / "torch.md"
EXAMPLE = re.compile(r"```python\n(.*?)```(?:\s*```output\n(.*?)```)?", re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if EXAMPLE.search(text_of(p))], ids=lambda p: p.name
)
def test_examples_print_what_the_page_says(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    session = ModuleType("session")
    monkeypatch.setitem(sys.modules, "session", session)
    for code, expected in EXAMPLE.findall(text_of(page)):
        exec(compile(code, page.name, "exec"), vars(session))
        printed = capsys.readouterr().out
        if expected:
            pattern = ".*".join(map(re.escape, expected.split("...")))
            assert re.fullmatch(pattern, printed, re.DOTALL), f"{code}\nprinted\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_source_files_exist(page):
    for link in re.findall(r"\]\(([^)#:]+)[^):]*\)", text_of(page)):
        assert (page.parent / link).exists(), link
    for path in re.findall(r"`([\w/]+/\w+\.(?:py|md))`", text_of(page)):
        assert (ROOT / path).exists() or (ROOT / "tinygrad_w2v" / path).exists(), path


def listed_names():
    """From the table in docs/torch.md: each place, such as `torch.nn`, and the names in it."""
    listed = {}
    for places, names in re.findall(r"^\| (`torch.*?) \| (.*) \|$", text_of(SURFACE), re.MULTILINE):
        for place in re.findall(r"`(.*?)`", places):
            listed.setdefault(place, set()).update(re.findall(r"`(\w+)`", names))
    return listed


@pytest.mark.parametrize("place, names", listed_names().items(), ids=list(listed_names()))
def test_the_list_of_supported_names_is_true_and_whole(place, names):
    path = place.partition(".")[2]
    ours, theirs = (attrgetter(path)(lib) if path else lib for lib in (tinygrad_w2v, torch))

    def is_offered(name):
        value = getattr(ours, name, None) if hasattr(theirs, name) else None
        home = getattr(value, "__module__", None) or ""
        if isinstance(ours, type):
            return value is not None
        if ours is tinygrad_w2v:
            return value is not None and not isinstance(value, ModuleType)
        return home.startswith(ours.__name__)

    offered = {name for name in dir(ours) if not name.startswith("_") and is_offered(name)}
    assert offered <= names
    assert [name for name in names if not (hasattr(ours, name) and hasattr(theirs, name))] == []


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", ROOT / "docs" / "tour.md"], ids=lambda p: p.name
)
def test_an_operation_that_is_quoted_stands_so_in_the_core(page):
    (quoted,) = re.findall(r"```\n(@op.*?)```", text_of(page), re.DOTALL)
    assert quoted in text_of(ROOT / "tinygrad_w2v" / "core" / "ops.py")
