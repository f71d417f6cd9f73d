"""Reading the files that vectors are scored on: rated pairs of words, and analogies."""

import csv
import re
from itertools import zip_longest
from typing import Any

from tinygrad_w2v.compat.files import FilePath

from ..text.streams import open_input

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")
_SCORE = r"(?i)sim(ilarity|lex ?\d*)?|relatedness|score|rating|(human \()?mean\)?"


class TestSet:
    """The lines of a file, by number, without blank lines and # comments.

    `score_column` is a name in the header of a table of pairs or, with none, a number from 1.
    """

    def __init__(self, path: FilePath, encoding: str = "utf-8", score_column: Any = None) -> None:
        advice = "save it as UTF-8, or name its encoding with --test-encoding"
        with open_input(path, encoding, advice) as file:
            # A spreadsheet pads rows with separators, and quotes a comment that holds one.
            rows = list(enumerate((line.strip().rstrip(",; \t") for line in file), start=1))
        self.lines = {n: line for n, line in rows if line and not line.startswith(("#", '"#'))}
        self.path, self.score_column = path, score_column
        if not self.lines:
            raise ValueError(f"{path} holds no word pairs or analogies")

    def holds_analogies(self) -> bool:
        """Whether it starts with a section, or is mostly lines of four words."""
        lines = list(self.lines.values())[:20]
        rows = [_split(line, 4) for line in lines]
        questions = sum(len(row) == 4 and not any(map(_NUMBER.fullmatch, row)) for row in rows)
        return lines[0].startswith(":") or 2 * questions > len(lines)

    def analogies(self) -> list[tuple[str, list[str]]]:
        """Each question's section and its four words."""
        section, questions = "", []
        for number, line in self.lines.items():
            if line.startswith(":"):
                section = line.lstrip(":,; \t")
            elif len(row := _split(line, 4)) == 4:
                questions.append((section, row))
            else:
                raise self._fault(number, "four words, or ': name' to start a section")
        return questions

    def pairs(self) -> list[tuple[str, str, float]]:
        """Each pair with its score. Above them may stand a title, and names for the columns."""
        rows = {number: _split(line, 3) for number, line in self.lines.items()}
        columns = list(zip_longest(*[row for row in rows.values() if row][-99:], fillvalue=""))
        filled, numeric = _mostly(bool, columns), _mostly(_NUMBER.fullmatch, columns)
        header = self._take_header(rows, numeric)
        if 0 in numeric and len(header) == filled[-1] and not re.fullmatch(_SCORE, header[0]):
            header = ["", *header]  # the column of row numbers has no name
        names = {c: header[c] if c < len(header) else str(c + 1) for c in filled}
        words = [column for column in filled if column not in numeric]
        score = self._choose({c: names[c] for c in numeric if len(words) > 1 or c > 1})
        one, other = words[:2] if len(words) > 1 else (score - 2, score - 1)  # words may be numbers
        widths = range(max(other, score) + 1, max(len(header), filled[-1] + 1) + 1)
        for number, row in rows.items():
            if len(row) not in widths or not _NUMBER.fullmatch(row[score]):
                raise self._fault(number, "two words and a score")
        return [(r[one], r[other], float(r[score].replace(",", "."))) for r in rows.values()]

    def _take_header(self, rows: dict[int, list[str]], numeric: list[int]) -> list[str]:
        """Remove the rows above the first pair, and return the last, which may name the columns."""
        header, below_names = [], False
        for number, row in list(rows.items()):
            cells = [row[column] for column in numeric if column < len(row)]
            if cells and all(map(_NUMBER.fullmatch, cells)):
                break
            has_names = any(re.fullmatch(_SCORE, cell) for cell in cells)
            is_short = not row and self.lines[number][-1].isdigit()
            if is_short or not numeric or (below_names and not has_names):
                raise self._fault(number, "two words and a score")  # a broken pair, not a title
            header, below_names = rows.pop(number), has_names
        return header

    def _choose(self, names: dict[int, str]) -> int:
        """Which column of numbers is the score: the one wanted, the only one, or one so named."""
        names = {c: name for c, name in names.items() if name.lower() not in ("", "id", "index")}
        usual = ".*" if len(names) == 1 else _SCORE
        wanted = usual if self.score_column is None else re.escape(str(self.score_column))
        if len(found := [c for c in names if re.fullmatch(wanted, names[c], re.I)]) != 1:
            choice = f"--score-column (score_column in Python), from {list(names.values())[:20]}"
            raise ValueError(f"{self.path}: choose the column of scores with {choice}")
        return found[0]

    def _fault(self, number: int, expected: str) -> ValueError:
        found = self.lines[number][:60]
        return ValueError(f"{self.path}, line {number}: expected {expected}, but found {found!r}")


def _mostly(test: Any, columns: list[tuple[str, ...]]) -> list[int]:
    """The columns of which more than half the cells pass a test."""
    return [n for n, cells in enumerate(columns) if 2 * len([*filter(test, cells)]) > len(cells)]


def _split(line: str, count: int) -> list[str]:
    """The line's cells by the first separator that fills `count` or more, or else none."""
    for separator in "\t;, " if len(line) < csv.field_size_limit() else "":
        if separator in line:
            row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            if len(filled := [cell.strip() for cell in row if cell]) >= count:
                # Tabs may only line the words up, but an empty cell of a table keeps its place.
                is_aligned = len(filled) == count and (separator == "\t" or count == 4)
                return filled if is_aligned else [cell.strip() for cell in row]
    return []
