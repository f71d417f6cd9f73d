"""What counts as a word."""

import unicodedata
from functools import cache

import numpy as np


def tokenize(text: str) -> list[str]:
    """The words of `text`, in lower case and NFC.

    A word is a run of letters, digits and combining marks. An apostrophe inside it stays.

    >>> tokenize("The Sun’s rays, at 6 o'clock")
    ['the', "sun's", 'rays', 'at', '6', "o'clock"]
    """
    return normalize(text).split()


def normalize(text: str) -> str:
    """`text` as its words will be spelled, with spaces for all else but the line ends."""
    text = unicodedata.normalize("NFC", text).replace("’", "'")
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    keep = _word_characters(int(codes.max(initial=0)).bit_length()).take(codes)
    keep[1:-1] |= (codes[1:-1] == ord("'")) & keep[:-2] & keep[2:]
    keep |= codes == ord("\n")
    words = np.where(keep, codes, ord(" ")).tobytes().decode("utf-32-le")
    return unicodedata.normalize("NFC", words.lower())  # some letters compose only in lower case


def is_word_character(character: str) -> bool:
    styles_an_emoji = "\ufe00" <= character <= "\ufe0f"  # an invisible mark, alone in its run
    return unicodedata.category(character)[0] in "LNM" and not styles_an_emoji


@cache
def _word_characters(bits: int) -> np.ndarray:
    """A table of the code points of up to `bits` bits: most texts need few of the million."""
    return np.array([is_word_character(chr(code)) for code in range(min(2**bits, 0x110000))])
