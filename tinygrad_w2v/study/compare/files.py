"""Keeping each run's files from the other run, and from the user's own.

A run has a mirror of the whole disk in its `home`, which starts as a link to the real root.
Whatever the script is about to change is first made the mirror's own: a link to a file becomes a
copy, and a link to a folder becomes a folder of links. The script is led there from then on.
"""

import os
import shutil
from contextvars import ContextVar, copy_context
from functools import wraps
from importlib import import_module, reload
from pathlib import Path
from typing import Any

_MOST_ENTRIES, _MOST_BYTES = 2000, 100_000_000
_PATH, _WRITES = str | bytes | os.PathLike, os.O_WRONLY | os.O_RDWR | os.O_CREAT
_leading = ContextVar("leading", default=False)  # our own work needs the plain functions

# The functions that take paths, with their first arguments and what they do to each.
_USES = {
    "builtins.open io.open": dict(file="open"),
    "os.open": dict(path="open"),
    "os.stat os.lstat os.access os.listdir": dict(path="read"),
    "os.scandir": dict(path="walk"),
    "os.chdir os.chmod os.utime os.truncate os.rmdir shutil.rmtree": dict(path="write"),
    "os.mkdir os.remove os.unlink": dict(path="name"),
    "os.rename os.replace os.link shutil.copystat": dict(src="write", dst="write"),
    "os.symlink": dict(src="", dst="name"),
    "torch.save torch.serialization.save": dict(obj="", f="write"),
}


class Mirror:
    """The disk as one run sees it."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.claimed: set[Path] = set()  # if one of these is missing, the script removed it

    def twin(self, path: Any) -> Path:
        """Where `path` is in the mirror."""
        path = Path(os.path.abspath(os.fsdecode(path)))
        return path if path.is_relative_to(self.home) else self.home.joinpath(*path.parts[1:])

    def own(self, path: Path) -> Path:
        """Replace each link on the way to `path`, so that no change to it reaches a real file."""
        for link in [*reversed(path.parents), path][len(self.home.parents) :]:
            if link.is_symlink() and not (real := link.resolve()).is_char_device():
                link.unlink()
                if real.is_file():
                    shutil.copy2(real, link)
                elif real.is_dir():
                    link.mkdir()
                    onward = path.parts[len(link.parts) :][:1]  # all we know of a closed folder
                    for name in os.listdir(real) if os.access(real, os.R_OK) else onward:
                        (link / name).symlink_to(real / name)
        return path

    def copy_folder(self) -> set[str]:
        """Subprocesses and C libraries cannot be led, so copy now where they are likely to write.
        Return the names in the working folder that are too much to copy whole."""
        self.home.symlink_to("/")
        paths, room = sorted(self.own(here := self.twin(".")).iterdir()), _MOST_BYTES
        for count, path in enumerate(paths):  # the list grows as folders are opened
            real = path.readlink()
            is_plain = os.access(real, os.R_OK) and not real.is_symlink() and real.name[0] != "."
            fits = is_plain and count < _MOST_ENTRIES and real.stat().st_size <= room
            if fits and (real.is_file() or real.is_dir() and real != self.home.parent):
                room -= self.own(path).stat().st_size
                paths += sorted(path.iterdir()) if real.is_dir() else []
        return {path.relative_to(here).parts[0] for path in paths if path.is_symlink()}

    def enter(self) -> None:
        """From now on, Python's file functions and `torch.save` work on the mirror."""
        for functions, uses in _USES.items():
            for module, name in (function.rsplit(".", 1) for function in functions.split()):
                setattr(owner := import_module(module), name, self._led(vars(owner)[name], uses))
        for owner in map(import_module, ["bz2", "tarfile", "tempfile", "numpy.lib._datasource"]):
            vars(owner).pop("open", None)  # its own, which would hide the built-in
            reload(owner)  # or it would hold on to the plain functions

    def _led(self, function: Any, uses: dict[str, str]) -> Any:
        """`uses` has the function's first arguments, and what it does with each."""

        @wraps(function)
        def led(*args: Any, **kwargs: Any) -> Any:
            given: Any = dict(enumerate(args)) | kwargs
            # A name beside an open folder is already in the mirror, as in shutil.rmtree.
            is_ours = _leading.get() or any(kwargs[key] for key in kwargs if "dir_fd" in key)
            for place, (name, use) in enumerate(() if is_ours else uses.items()):
                if use == "open":
                    mode = given.get(1, given.get("flags", given.get("mode", "r")))
                    writes = mode.strip("rbt") if isinstance(mode, str) else mode & _WRITES
                    use = "write" if writes else "read"
                if use and isinstance(given.get(key := name if name in given else place), _PATH):
                    given[key] = copy_context().run(self._lead, given[key], use)
            return function(*[given.pop(place) for place in range(len(args))], **given)

        return led

    def _lead(self, given: Any, use: str) -> Any:
        _leading.set(True)
        path = self.twin(given)
        if use in ("write", "name"):  # to change only a name, a large file need not be copied
            self.claimed.add(path)
            return str(self.own(path) if use == "write" else self.own(path.parent) / path.name)
        is_known = os.path.exists(path) or not self.claimed.isdisjoint([path, *path.parents])
        if not (is_known and path.resolve().is_relative_to(self.home)):
            return given
        for inner in filter(Path.is_symlink, path.iterdir()) if use == "walk" else ():
            if os.path.isdir(inner) and not inner.readlink().is_symlink():
                self.own(inner)  # os.walk does not follow links
        return str(path) if os.path.isabs(given) else given
