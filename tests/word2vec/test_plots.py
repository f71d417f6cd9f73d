import sys
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

from tinygrad_w2v.word2vec import plots
from tinygrad_w2v.word2vec.vectors.word_vectors import WordVectors


def random_vectors(words, dim=3):
    return WordVectors(words, np.random.default_rng(0).normal(size=(len(words), dim)))


def numbered(count):
    return [f"word{number}" for number in range(count)]


@pytest.fixture
def draw(tmp_path, monkeypatch):
    """Plot, and return the figure that was saved."""
    figures, save = [], Figure.savefig

    def spy(figure, *arguments, **options):
        figures.append(figure)
        save(figure, *arguments, **options)

    monkeypatch.setattr(Figure, "savefig", spy)
    return lambda vectors, words=None: plots.plot(vectors, tmp_path / "p.png", words) or figures[-1]


@pytest.mark.parametrize(
    "vectors",
    [
        *(random_vectors(numbered(130), dim) for dim in (1, 2, 3, 50)),
        random_vectors(["alone"], 50),
        random_vectors([*numbered(100), "a" + "\u0301\u0323" * 19], 2),  # one tall label
        WordVectors(numbered(60), np.ones((60, 5))),
    ],
    ids=repr,
)
def test_labels_are_inside_the_picture_and_never_overlap(draw, vectors):
    figure = draw(vectors)
    assert (figure.axes[0].name == "3d") == (vectors.vector_size == 3)
    assert [text.get_text() for text in figure.texts] == vectors.words[: plots.DEFAULT_WORDS]
    boxes = [text.get_window_extent() for text in figure.texts]
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)
    assert not any(one.fully_overlaps(other) for one, other in combinations(boxes, 2))


@pytest.mark.parametrize("dim", [2, 3])
def test_a_label_with_room_stands_beside_its_point(draw, dim):
    figure = draw(random_vectors(numbered(6), dim))
    axes = figure.axes[0]
    points = axes.transData.transform(axes.collections[0].get_offsets())
    for text in figure.texts:
        box = text.get_window_extent()
        assert sum(box.padded(14).contains(*point) for point in points) >= 1


def test_wide_vectors_are_projected_by_pca(draw):
    vectors = random_vectors(numbered(30), 8)
    drawn = draw(vectors, numbered(20)).axes[0].collections[0].get_offsets()
    centred = vectors.vectors[:20] - vectors.vectors[:20].mean(axis=0)
    directions = np.linalg.eigh(np.cov(centred.T)).eigenvectors[:, [-1, -2]]
    np.testing.assert_allclose(np.abs(drawn), np.abs(centred @ directions), atol=1e-5)


def test_labels_are_literal_whatever_the_users_settings(tmp_path):
    words = ["$x$", r"$\frac{$", r"\$5", "<b>&amp;", "_a", "солнце", "太陽"]
    with matplotlib.rc_context({"text.usetex": True}):
        plots.plot(random_vectors([*words, "a\x01"]), tmp_path / "p.svg")
    texts = {node.text for node in ElementTree.parse(tmp_path / "p.svg").findall(".//{*}text")}
    assert texts >= {*words, r"a\x01"}


def test_another_font_stands_in_and_a_letter_without_one_is_reported(tmp_path, caplog):
    families, missing = plots.choose_fonts(
        "aᶁ"
    )  # matplotlib's STIX has it, and its default does not
    assert len(families) == 2 and not missing
    plots.plot(random_vectors(["a", "\U00018b00"]), tmp_path / "p.png")  # Khitan
    assert ["no installed font" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize(
    ("name", "magic"),
    [("p.PNG", b"\x89PNG"), ("p.svg", b"<?xml"), ("p.pdf", b"%PDF"), ("p.jpg", b"\xff\xd8")],
)
def test_each_format_gives_the_same_bytes_twice(tmp_path, name, magic):
    contents = set()
    for _ in range(2):
        plots.plot(random_vectors(numbered(3)), tmp_path / name)
        contents.add((tmp_path / name).read_bytes())
    assert [content.startswith(magic) for content in contents] == [True]


@pytest.mark.parametrize(
    ("name", "words", "message"),
    [
        ("p.txt", None, "must end in one of .png"),
        ("p.png", ["moon"], "unknown word 'moon'"),
        ("p.png", [], "1 to 500 words, not 0"),
        ("p.png", numbered(501), "1 to 500 words, not 501"),
    ],
)
def test_a_refusal_keeps_the_old_picture(tmp_path, name, words, message):
    (tmp_path / name).write_bytes(b"old")
    with pytest.raises((ValueError, KeyError), match=message):
        plots.plot(random_vectors(numbered(501)), tmp_path / name, words)
    assert (tmp_path / name).read_bytes() == b"old"


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r"\[plot\]"):
        plots.check_plot("p.png")
