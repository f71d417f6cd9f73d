"""What counts as a word."""

import re
import unicodedata
from functools import cache

import numpy as np

_JOINERS = "'_\u200c\u200d"  # Persian and the Indic scripts spell with the two of zero width
# Soft hyphens, Arabic's stretching stroke, marks of direction, and word joiners.
_UNSPOKEN = r"\xad\u061c\u0640\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"
# Ligatures, and long, shaped, wide, narrow or bold forms of letters. NFKC on all of a text would
# also glue "™" to its word, and take Thai vowels apart.
_STYLED = (
    r"\u0132\u0133\u017f\ufb00-\ufdfb\ufe80-\ufefc\uff10-\uff19\uff21-\uff3a\uff41-\uff5a"
    r"\uff66-\uffdc\U0001d400-\U0001d7ff"
)
_HAN, _KANA = r"\u3400-\u9fff", r"\u3041-\u30ff"
_THAI_AND_NEIGHBOURS = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Lao, Burmese and Khmer


def tokenize(text: str) -> list[str]:
    """The words of `text`, in lower case and NFC.

    A word is a run of letters, digits and combining marks. An apostrophe, an underscore or a
    zero-width joiner inside it stays.

    >>> tokenize("The Sun’s rays, at 6 o'clock in New_York")
    ['the', "sun's", 'rays', 'at', '6', "o'clock", 'in', 'new_york']
    """
    return normalize(text).split()


def normalize(text: str) -> str:
    """`text` as its words will be spelled, with spaces for all else but the line ends."""
    if not text.isascii():
        text = re.sub(f"[{_UNSPOKEN}]", "", text)
        text = re.sub(f"[{_STYLED}]", lambda form: unicodedata.normalize("NFKC", form[0]), text)
        text = re.sub("\u200c\u200c+", "\u200c", text)
    return re.sub("i\u0307+", "i", keep_words(text, _JOINERS))  # what lower() makes of Turkish İ


def keep_words(text: str, joiners: str = "'") -> str:
    """`text` in lower case and NFC, with only its words, their `joiners` and its line ends.

    On its own, this is how the runs in checkpoints of format 1 read their text.
    """
    text = unicodedata.normalize("NFC", text).replace("’", "'")
    codec, dtype = ("ascii", "u1") if text.isascii() else ("utf-32-le", "<u4")
    codes = np.frombuffer(text.encode(codec, "surrogatepass"), dtype)
    keep = _word_characters(int(codes.max(initial=0)).bit_length()).take(codes)
    is_joiner = np.any([codes[1:-1] == ord(joiner) for joiner in joiners], axis=0)
    keep[1:-1] |= is_joiner & keep[:-2] & keep[2:]
    keep |= codes == ord("\n")
    words = np.maximum(codes * keep, ~keep * np.uint8(ord(" "))).tobytes().decode(codec)
    return unicodedata.normalize("NFC", words.lower())  # some letters compose only in lower case


def ends_any_word(character: str) -> bool:
    """Whether a text can be cut before `character`, whatever stands around it."""
    may_join = character in _JOINERS + "’" or re.match(f"[{_UNSPOKEN}{_STYLED}]", character)
    return not may_join and not _is_word_character(character)


def unsegmented_length(text: str) -> int:
    """How many characters of `text` are in clauses with no spaces between their words."""
    if text.isascii():
        return 0
    runs = re.findall(f"[{_HAN}{_KANA}{_THAI_AND_NEIGHBOURS}]{{5,}}", text)
    # Words in an alphabet or in kana are longer than words in Chinese characters.
    return sum(len(run) for run in runs if len(run) >= 15 or re.search(f"[{_HAN}]", run))


def _is_word_character(character: str) -> bool:
    styles_an_emoji = "\ufe00" <= character <= "\ufe0f"  # an invisible mark, alone in its run
    return unicodedata.category(character)[0] in "LNM" and not styles_an_emoji


@cache
def _word_characters(bits: int) -> np.ndarray:
    """A table of the code points of up to `bits` bits: most texts need few of the million."""
    return np.array([_is_word_character(chr(code)) for code in range(min(2**bits, 0x110000))])
