"""Keeping each run's files from the other run, and from the user's own."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

_MOST_ENTRIES, _MOST_BYTES = 2000, 100_000_000


def copy_working_folder(home: Path) -> Path:
    """Copy the working folder into `home`, top level first, and link to what would be too much."""
    here = Path.cwd()

    def twin(path: Path) -> Path:
        return home / "files" / path.relative_to(path.anchor)

    twin(here).mkdir(parents=True)
    for parent in here.parents:  # so that ../data is still there
        with suppress(PermissionError):
            for path in set(parent.iterdir()) - {here, *here.parents}:
                twin(path).symlink_to(path)
    paths, room = sorted(here.iterdir()), _MOST_BYTES
    for count, path in enumerate(paths):  # the list grows as folders are opened
        wanted = count < _MOST_ENTRIES and not path.name.startswith(".") and path != home.parent
        if wanted and os.access(path, os.R_OK):
            if path.is_dir() and not path.is_symlink():
                twin(path).mkdir()
                paths += sorted(path.iterdir())
                continue
            if path.is_file() and path.stat().st_size <= room:
                room -= os.path.getsize(shutil.copy2(path, twin(path)))
                continue
        twin(path).symlink_to(path)
    return twin(here)


def keep_checkpoints_apart(torch: Any, home: Path) -> None:
    """Neither library reads the other's files. So where both runs save to one path, outside their
    copies, each loads from a file of its own."""
    save, load = torch.save, torch.load

    def own(file: Any) -> Path | None:
        if isinstance(file, (str, os.PathLike)):
            path = Path(file).resolve()
            if not path.is_relative_to(home.resolve()):
                return home / "saved" / path.relative_to(path.anchor)
        return None

    def save_twice(obj: Any, f: Any, *args: Any, **kwargs: Any) -> None:
        save(obj, f, *args, **kwargs)
        if path := own(f):
            path.parent.mkdir(parents=True, exist_ok=True)
            save(obj, path, *args, **kwargs)

    def load_own(f: Any, *args: Any, **kwargs: Any) -> Any:
        path = own(f)
        return load(path if path and path.exists() else f, *args, **kwargs)

    torch.save, torch.load = save_twice, load_own
