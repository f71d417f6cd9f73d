"""Finding a word as it was typed, and saying what is near when it is not there."""

import difflib
import unicodedata
from collections.abc import Iterable

from tinygrad_w2v.word2vec.text.tokens import normalize


def other_forms(word: str) -> list[str]:
    """The word in other case and Unicode form, nearest first. None of them drops a sign."""
    if word.isascii():
        return [word.lower()]
    cases = word, word.lower(), word.lower().replace("’", "'")
    forms = [unicodedata.normalize(form, case) for case in cases for form in ("NFC", "NFD")]
    return [*forms, normalize(word)]  # as training spells it, with a space for any sign


class UnknownWordError(KeyError):
    """A word that has no vector. Near spellings are sought only if the message is read."""

    def __init__(self, word: str, known: Iterable[str] = ()) -> None:
        super().__init__(word)
        self.known = known

    def __str__(self) -> str:
        typed = self.args[0].lower()
        # A cheap first cut, since difflib takes seconds over a large vocabulary.
        alike = {word.lower(): word for word in self.known if abs(len(word) - len(typed)) <= 2}
        close = difflib.get_close_matches(typed, [w for w in alike if len({*typed} - {*w}) <= 2])
        near = ", ".join(repr(alike[word]) for word in close)
        return f"unknown word {self.args[0]!r}" + (near and f"; near spellings: {near}")
