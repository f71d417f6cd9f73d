"""word2vec's binary format: a header line, then each word, a space and its float32s."""

from typing import Any

from tinygrad_w2v.compat.files import FilePath
from tinygrad_w2v.word2vec.vectors.text_format import LONGEST_ROW, Entries, parse_header


def read_binary(path: FilePath, file: Any, codec: str, errors: str, limit: int | None) -> Entries:
    """The first `limit` entries, with or without the C tool's newline after each."""
    if not (header := parse_header(file.readline(256).decode("latin-1"))):
        raise ValueError(f"{path} is not a word2vec binary file: line 1 is not two numbers")
    count, size = header[0], 4 * header[1]
    words: list[str] = []
    data = bytearray()  # grows with what the file holds, not with what its header promises
    pending = b""
    while len(words) != limit and (chunk := file.read(1 << 18)):
        pending, start = pending + chunk, 0
        while len(words) != limit and 0 <= (gap := pending.find(b" ", start)) < len(pending) - size:
            words.append(pending[start:gap].lstrip(b"\n").decode(codec, errors))
            start = gap + 1 + size
            data += pending[gap + 1 : start]
        if len(pending := pending[start:]) > LONGEST_ROW:
            raise ValueError(f"{path}, entry {len(words) + 1}: over {LONGEST_ROW:,} bytes long")
    if len(words) == count != limit and pending.strip():
        raise ValueError(f"{path} goes on after the {count} words that its header promises")
    return count, words, data, range(1, len(words) + 1)
