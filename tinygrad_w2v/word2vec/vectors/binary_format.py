"""word2vec's binary format: a header line, then each word, a space and its float32s."""

import numpy as np

from tinygrad_w2v.compat.files import FilePath
from tinygrad_w2v.word2vec.text.streams import check_encoding, open_input
from tinygrad_w2v.word2vec.vectors.text_format import LONGEST_ROW, parse_header


def read_binary(path: FilePath, encoding: str) -> tuple[list[str], np.ndarray]:
    """The words and their vectors, with or without the C tool's newline after each."""
    check_encoding(encoding)
    words: list[str] = []
    data = bytearray()  # grows with what the file holds, not with what its header promises
    with open_input(path) as stream:
        header = parse_header(stream.readline(256).decode("latin-1"))
        if not header:
            raise ValueError(f"{path} is not a word2vec binary file: line 1 is not two numbers")
        count, dim = header
        pending = b""
        while chunk := stream.read(1 << 18):
            pending += chunk
            start = 0
            while 0 <= (space := pending.find(b" ", start)) < len(pending) - 4 * dim:
                try:
                    words.append(pending[start:space].lstrip(b"\n").decode(encoding))
                except UnicodeError:
                    raise ValueError(
                        f"{path}, entry {len(words) + 1}: the word is not {encoding} text; "
                        "the file is damaged, or needs its encoding named with --encoding"
                    ) from None
                start = space + 1 + 4 * dim
                data += pending[space + 1 : start]
            pending = pending[start:]
            if len(pending) > LONGEST_ROW:
                raise ValueError(f"{path}, entry {len(words) + 1}: over {LONGEST_ROW:,} bytes long")
    if len(words) != count or pending.strip():
        fault = "is truncated" if len(words) < count else "goes on"
        raise ValueError(
            f"{path}, entry {min(len(words), count) + 1}: the file {fault}; "
            f"its header promises {count} words of {dim} numbers"
        )
    return words, np.frombuffer(data, "<f4").reshape(count, dim if words else 0)
