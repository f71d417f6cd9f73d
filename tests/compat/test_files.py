import errno
import os
import stat

import pytest

import tinygrad_w2v as torch
from tinygrad_w2v.compat.files import atomic_write, check_writable

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and /dev/fd")


@pytest.fixture
def old(tmp_path):
    (tmp_path / "file").write_bytes(b"old")
    return tmp_path / "file"


def write(path):
    with atomic_write(path) as file:
        file.write(b"new")


def contents(folder):
    return [path.read_bytes() for path in folder.iterdir()]


def fail_with(number):
    def fail(name, *arguments):
        raise OSError(number, os.strerror(number), str(name))

    return fail


@pytest.mark.parametrize("save", [write, check_writable, lambda path: torch.save(1, path)])
def test_a_read_only_file_is_refused(old, save):
    old.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only.*file"):
        save(old)
    assert contents(old.parent) == [b"old"]


@pytest.mark.parametrize("number", [errno.EBUSY, errno.EPERM], ids=["mounted", "sticky folder"])
def test_a_file_that_cannot_be_replaced_is_written_in_place(old, monkeypatch, number):
    monkeypatch.setattr(os, "replace", fail_with(number))
    write(old)
    assert contents(old.parent) == [b"new"]


def test_any_other_failure_keeps_the_old_file_and_names_it(old, monkeypatch):
    monkeypatch.setattr(os, "replace", fail_with(errno.ENOSPC))
    with pytest.raises(OSError) as caught:
        write(old)
    assert caught.value.filename == str(old) and contents(old.parent) == [b"old"]


def test_a_forbidden_folder_is_refused_after_one_try(tmp_path, monkeypatch):
    tries = []

    def forbid(name, mode):
        tries.append(name)
        fail_with(errno.EACCES)(name)

    monkeypatch.setattr("tinygrad_w2v.compat.files.open", forbid, raising=False)
    with pytest.raises(PermissionError, match="v.bin'"):
        check_writable(tmp_path / "v.bin")
    assert len(tries) == 1


@pytest.mark.parametrize("name", [".", "absent/file", "file/inner"])
def test_a_check_raises_what_the_write_would(old, name):
    with pytest.raises(OSError) as early:
        check_writable(old.parent / name)
    with pytest.raises(type(early.value)):
        write(old.parent / name)


def test_a_check_leaves_no_trace(old):
    before = old.stat().st_mtime_ns
    check_writable(old)
    check_writable(old.parent / "other")
    assert contents(old.parent) == [b"old"] and old.stat().st_mtime_ns == before


@posix_only
def test_a_link_and_a_mode_are_kept(old):
    old.chmod(0o640)
    (old.parent / "link").symlink_to("file")
    write(old.parent / "link")
    assert (old.parent / "link").is_symlink() and old.read_bytes() == b"new"
    assert stat.S_IMODE(old.stat().st_mode) == 0o640


@posix_only
def test_an_open_file_is_written_where_it_stands(old):
    with open(old, "ab", buffering=0) as log:
        (old.parent / "link").symlink_to(f"/dev/fd/{log.fileno()}")
        write(old.parent / "link")
        log.write(b"!")
    assert old.read_bytes() == b"oldnew!"


@posix_only
def test_a_pipe_is_not_opened_by_a_check_nor_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    check_writable(tmp_path / "pipe")  # with no reader, opening it would hang
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(tmp_path / "pipe")
        assert reader.read() == b"new"


def test_a_hyphen_is_an_ordinary_name_as_in_torch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.save([1], "-")
    assert torch.load(tmp_path / "-") == [1]
