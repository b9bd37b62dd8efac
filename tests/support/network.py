"""Hosts for a test's processes: network namespaces on one bridge, between which nftables drops packets."""

import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

DOMAIN = "eonlog.test"
_SUBNET = "192.0.2"
_RULES = """
table inet cuts {
    set peers { type ipv4_addr; }
    chain input { type filter hook input priority 0; ip saddr @peers drop; }
}
"""


@dataclass(frozen=True)
class Host:
    address: str
    name: str
    enter: tuple = ()
    """What to put before a command to run it there."""


LOOPBACK = Host("127.0.0.1", "localhost")


def _run(*line, **kwargs):
    subprocess.run(line, check=True, capture_output=True, text=True, **kwargs)


def can_have_own_network(unshare):
    """`unshare` is the command that gives a program mounts and a network of its own."""
    trial = "mount -t tmpfs run /run && ip netns add a && ip link add lan type bridge && ip link add type veth"
    if not all(map(shutil.which, ("unshare", "nsenter", "ip", "nft"))):
        return False
    line = [*unshare, "sh", "-c", f"{trial} && nsenter --net=/run/netns/a nft -f -"]
    return subprocess.run(line, input=_RULES, capture_output=True, text=True).returncode == 0


class Network:
    """Only for a program with mounts and a network of its own, from which nothing leads outside."""

    def __init__(self):
        self._hosts = 0
        _run("mount", "-t", "tmpfs", "run", "/run")
        names = [f"{_SUBNET}.{number} host-{number}.{DOMAIN}\n" for number in range(2, 255)]
        Path("/run/hosts").write_text("".join(["127.0.0.1 localhost\n", *names]))
        _run("mount", "--bind", "/run/hosts", "/etc/hosts")
        self._ip("link set lo up", "link add lan type bridge", f"addr add {_SUBNET}.1/24 dev lan", "link set lan up")

    def new_host(self):
        self._hosts += 1
        number = self._hosts + 1
        name, address = f"host-{number}", f"{_SUBNET}.{number}"
        host = Host(address, f"{name}.{DOMAIN}", ("nsenter", f"--net=/run/netns/{name}"))
        self._ip(f"netns add {name}", f"link add {name} type veth peer name eth0 netns {name}")
        self._ip(f"link set {name} master lan up")
        self._ip("link set lo up", f"addr add {address}/24 dev eth0", "link set eth0 up", on=host)
        _run(*host.enter, "nft", "-f", "-", input=_RULES)
        return host

    @contextmanager
    def cut(self, these, those, *, one_way=False):
        """Packets between the two sides vanish. With `one_way`, only those that go to `these`."""
        deaf = [(host, those) for host in set(these)] + [(host, these) for host in set(those) if not one_way]
        try:
            for host, peers in deaf:
                addresses = ", ".join({peer.address for peer in peers})
                _run(*host.enter, "nft", f"add element inet cuts peers {{ {addresses} }}")
            yield
        finally:
            for host, _ in deaf:
                _run(*host.enter, "nft", "flush set inet cuts peers")

    def _ip(self, *commands, on=LOOPBACK):
        _run(*on.enter, "ip", "-batch", "-", input="\n".join(commands) + "\n")
