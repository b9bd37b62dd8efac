"""Finds a Redis server to run, or installs one. `python -m eonlog.runtime.redis_program` is how `make` gets one."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from eonlog.output import Unusable, notice
from eonlog.runtime.locks import locked

_OLDEST = (7, 0)
_NAMES = ("redis-server", "valkey-server")


@dataclass(frozen=True)
class RedisProgram:
    path: str
    family: str
    """`redis` or `valkey`."""
    version: tuple[int, ...]


def _cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "eonlog" / "redis"


def _inspect(path: str | None) -> RedisProgram | None:
    if path is None:
        return None
    try:
        said = subprocess.run([path, "--version"], capture_output=True, text=True, timeout=20, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return None
    found = re.search(r"v=(\d+)\.(\d+)", said)
    if found is None or (version := tuple(map(int, found.groups()))) < _OLDEST:
        return None
    return RedisProgram(path, "valkey" if "valkey" in (said + Path(path).name).lower() else "redis", version)


def installed_programs() -> list[RedisProgram]:
    paths = [*map(shutil.which, _NAMES), str(_cache() / "bin" / "redis-server")]
    return [program for program in map(_inspect, paths) if program]


def find_programs() -> list[RedisProgram]:
    """Those on the PATH or in the cache, best first. With none, conda-forge's is installed once."""
    if programs := installed_programs() or _install_from_conda_forge():
        return programs
    raise Unusable(
        "Eonlog needs redis-server or valkey-server, 7.0 or later, and found none.\n"
        "Install one with `sudo apt-get install redis-server` or `brew install redis`, or pass --redis URL."
    )


def _install_from_conda_forge() -> list[RedisProgram]:
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda is None:
        return []
    _cache().parent.mkdir(parents=True, exist_ok=True)
    with locked(_cache().with_suffix(".lock")):
        if not installed_programs():
            notice(f"No Redis is on the PATH. Installing conda-forge's redis-server into {_cache()}, this once.")
            shutil.rmtree(_cache(), ignore_errors=True)
            channel = ["--override-channels", "-c", "conda-forge"]
            _run([conda, "create", "--quiet", "--yes", "--prefix", str(_cache()), *channel, "redis-server>=7"])
    return installed_programs()


def _install_from_the_system() -> None:
    if shutil.which("brew"):
        notice("Installing Redis with brew.")
        _run(["brew", "install", "redis"])
    elif shutil.which("apt-get"):
        sudo = [] if os.geteuid() == 0 else ["sudo"]
        notice("Installing Redis with apt-get" + (", through sudo, which may ask for your password." if sudo else "."))
        _run([*sudo, "apt-get", "update", "-qq"])
        _run([*sudo, "apt-get", "install", "-y", "-qq", "redis-server"])


def _run(command: list[str]) -> None:
    try:
        subprocess.run(command, stdout=sys.stderr, check=False)
    except OSError as error:
        notice(f"{command[0]} cannot be run: {error.strerror}.")


if __name__ == "__main__":
    if not (installed_programs() or _install_from_conda_forge()):
        _install_from_the_system()
    if not installed_programs():
        sys.exit("No Redis 7.0 or later could be installed. Put redis-server or valkey-server on the PATH.")
