"""Remembering something about a tensor, an array or a node, for only as long as it lives."""

import weakref
from typing import Any, Generic, TypeVar

Note = TypeVar("Note")


class Notes(Generic[Note]):
    """Like a `WeakKeyDictionary`, which cannot be used: `==` on tensors is no test of identity."""

    def __init__(self) -> None:
        self._notes: dict[int, tuple[Any, Note]] = {}

    def __setitem__(self, subject: Any, note: Note) -> None:
        key, owner = id(subject), weakref.ref(self)

        def forget(_: object) -> None:
            if notes := owner():
                notes._notes.pop(key, None)

        self._notes[key] = weakref.ref(subject, forget), note

    def get(self, subject: Any, default: Any = None) -> Any:
        """The note about `subject`, or else `default`."""
        entry = self._notes.get(id(subject))
        return default if entry is None else entry[1]

    def items(self) -> list[tuple[Any, Note]]:
        """Each living subject, with its note."""
        pairs = [(reference(), note) for reference, note in self._notes.copy().values()]
        return [pair for pair in pairs if pair[0] is not None]
