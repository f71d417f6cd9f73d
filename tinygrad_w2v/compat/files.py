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
    if is_written_in_place(path):
        number = descriptor(path)  # opened again by its name, the log in `>> log` would be emptied
        with open(path if number is None else os.dup(number), "wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))  # write through a link, not over it
    draft = target.parent / f".{target.name[:50]}.{os.urandom(4).hex()}.tmp"
    try:
        with suppress(FileNotFoundError):
            if not target.stat().st_mode & 0o222:  # root could write it, and still should not
                raise OSError(errno.EACCES, "it is read-only")
            os.close(os.open(target, os.O_WRONLY))  # the system knows the other reasons
        with open(draft, "xb") as file:  # not by tempfile, which on Windows can retry for hours
            with suppress(OSError):  # no file yet, or a disk that has no modes
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        try:
            os.replace(draft, target)
        except OSError as error:
            if error.errno not in (errno.EBUSY, errno.EPERM):
                raise
            shutil.copyfile(draft, target)  # a mounted file, or another user's in /tmp
    except OSError as error:
        if error.errno and error.filename in (None, str(draft), str(target)):
            error.filename = os.fspath(path)  # the name that the user knows
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def check_writable(path: FilePath) -> None:
    """Raise now, before any long work, the OSError that writing `path` would begin with."""
    if os.path.isdir(path) or not is_written_in_place(path):  # a pipe would wait for its reader
        with suppress(InterruptedError), atomic_write(path):
            raise InterruptedError  # a write that is given up leaves no trace


def descriptor(path: FilePath) -> int | None:
    """The open file that a name stands for: 1 for /dev/stdout, 3 for /dev/fd/3, or else None."""
    name = Path(path)
    if name.name.isdecimal() and os.path.realpath(name.parent) == os.path.realpath("/dev/fd"):
        return int(name.name)
    is_link = os.path.islink(name) and os.path.exists(name)
    return descriptor(name.parent / name.readlink()) if is_link else None


def is_written_in_place(path: FilePath) -> bool:
    """Whether it is a pipe, a device or an open file, none of which a new file may replace."""
    return os.path.exists(path) and (descriptor(path) is not None or not os.path.isfile(path))
