"""Real Redis servers: one alone, a pair behind one address, a pair behind Sentinel, and a cluster."""

import os
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from random import SystemRandom

import redis
from redis.backoff import NoBackoff
from redis.crc import key_slot
from redis.retry import Retry

from eonlog.runtime.redis_program import find_programs
from tests.support.network import LOOPBACK, Network
from tests.support.processes import eventually
from tests.support.surroundings import ACL_USER, CREDENTIALS, Certificate, JumpingClock, SmallDisk

_SENTINEL_BY_NAME = [f"sentinel {each}" for each in ("resolve-hostnames yes", "announce-hostnames yes")]
_CLUSTER_BY_NAME = ["tls-cluster yes", "cluster-preferred-endpoint-type hostname"]

_given_out = set()


def lasting_port():
    """Below the ports that the system hands out, so that none takes it while its server is down."""
    while True:
        port = SystemRandom().randrange(12_000, 22_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            if port not in _given_out:
                _given_out.add(port)
                return port


def patiently(check, seconds=60):
    """`eventually`, through servers that do not answer yet."""

    def attempt():
        with suppress(redis.RedisError):
            return check()

    return eventually(attempt, seconds)


@dataclass(frozen=True)
class Setup:
    """What all the servers of a topology share."""

    program: str | None = None
    certificate: Certificate | None = None
    """With one, they speak only TLS and go by a host's name, and the service is the user of deploy/eonlog.acl."""
    clock: JumpingClock | None = None
    small_disks: bool = False
    network: Network | None = None

    def new_host(self):
        return self.network.new_host() if self.network else LOOPBACK

    def name_of(self, host):
        return host.name if self.certificate else host.address

    def url(self, places, kind="", path=""):
        """Each place is a host and a port."""
        servers = ",".join(f"{self.name_of(host)}:{port}" for host, port in places)
        if self.certificate:
            return f"rediss{kind}://{CREDENTIALS}{servers}{path}{self.certificate.query}"
        return f"redis{kind}://{servers}{path}"


PLAIN = Setup()


class Node:
    def __init__(self, folder, *config, sentinel=False, setup=PLAIN, host=None):
        self.host, self.port, self.process = host or setup.new_host(), lasting_port(), None
        self.name, self.place = setup.name_of(self.host), (self.host, self.port)
        self.folder = Path(folder) / f"redis-{self.port}"
        self.folder.mkdir(parents=True)
        self.disk = SmallDisk(self.folder / "disk", 64) if setup.small_disks and not sentinel else None
        self.url = setup.url([self.place])
        tls = {"ssl": True, "ssl_ca_certs": str(setup.certificate.file)} if setup.certificate else {}
        self.client = redis.Redis(self.name, self.port, socket_timeout=5, retry=Retry(NoBackoff(), 0), **tls)
        program = setup.program or find_programs()[0].path
        self._line = [*self.host.enter, program, str(self.folder / "redis.conf"), *(["--sentinel"] if sentinel else [])]
        self._environment = os.environ | (setup.clock.environment if setup.clock else {})
        lines = [
            f"bind {self.host.address}",
            f"port {0 if tls else self.port}",
            f'logfile "{self.folder / "redis.log"}"',
        ]
        if setup.network:
            lines.append("protected-mode no")
        if not sentinel:
            lines += ["appendonly yes", "appendfsync always", 'save ""', "repl-diskless-sync-delay 0"]
        if self.disk:
            lines += [f"dir {self.disk.folder}", "auto-aof-rewrite-min-size 8mb"]
        if tls:
            lines += [f"tls-port {self.port}", "tls-replication yes", *setup.certificate.config]
            if sentinel:
                lines += [*_SENTINEL_BY_NAME, f"sentinel announce-ip {self.name}"]
            else:
                lines += [ACL_USER, f"replica-announce-ip {self.name}", f"cluster-announce-hostname {self.name}"]
        (self.folder / "redis.conf").write_text("\n".join([*lines, *config]) + "\n")

    def start(self):
        self.process = subprocess.Popen(self._line, cwd=self.folder, stdout=subprocess.DEVNULL, env=self._environment)
        patiently(self.client.ping)
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def is_primary(self):
        return self.client.info("replication")["role"] == "master"

    def is_replicated(self):
        """Whether it is a primary whose replica answers."""
        info = self.client.info("replication")
        return info["role"] == "master" and info.get("slave0", {}).get("state") == "online"

    def cluster(self, *words):
        return self.client.execute_command("CLUSTER", *words)


class Single:
    replicas = 0
    """Of each primary."""
    queue_url = None

    def __init__(self, folder, setup=PLAIN):
        self.folder, self.setup, self.nodes, self.others = Path(folder), setup, [], []

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for node in (*self.nodes, *self.others):
            node.kill()
            shutil.rmtree(node.folder / "appendonlydir", ignore_errors=True)
            if node.disk:
                node.disk.remove()

    def add(self, group, *config, **kwargs):
        group.append(Node(self.folder, *config, **{"setup": self.setup, **kwargs}))
        return group[-1].start()

    def start(self):
        self.url = self.add(self.nodes).url

    def primaries(self):
        return [node for node in self.nodes if node.is_primary()]

    def primary_of(self, key):
        return self.primaries()[0]

    def settle(self):
        """Wait until every primary is agreed on, and has its replica."""
        patiently(self.nodes[0].client.ping)

    def arguments(self):
        queue = ["--queue-redis", self.queue_url] if self.queue_url else []
        return ["--redis", self.url, *queue]


class Sentinel(Single):
    replicas = 1

    def start(self):
        primary = self.add(self.nodes)
        self.add(self.nodes, f"replicaof {primary.name} {primary.port}")
        patiently(primary.is_replicated)
        watch = [f"monitor eonlog {primary.name} {primary.port} 2", "down-after-milliseconds eonlog 2000"]
        for _ in range(3):
            self.add(
                self.others, *(f"sentinel {each}" for each in (*watch, "failover-timeout eonlog 4000")), sentinel=True
            )
        self.url = self.setup.url([each.place for each in self.others], "+sentinel", "/eonlog")
        self.settle()

    def settle(self):
        def is_settled():
            primary, *rivals = self.primaries() or [None]
            views = [each.client.sentinel_master("eonlog") for each in self.others]
            replicas = [replica for each in self.others for replica in each.client.sentinel_slaves("eonlog")]
            return (
                primary
                and not rivals
                and primary.is_replicated()
                and all((v["port"], v["num-other-sentinels"], v["flags"]) == (primary.port, 2, "master") for v in views)
                and [(each["flags"], each["master-link-status"]) for each in replicas] == [("slave", "ok")] * 3
            )

        patiently(is_settled)

    def replica_of(self, primary):
        return next(node for node in self.nodes if node.client.info("replication").get("master_port") == primary.port)


class Hosted(Single):
    """As hosted Redis is: TLS, an ACL user, and one address that leads to whichever of a pair is the primary.

    The address is a TLS port that only the primary listens on. Connections that are open stay when it moves.
    So the two are on one host.
    """

    replicas = 1
    replica_of = Sentinel.replica_of

    def start(self):
        certificate, self._port = self.setup.certificate or Certificate(self.folder), lasting_port()
        config, plain = [*certificate.config, ACL_USER], replace(self.setup, certificate=None)
        primary = self.add(self.nodes, *config, f"tls-port {self._port}", setup=plain)
        self.add(self.nodes, *config, f"replicaof {primary.name} {primary.port}", setup=plain, host=primary.host)
        self.url = Setup(certificate=certificate).url([(primary.host, self._port)])
        self.settle()

    def settle(self):
        patiently(lambda: len(primaries := self.primaries()) == 1 and primaries[0].is_replicated())

    def switch_over(self, *, old_follows=True):
        """The old primary keeps its connections, and becomes the new one's replica, which may be cut off from it."""
        old = self.primaries()[0]
        new = self.replica_of(old)
        new.client.replicaof("NO", "ONE")
        old.client.config_set("tls-port", 0)
        new.client.config_set("tls-port", self._port)
        if not old_follows:
            old.client.config_set("masterauth", "cut off")
        old.client.replicaof(new.name, new.port)
        for node in (old, new):
            patiently(node.client.config_rewrite)


class Cluster(Single):
    replica_of = Sentinel.replica_of

    def __init__(self, folder, setup=PLAIN, replicated=True):
        super().__init__(folder, setup)
        self.replicas = int(replicated)

    def start(self):
        config = ["cluster-enabled yes", "cluster-node-timeout 2000", "cluster-replica-validity-factor 0"]
        config += ["cluster-allow-replica-migration no", "repl-ping-replica-period 1"]
        config += _CLUSTER_BY_NAME if self.setup.certificate else []
        bus_ports = [lasting_port() for _ in range(6 if self.replicas else 3)]
        for bus_port in bus_ports:
            self.add(self.nodes, *config, f"cluster-port {bus_port}")
        for number, node in enumerate(self.nodes):
            node.id = node.cluster("MYID").decode()
            node.cluster("SET-CONFIG-EPOCH", number + 1)
        for number, node in enumerate(self.nodes[:3]):
            node.cluster("ADDSLOTSRANGE", 16384 * number // 3, 16384 * (number + 1) // 3 - 1)
        for number, node in enumerate(self.nodes):
            for other, bus_port in zip(self.nodes[:number], bus_ports, strict=False):
                node.cluster("MEET", other.host.address, other.port, bus_port)
        for primary, replica in zip(self.nodes, self.nodes[3:], strict=False):
            patiently(lambda primary=primary, replica=replica: replica.cluster("REPLICATE", primary.id))
        self.queue_url = self.add(self.others, "appendonly no").url
        self.url = self.setup.url([each.place for each in self.nodes[:3]], "+cluster")
        self.settle()

    def settle(self):
        def layout(node):
            return sorted((first, last, [each[1] for each in nodes]) for first, last, *nodes in node.cluster("SLOTS"))

        def is_settled():
            agreed, primaries = layout(self.nodes[0]), self.primaries()
            return (
                len(primaries) == 3
                and all(len(ports) == 1 + self.replicas for _, _, ports in agreed)
                and all(layout(node) == agreed and b"cluster_state:ok" in node.cluster("INFO") for node in self.nodes)
                and all(node.is_replicated() or not self.replicas for node in primaries)
            )

        patiently(is_settled)

    def primary_of(self, key):
        slot = key_slot(key.encode())
        port = next(nodes[0][1] for first, last, *nodes in self.nodes[0].cluster("SLOTS") if first <= slot <= last)
        return next(node for node in self.nodes if node.port == port)

    def move_slot(self, key, midway=lambda: None):
        """Give a key's slot to another primary as `redis-cli --cluster reshard` does, calling back between keys."""
        slot, source, primaries = key_slot(key.encode()), self.primary_of(key), self.primaries()
        target = primaries[(primaries.index(source) + 1) % 3]
        target.cluster("SETSLOT", slot, "IMPORTING", source.id)
        source.cluster("SETSLOT", slot, "MIGRATING", target.id)
        while keys := source.cluster("GETKEYSINSLOT", slot, 1):
            source.client.migrate(target.host.address, target.port, keys, 0, 5000)
            midway()
        for node in dict.fromkeys((target, source, *primaries)):
            node.cluster("SETSLOT", slot, "NODE", target.id)


TOPOLOGIES = {"single": Single, "hosted": Hosted, "sentinel": Sentinel, "cluster": Cluster}
