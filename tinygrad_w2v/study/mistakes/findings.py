"""The mistakes that a run has shown."""

import inspect
from collections import defaultdict
from typing import Any

from ...compat.caller import Line, user_line
from ..describe import printable


class Findings:
    """What a check found: one entry for each kind of mistake, however often it was made.

    Much that looks wrong is put right later in a run, so a suspect can be excused for good.
    """

    def __init__(self) -> None:
        self._suspects: dict[Any, tuple[Line, dict[str, None]]] = {}
        self.excused: set[tuple[Any, Any]] = set()  # each is a mistake and a key

    def suspect(self, mistake: Any, line: Any = None, detail: str = "", key: Any = None) -> None:
        """`line` is the user's present one, and `key` is the line, unless they are given."""
        line = line or user_line()
        _, details = self._suspects.setdefault((mistake, key or line), (line, {}))
        details[detail] = None

    def excuse(self, mistake: Any, key: Any = None) -> None:
        self.excused.add((mistake, key or user_line()))

    def cut_short(self) -> None:
        """Take back what is said of the whole run: the rest of it might have trained them."""
        self.excused.update(key for key in self._suspects if "judged" in key[0].events)

    @property
    def mistakes(self) -> dict[Any, dict[Line, list[str]]]:
        """Each mistake's lines, with their details. A symptom gives way to its cause."""
        found: Any = defaultdict(lambda: defaultdict(list))
        for key, (line, details) in self._suspects.items():
            if key not in self.excused:
                found[key[0]][line] += filter(None, details)
        return {mistake: found[mistake] for mistake in found if not mistake.causes & found.keys()}

    def __len__(self) -> int:
        return len(self.mistakes)

    def __repr__(self) -> str:
        text = []
        for mistake, places in self.mistakes.items():
            title, *explanation = (inspect.getdoc(mistake) or mistake.__name__).splitlines()
            first = next(iter(places))
            place = first.place if first.in_notebook else f"{first.file}:{first.number}"
            text.append(f"{place}: {title}")
            for line, details in places.items():
                code = line.code if line is first else f"also {line}"
                text.append(f"    {code}" + (f"  ({', '.join(details[:6])})" if details else ""))
            text += [f"  {words}" for words in explanation if words]
        return printable("\n".join(text)) or "No mistakes found."
