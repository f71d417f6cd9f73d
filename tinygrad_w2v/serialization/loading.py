"""Reading a checkpoint, which may be damaged or hostile."""

import os
import zipfile
from contextlib import nullcontext
from typing import Any, BinaryIO

import numpy as np

from ..compat import devices
from ..compat.files import FilePath
from ..compat.lacking import torch_keywords
from . import format1
from .makers import BLOCK, Refused
from .unpickling import unpickled


@torch_keywords
def load(f: FilePath | BinaryIO, map_location: Any = None, *, weights_only: Any = None) -> Any:
    """Read what `save` or `torch.save` wrote, onto the CPU.

    No code in the file is run, whatever `weights_only` says. A whole module loads if the program
    has defined its class.
    """
    if isinstance(map_location, (str, devices.device)):
        devices.check_device(map_location)
    with open(f, "rb") if isinstance(f, (str, os.PathLike)) else nullcontext(f) as file:
        try:
            members = _unzipped(file)
            return format1.read(members) if "contents.npy" in members else unpickled(members)
        except MemoryError:
            raise
        except Exception as error:  # damage can show as nearly any error
            damage = f"is truncated, damaged or not written by save() ({error!s:.200})"
            cause = error if isinstance(error, Refused) else damage
            raise Refused(f"{getattr(file, 'name', 'the file')} {cause}") from None


def _unzipped(file: BinaryIO) -> dict[str, np.ndarray]:
    """The bytes of each member. They take no more memory than the file is long."""
    begins, start, ends, members = file.tell(), file.read(2), file.seek(0, 2), {}
    if start == b"\x80\x02":
        raise Refused("is a bare pickle, as torch wrote before 1.6: load and save it with torch")
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
        if any(part.compress_type for part in parts) or sum(p.file_size for p in parts) > ends:
            raise ValueError("its parts are compressed, or longer than the whole")
        for part in parts:
            data = members[part.filename.split("/", 1)[-1]] = np.empty(part.file_size, np.uint8)
            with archive.open(part) as member:
                for at in range(0, len(data), BLOCK):
                    data.data[at : at + BLOCK] = member.read(BLOCK)
    if parts[0].header_offset > begins:  # zipfile has read the last one
        raise Refused("has several saves in a row: save one list instead")
    return members
