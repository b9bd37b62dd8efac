"""Where the Redis of a data folder listens."""

import os
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

_LONGEST_SOCKET_PATH = 100


def private_socket(data_folder: Path) -> Path:
    folder = data_folder / "redis"
    path = folder / "redis.sock"
    if len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH and str(path).isprintable():  # It goes into a URL.
        return path
    # Not under TMPDIR, on which two commands for one data folder might disagree.
    return Path(f"/tmp/eonlog-{os.getuid()}") / f"{sha256(os.fsencode(folder)).hexdigest()[:16]}.sock"


def private_url(data_folder: Path) -> str:
    return f"unix://{quote(str(private_socket(data_folder)))}"
