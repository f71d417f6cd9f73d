"""A picture of words as labelled points. matplotlib is imported only when one is asked for."""

import logging
import warnings
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unicodedata import category

import numpy as np

from tinygrad_w2v.compat.files import FilePath, atomic_write

from .vectors.word_vectors import WordVectors

DEFAULT_WORDS = 120
MOST_WORDS = 500
_LONGEST_LABEL = 40
_STEP = 3  # pixels between the places where a label may begin

# Each format, with the metadata that would otherwise make its bytes differ from run to run.
_FORMATS = {".png": None, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}, ".jpg": None}
_STYLE = Path(__file__).with_suffix(".mplstyle")


def check_plot(path: FilePath) -> None:
    """Refuse, before any long work, a picture that could not be drawn."""
    if Path(path).suffix.lower() not in _FORMATS:
        raise ValueError(f"cannot draw {path}: its name must end in one of {', '.join(_FORMATS)}")
    if not find_spec("matplotlib"):
        raise ImportError('pictures need matplotlib: pip install matplotlib, or ".[plot]"')


def plot(vectors: WordVectors, path: FilePath, words: Iterable[str] | None = None) -> None:
    """Draw `words`, or else the most frequent ones, to a .png, .svg, .pdf or .jpg file.

    Up to three dimensions are drawn as they are; more are projected onto two by PCA.
    """
    check_plot(path)
    import matplotlib.style

    words = vectors.words[:DEFAULT_WORDS] if words is None else words
    rows = sorted({vectors.get_index(w) for w in ([words] if isinstance(words, str) else words)})
    if not 1 <= len(rows) <= MOST_WORDS:
        raise ValueError(f"a legible picture takes 1 to {MOST_WORDS} words, not {len(rows)}")
    labels = [_label_text(vectors.words[row]) for row in rows]
    fonts, missing = choose_fonts("".join(labels))
    suffix = Path(path).suffix.lower()
    if missing and suffix != ".svg":
        lack = f"no installed font has {''.join(sorted(missing))[:10]!r}, so {path} shows boxes"
        logging.getLogger(__name__).warning(f"{lack}; draw to .svg, which uses the viewer's fonts")
    style: Any = ["default", _STYLE, {"font.family": [*fonts, "sans-serif"]}]
    with matplotlib.style.context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = _draw(vectors.vectors[rows].astype(np.float64), labels)
        with atomic_write(path) as file:
            figure.savefig(file, format=suffix[1:], metadata=_FORMATS[suffix])


def _label_text(word: str) -> str:
    """The word as it is, but for control characters, which no image format may hold."""
    text = "".join(ascii(c)[1:-1] if category(c) in ("Cc", "Cs", "Cn") else c for c in word)
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def choose_fonts(text: str) -> tuple[list[str], set[str]]:
    """Installed font families that together draw the text, and the letters that none has."""
    from matplotlib import font_manager

    # Of each family, the plainest face. "Last Resort" has every letter, as a box.
    faces = [face for face in font_manager.fontManager.ttflist if "Last Resort" not in face.name]
    faces.sort(key=lambda f: (f.style == "normal", f.weight == 400, f.stretch == "normal"))
    files = {face.name: face.fname for face in faces}
    families, missing = [], {letter for letter in text if letter.isprintable()}
    # matplotlib's own DejaVu Sans comes first.
    for family in sorted(files, key=lambda name: (name != "DejaVu Sans", "Sans" not in name, name)):
        with suppress(OSError, RuntimeError):  # uninstalled since it was listed, or not scalable
            font = font_manager.get_font(files[family]) if missing else None
            if found := {c for c in missing if font and font.get_char_index(ord(c))}:
                families.append(family)
                missing -= found
    return families, missing


def _principal_components(points: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """The points along their two directions of greatest variance, and a name for each."""
    left, spreads, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    shares = np.append(spreads, 0) ** 2 / ((spreads**2).sum() or 1)
    names = [f"principal component {n + 1} ({shares[n]:.0%} of the variance)" for n in (0, 1)]
    return (left * spreads)[:, :2], names


def _draw(points: np.ndarray, labels: list[str]) -> Any:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from mpl_toolkits.mplot3d.proj3d import proj_transform  # type: ignore[import-untyped]

    # The area grows with the text. A cube's points crowd into its middle, and need more.
    is_cube, letters = points.shape[1] == 3, sum(len(label) + 3 for label in labels)
    width = max(8, 3 + (0.4 if is_cube else 0.26) * letters**0.5)
    figure = FigureCanvasAgg(Figure(figsize=(width, width * 0.85))).figure
    names = [f"dimension {n + 1}" for n in range(points.shape[1])]
    if points.shape[1] > 3:
        points, names = _principal_components(points)
    if points.shape[1] == 1:
        points = np.pad(points, [(0, 0), (0, 1)])
    box = (0, 0.04, 0.98, 0.96) if is_cube else (0.09, 0.08, 0.89, 0.9)
    axes: Any = figure.add_axes(box, projection="3d" if is_cube else None)
    axes.margins(0 if is_cube else 0.07)
    axes.scatter(*points.T)
    axes.set(**dict(zip(("xlabel", "ylabel", "zlabel"), names)))
    figure.draw_without_rendering()  # settles the limits and the view
    if is_cube:
        points = np.column_stack(proj_transform(*points.T, axes.get_proj())[:2])
    _add_labels(figure, axes, axes.transData.transform(points), labels)
    return figure


def _add_labels(figure: Any, axes: Any, pixels: np.ndarray, labels: list[str]) -> None:
    """Write each label near its point, with a line to it from one that had to move away."""
    from matplotlib.lines import Line2D

    texts = [figure.text(0, 0, label, va="bottom") for label in labels]
    sizes = np.array([text.get_window_extent().size for text in texts])
    corners = _place_labels(pixels - axes.bbox.min, sizes, axes.bbox.size) + axes.bbox.min
    to_figure = figure.transFigure.inverted().transform  # unlike pixels, the same in any format
    for text, pixel, corner, size in zip(texts, pixels, corners, sizes):
        text.set_position(to_figure(corner))
        if np.linalg.norm((end := np.clip(pixel, corner, corner + size)) - pixel) > 12:
            figure.add_artist(Line2D(*to_figure([pixel, end]).T))


def _place_labels(points: np.ndarray, sizes: np.ndarray, canvas: np.ndarray) -> np.ndarray:
    """The lower left corner of each label: the nearest to its point that covers nothing.

    Labels stand on lines, as on ruled paper. Points and sizes are (x, y) in pixels.
    """
    cell = np.array([_STEP, sizes[:, 1].max() + 0.5])
    taken = np.zeros((canvas // cell).astype(int), bool)
    taken.flat[np.ravel_multi_index((points // cell).astype(int).T, taken.shape, "clip")] = True
    columns, lines = np.indices(taken.shape, sparse=True)
    corners = []
    for (x, y), width in zip(points / cell, (sizes[:, 0] // _STEP + 5).astype(int)):
        # For each cell, how far off a label would be that ends there.
        across, up = np.clip(x, columns + 1 - width, columns + 1) - x, lines + 0.5 - y
        room = columns - np.maximum.accumulate(np.where(taken, columns, -1))  # free, to its left
        distances = np.where(room < width, np.inf, (across * cell[0]) ** 2 + (up * cell[1]) ** 2)
        last, line = np.unravel_index(distances.argmin(), distances.shape)
        if room[last, line] < width:
            raise ValueError("the labels do not fit in one picture: name fewer words")
        taken[last + 1 - width : last + 1, line] = True
        corners.append((last + 3.2 - width, line))  # after a margin
    return np.array(corners) * cell
