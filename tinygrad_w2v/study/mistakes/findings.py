"""The mistakes that a run has shown."""

import inspect
import textwrap
from collections import defaultdict
from typing import Any

from ...compat.caller import Line
from ..describe import printable


class Findings:
    """What a check found: one entry for each kind of mistake, however often it was made.

    Much that looks wrong is put right later in a run, so a suspect can be excused for good.
    """

    def __init__(self) -> None:
        self._suspects: dict[Any, tuple[Line, dict[str, None]]] = {}
        self.excused: set[tuple[Any, Any]] = set()  # each is a mistake and a key

    def add(self, mistake: Any, line: Line, detail: str = "", key: Any = None) -> None:
        """Suspect `line`. It is excused by its `key`, which is the line itself if none is given."""
        _, details = self._suspects.setdefault((mistake, key or line), (line, {}))
        if detail and len(details) < 6:
            details[detail] = None

    def cut_short(self) -> None:
        """Take back what is said of the whole run: the rest of it might have trained them."""
        self.excused.update(key for key in self._suspects if "judged" in key[0].events)

    @property
    def mistakes(self) -> dict[Any, dict[Line, list[str]]]:
        """Each mistake's lines, with their details. A symptom gives way to its cause."""
        found: Any = defaultdict(lambda: defaultdict(list))
        for key, (line, details) in self._suspects.items():
            if key not in self.excused:
                found[key[0]][line] += details
        return {mistake: found[mistake] for mistake in found if not mistake.causes & found.keys()}

    def __len__(self) -> int:
        return len(self.mistakes)

    def __repr__(self) -> str:
        text = []
        for mistake, places in self.mistakes.items():
            title, *paragraphs = (inspect.getdoc(mistake) or mistake.__name__).split("\n\n")
            first = next(iter(places))
            place = first.place if first.in_notebook else f"{first.file}:{first.number}"
            text.append(f"{place}: {title}")
            for line, details in places.items():
                code = line.code if line is first else f"also {line}"
                text.append(f"    {code}" + (f"  ({', '.join(details)})" if details else ""))
            text += [textwrap.indent(paragraph, "  ") for paragraph in paragraphs]
        return printable("\n".join(text)) or "No mistakes found."
