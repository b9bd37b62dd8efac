"""What the disk under a folder can be trusted with."""

import errno
import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

_PROBE = bytes(64 * 1024)


def is_full(folder: Path) -> bool:
    """Found by writing, since a count of free blocks knows nothing of quotas, or of the room that is kept for root."""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(_PROBE)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        return error.errno in NO_ROOM
    return False


def full_disk(folder: Path) -> str:
    return f"The disk that holds {folder} is full. Nothing that was acknowledged is lost: make room, and play goes on."


def is_in_memory(path: Path) -> bool:
    """Whether it is on a file system that a restart empties. Only Linux tells."""
    kinds = {}
    with suppress(OSError):
        for mount in Path("/proc/self/mounts").read_bytes().splitlines():
            _, place, kind, *_ = mount.split(b" ")
            unescaped = re.sub(rb"\\([0-7]{3})", lambda octal: bytes([int(octal[1], 8)]), place)
            kinds[Path(os.fsdecode(unescaped))] = kind
    return next((kinds[each] for each in (path, *path.parents) if each in kinds), None) in (b"tmpfs", b"ramfs")
