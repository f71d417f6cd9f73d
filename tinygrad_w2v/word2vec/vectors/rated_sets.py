"""Reading the files that vectors are scored on: rated pairs of words, and analogies."""

import csv
import re
from dataclasses import dataclass

from tinygrad_w2v.compat.files import FilePath
from tinygrad_w2v.word2vec.text.streams import open_text

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")
_ADVICE = "save it as UTF-8, or name its encoding with --test-encoding"


@dataclass
class TestSet:
    """The lines of a file, by number, without blank lines and # comments."""

    path: FilePath
    lines: dict[int, str]

    @classmethod
    def read(cls, path: FilePath, encoding: str = "utf-8") -> "TestSet":
        with open_text(path, encoding, _ADVICE) as text:
            # A spreadsheet pads rows with separators, and quotes a comment that holds one.
            rows = enumerate((line.strip().rstrip(",; \t") for line in text), start=1)
            lines = {n: line for n, line in rows if line and not line.startswith(("#", '"#'))}
        if not lines:
            raise ValueError(f"{path} holds no word pairs or analogies")
        return cls(path, lines)

    def holds_analogies(self) -> bool:
        """Whether it starts with a section, or is mostly lines of four words."""
        lines = list(self.lines.values())[:20]
        rows = [_split(line, 4) for line in lines]
        questions = sum(bool(row) and not any(map(_NUMBER.fullmatch, row)) for row in rows)
        return lines[0].startswith(":") or 2 * questions > len(lines)

    def pairs(self) -> list[tuple[str, str, float]]:
        """Each pair with its score. Above them may stand a title, and names for the columns."""
        pairs, in_header = [], True
        for number, line in self.lines.items():
            row = _split(line, 3)
            if row and _NUMBER.fullmatch(row[2]):
                pairs.append((row[0], row[1], float(row[2].replace(",", "."))))
            elif not in_header or _NUMBER.fullmatch(re.split(r"[\s,;]", line)[-1]):
                raise self._fault(number, "two words and a score")
            in_header = in_header and not row
        if not pairs:
            raise self._fault(max(self.lines), "two words and a score")
        return pairs

    def analogies(self) -> list[tuple[str, list[str]]]:
        """Each question's section and its four words."""
        section, questions = "", []
        for number, line in self.lines.items():
            if line.startswith(":"):
                section = line.lstrip(":,; \t")
            elif row := _split(line, 4):
                questions.append((section, row))
            else:
                raise self._fault(number, "four words, or ': name' to start a section")
        return questions

    def _fault(self, number: int, expected: str) -> ValueError:
        found = self.lines[number][:60]
        return ValueError(f"{self.path}, line {number}: expected {expected}, but found {found!r}")


def _split(line: str, count: int) -> list[str]:
    """The line's fields by the first separator that gives `count` of them, or else none."""
    if len(line) < csv.field_size_limit():
        for separator in "\t;, ":
            if separator in line:
                row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                if len(fields := [field.strip() for field in row if field]) == count:
                    return fields
    return []
