"""What test servers can be given: certificates, a clock that jumps, and a disk that fills."""

import errno
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support.network import DOMAIN, can_have_own_network

ACL_USER = (Path(__file__).parents[2] / "deploy" / "eonlog.acl").read_text().strip().replace("CHANGE-ME", "a+b")
CREDENTIALS = "eonlog:a+b@"
OWN_MOUNTS = ("unshare", "--user", "--map-root-user", "--mount")
"""Runs a command whose mounts nobody else sees, and which go when it ends."""


class Certificate:
    """Its own authority. It names `localhost` and a `Network`'s hosts, and no address, as real ones do."""

    def __init__(self, folder):
        self.file, self.key = Path(folder) / "redis.crt", Path(folder) / "redis.key"
        line = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 400 -subj /CN=localhost"
        names = ["-addext", f"subjectAltName=DNS:localhost,DNS:*.{DOMAIN}", "-keyout", self.key, "-out", self.file]
        subprocess.run([*line.split(), *names], check=True, capture_output=True)
        self.query = f"?ssl_ca_certs={self.file}"
        self.config = [f"tls-cert-file {self.file}", f"tls-key-file {self.key}", f"tls-ca-cert-file {self.file}"]
        self.config.append("tls-auth-clients no")


class JumpingClock:
    """The time of day, by libfaketime, of the processes that get `environment`. They see a change within 2 s."""

    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)

    def __init__(self, folder):
        self._file, self.ahead = Path(folder) / "faketime", 0
        self.jump(0)
        self.environment = {
            # With libc's malloc, since libfaketime and the shared jemalloc of Debian's Redis wait for each other.
            "LD_PRELOAD": f"{self.library} libc.so.6",
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_CACHE_DURATION": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        }

    def jump(self, seconds):
        self.ahead += seconds
        self._file.with_suffix(".new").write_text(f"{self.ahead:+}\n")
        self._file.with_suffix(".new").replace(self._file)


def can_have_own_mounts():
    try:
        line = [*OWN_MOUNTS, "mount", "-t", "tmpfs", "disk", "/tmp"]
        return subprocess.run(line, capture_output=True).returncode == 0
    except FileNotFoundError:
        return False


def take_own_namespaces(module):
    """Start this program again with mounts and a network of its own, if the system allows. Gives which it has."""
    if "OWN_NAMESPACES" not in os.environ and can_have_own_mounts():
        has_network = can_have_own_network([*OWN_MOUNTS, "--net"])
        line = [*OWN_MOUNTS, *["--net"] * has_network, sys.executable, "-m", module, *sys.argv[1:]]
        os.execvpe(line[0], line, os.environ | {"OWN_NAMESPACES": "mounts network" if has_network else "mounts"})
    return os.environ.get("OWN_NAMESPACES", "").split()


class SmallDisk:
    """Only for a program with mounts of its own."""

    def __init__(self, folder, mebibytes):
        self.folder, self._mebibytes = folder, mebibytes
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={mebibytes}m", "disk", folder], check=True)

    @contextmanager
    def full(self):
        ballast = self.folder / "ballast"
        try:
            with ballast.open("wb", buffering=0) as file:
                for _ in range(self._mebibytes + 2):
                    file.write(bytes(2**20))
            raise AssertionError(f"{self.folder} took more than its size")
        except OSError as error:
            assert error.errno == errno.ENOSPC
        yield
        ballast.unlink()

    def remove(self):
        subprocess.run(["umount", "--lazy", self.folder], check=True)
