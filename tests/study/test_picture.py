import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import tinygrad_w2v as torch
from tinygrad_w2v import nn, study

needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz's program")


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


@pytest.fixture
def loss():
    return nn.Linear(2, 1)(torch.ones(2)).sum()


def test_names_shapes_and_then_gradients():
    model = nn.Linear(5, 1)
    with study.trace():
        err = model(torch.full((1, 5), 2.0)).sum() * 3
        before = study.draw(err).source
        err.backward()
    assert r"model.weight\nshape (1, 5)" in before and "err = Mul" in before
    assert r"\ngrad" not in before and before.count("->") == 4
    after = study.draw(err).source
    assert f"grad size {6 * 5**0.5:.4g}" in after and r"\ngrad 3" in after
    assert after.count("grad size 3") == 2 and "test_picture.py:" in after


def test_saved_values_are_shown_until_they_are_freed():
    w = torch.ones(3, requires_grad=True)
    loss = (w * torch.tensor([1.0, -2.0, 3.0])).sum()
    assert r"\nsaved b = 1, -2, 3" in study.draw(loss).source
    loss.backward()
    assert r"\nsaved values, now freed" in study.draw(loss).source
    with study.trace():
        loss = (w * 7).sum()
        (-loss).backward()
    assert r"grad size 1.732 (-1, -1, -1)\nsaved b = 7" in study.draw(loss).source


@needs_dot
def test_saves_and_shows(tmp_path, loss):
    picture = study.draw(loss, tmp_path / "graph.svg")
    assert "loss = Sum" in texts((tmp_path / "graph.svg").read_text())
    picture.save(tmp_path / "graph.png")
    assert (tmp_path / "graph.png").read_bytes().startswith(b"\x89PNG")
    assert "loss = Sum" in texts(picture._repr_mimebundle_()["image/svg+xml"])
    assert picture.render(tmp_path / "rendered", format="svg").endswith("rendered.svg")
    assert Path(picture.save("graph.gv", tmp_path)).read_text("utf-8") == picture.source


@needs_dot
@pytest.mark.parametrize("name", ["<b>x</b>", 'a"b', "\\N\\", "&lt;", "{a|b}", "a:b", "słońce"])
def test_names_stay_text(name):
    model = nn.Module()
    model.register_parameter(name, nn.Parameter(torch.ones(2)))
    assert f"model.{name}" in texts(study.draw(getattr(model, name).sum()).pipe(format="svg"))


HUGE = {
    "long": lambda w: sum(w * i for i in range(2500)),
    "wide": lambda w: torch.stack([w * i for i in range(4999)]),
    "bushy": lambda w: sum(torch.cat([w * i for i in range(50)]).sum() for _ in range(100)),
}


@needs_dot
@pytest.mark.parametrize("shape", HUGE)
def test_a_huge_graph_is_cut_to_a_page(shape):
    svg = study.draw(HUGE[shape](torch.ones(1, requires_grad=True))).pipe(format="svg")
    words = " ".join(texts(svg))
    assert re.search(r"Cut: .* of 5,\d01", words) and "inputs cut: " in words
    *_, width, height = map(float, ElementTree.fromstring(svg).get("viewBox").split())
    assert width < 1500 and height < 1200


def test_without_the_program(tmp_path, loss, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "old.png").write_text("kept")
    with pytest.raises(FileNotFoundError, match="apt install graphviz"):
        study.draw(loss, tmp_path / "old.png")
    assert (tmp_path / "old.png").read_text() == "kept"
    shown = study.draw(loss, tmp_path / "graph.dot")._repr_mimebundle_()["text/plain"]
    assert "apt install graphviz" in shown and (tmp_path / "graph.dot").read_text() in shown


def test_without_the_package():
    code = (
        "import sys; sys.modules['graphviz'] = None\n"
        "from tinygrad_w2v import ones, study; study.draw(ones(1, requires_grad=True))"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install graphviz" in result.stderr


def test_refusals(tmp_path, loss):
    with pytest.raises(ValueError, match="no graph"):
        study.draw(loss.detach())
    with pytest.raises(TypeError, match="not float"):
        study.draw(loss.item())
    with pytest.raises(ValueError, match="must end in"):
        study.draw(loss, tmp_path / "graph.bmp")
