import bz2
import gzip
import lzma

import pytest

from tinygrad_w2v.word2vec.text.streams import open_input, open_output

CONTENT = b"the quick brown fox\n" * 200
ARCHIVES = {".gz": gzip, ".bz2": bz2, ".xz": lzma, ".GZ": gzip}


@pytest.mark.parametrize("suffix", ARCHIVES)
def test_suffix_picks_the_compression_and_bytes_repeat(tmp_path, suffix):
    paths = [tmp_path / f"{name}.txt{suffix}" for name in ("one", "other")]
    for path in paths:
        with open_output(path) as stream:
            stream.write(CONTENT)
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert ARCHIVES[suffix].decompress(paths[0].read_bytes()) == CONTENT
    with open_input(paths[0], "utf-8", "") as stream:
        assert stream.buffer.read() == CONTENT


def test_gzip_header_holds_no_time(tmp_path):
    with open_output(tmp_path / "a.gz") as stream:
        stream.write(CONTENT)
    assert (tmp_path / "a.gz").read_bytes()[4:8] == bytes(4)


@pytest.mark.parametrize("suffix", ARCHIVES)
@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: CONTENT, lambda data: data[:20] + data[24:]]
)
def test_damaged_archive_is_named(tmp_path, suffix, damage):
    path = tmp_path / f"bad{suffix}"
    path.write_bytes(damage(ARCHIVES[suffix].compress(CONTENT)))
    with (
        pytest.raises(ValueError, match=f"bad{suffix} is damaged"),
        open_input(path, "latin-1", "") as stream,
    ):
        stream.read()


@pytest.mark.parametrize("name", ["a.txt", "a.txt.gz"])
def test_failed_write_keeps_the_old_file(tmp_path, name):
    path = tmp_path / name
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), open_output(path) as stream:
        stream.write(CONTENT)
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"old"
