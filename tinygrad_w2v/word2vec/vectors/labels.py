"""Labels for a picture: text that can be drawn, fonts that have it, and a free place for each."""

from contextlib import suppress
from unicodedata import category

import numpy as np

_LONGEST_LABEL = 40
_DEFAULT_FONT = "DejaVu Sans"  # comes with matplotlib
_CELL = 3  # pixels: labels are placed on a grid this fine


def label_text(word: str) -> str:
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
    families, missing = [_DEFAULT_FONT], {letter for letter in text if letter.isprintable()}
    for family in sorted(files, key=lambda name: (name != _DEFAULT_FONT, "Sans" not in name, name)):
        with suppress(OSError, RuntimeError):  # uninstalled since it was listed, or not scalable
            font = font_manager.get_font(files[family]) if missing else None
            if found := {c for c in missing if font and font.get_char_index(ord(c))}:
                families.append(family)
                missing -= found
    return list(dict.fromkeys(families)), missing


def place_labels(points: np.ndarray, sizes: np.ndarray, canvas: np.ndarray) -> np.ndarray:
    """The lower left corner of each label: the nearest to its point that covers nothing.

    Points, the labels' sizes and the size of the canvas are (x, y) in pixels.
    """
    taken = np.zeros((canvas // _CELL).astype(int), bool)
    cells = (points // _CELL).astype(int)
    for x, y in cells:
        taken[max(x - 1, 0) : x + 2, max(y - 1, 0) : y + 2] = True
    corners = []
    for cell, size in zip(cells, np.ceil(sizes / _CELL).astype(int) + (3, 0)):
        for reach in (10, 40, max(taken.shape)):  # most labels find room close by
            left, bottom = start = np.maximum(cell - size - reach, 0)
            right, top = cell + size + reach
            free = _free_corners(taken[left:right, bottom:top], *size) + start
            if len(free):
                break
        else:
            raise ValueError("the labels do not fit in one picture: name fewer words")
        gaps = np.maximum(np.maximum(free - cell, cell - (free + size - 1)), 0)
        # Of places equally near, the one level with its point is the easiest to read.
        off_level = np.abs(free[:, 1] + size[1] // 2 - cell[1])
        x, y = free[(np.hypot(*gaps.T) + 0.3 * off_level).argmin()]
        taken[x : x + size[0], y : y + size[1]] = True
        corners.append((x + 1.5, y))
    return np.array(corners) * _CELL


def _free_corners(taken: np.ndarray, w: int, h: int) -> np.ndarray:
    """Every (x, y) from which a box of w by h covers no taken cell, by a summed-area table."""
    sums = np.pad(taken, (1, 0)).cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)
    return np.argwhere(sums[w:, h:] - sums[:-w, h:] - sums[w:, :-h] + sums[:-w, :-h] == 0)
