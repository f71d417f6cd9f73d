"""Writing a file so that a crash never damages what was there before."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

FilePath = str | os.PathLike[str]


@contextmanager
def atomic_write(path: FilePath) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its name only when the block ends without an error."""
    if _is_stream(path):
        number = descriptor(path)  # opened again by its name, the log in `>> log` would be emptied
        with open(path if number is None else os.dup(number), "wb") as stream:
            yield stream
        return
    with _draft(path) as (file, target):
        yield file
        file.flush()
        os.fsync(file.fileno())
        file.close()
        try:
            os.replace(file.name, target)
        except OSError as error:
            if error.errno not in (errno.EBUSY, errno.EPERM):
                raise
            shutil.copyfile(file.name, target)  # a mounted file, or another user's in /tmp


def check_writable(path: FilePath) -> None:
    """Raise now, before any long work, the OSError that `atomic_write(path)` would begin with."""
    if not _is_stream(path):
        with _draft(path):
            pass


def descriptor(path: FilePath) -> int | None:
    """The open file that a name stands for: 1 for /dev/stdout, 3 for /dev/fd/3, or else None."""
    name = Path(path)
    if name.name.isdecimal() and os.path.realpath(name.parent) == os.path.realpath("/dev/fd"):
        return int(name.name)
    is_link = name.is_symlink() and name.exists()
    return descriptor(name.parent / name.readlink()) if is_link else None


def _is_stream(path: FilePath) -> bool:
    """Whether it is a pipe, a device or an open file, none of which a new file may replace."""
    is_special = not os.path.isfile(path) and not os.path.isdir(path)
    return os.path.exists(path) and (is_special or descriptor(path) is not None)


@contextmanager
def _draft(path: FilePath) -> Iterator[tuple[BinaryIO, Path]]:
    """A hidden file that is gone after the block, and the file that it is meant to become."""
    target = Path(os.path.realpath(path))  # write through a link, not over it
    draft = target.parent / f".{target.name[:50]}.{os.urandom(4).hex()}.tmp"
    try:
        with suppress(FileNotFoundError):
            if not target.stat().st_mode & 0o222:  # root could write it, and still should not
                raise PermissionError(errno.EACCES, "it is read-only")
            os.close(os.open(target, os.O_WRONLY))  # the system knows the other reasons
        with open(draft, "xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file, target
    except OSError as error:
        if error.errno and error.filename in (None, str(draft), str(target)):
            error.filename = os.fspath(path)  # the name that the user knows
        raise
    finally:
        with suppress(OSError):
            draft.unlink()
