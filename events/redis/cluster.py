"""Sends each command to the node of a Redis Cluster that has its key.

redis-py's own cluster client sends a pipeline's writes again after a timeout, and cannot WAIT on the connection that
gave a reply. This one sends again only what a node has refused to run.
"""

import random
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot
from redis.exceptions import AskError, ClusterDownError, ConnectionError, MovedError, RedisError, TryAgainError

from eonlog.events.redis.replicas import BatchingClient, Call, Primary
from eonlog.loop import refuse_on_loop

Address: TypeAlias = tuple[str, int]

_MOVING_SLOT_SECONDS = 2.0
_PAUSE_SECONDS = 0.05
_SURVEY_AT_MOST_EVERY_SECONDS = 0.2


class Cluster(BatchingClient):
    def __init__(self, seeds: Sequence[Address], reach: Callable[[Address, bool], Primary]) -> None:
        """`reach` makes a node's client; with True, one that gives up quickly."""
        self._seeds = list(seeds)
        self._reach = reach
        self._clients: dict[tuple[Address, bool], Primary] = {}
        self._owners: list[Address | None] = []
        self._known: list[Address] = []
        self._failed_at: dict[Address, float] = {}
        self._survey_at: float | None = 0.0
        self._surveying = threading.Lock()
        self._client(seeds[0])  # So that a bad option in the URL is refused now.

    def __repr__(self) -> str:
        return f"<Cluster {self._seeds}>"

    def execute_batch(self, calls: Sequence[Call]) -> list[Any]:
        refuse_on_loop()  # First, so that a refused call leaves the map of slots alone.
        replies: list[Any] = [None] * len(calls)
        waiting: dict[int, Address | None] = dict.fromkeys(range(len(calls)))
        """Each call that has not run, with the node that is importing its slot, if it was sent there."""
        give_up_at = time.monotonic() + _MOVING_SLOT_SECONDS
        while True:
            self._keep_map()
            routes: dict[tuple[Address, bool], list[int]] = defaultdict(list)
            for number, importer in waiting.items():
                routes[importer or self._owner(calls[number].key), importer is not None].append(number)
            waiting = {}
            for (address, asking), numbers in routes.items():
                answered = self._ask(address, [calls[number] for number in numbers], asking)
                for number, reply in zip(numbers, answered, strict=True):
                    replies[number] = reply
                    if isinstance(reply, MovedError):
                        self._owners[reply.slot_id] = (reply.host or address[0], reply.port)
                        self._doubt_map()
                        waiting[number] = None
                    elif isinstance(reply, AskError):
                        waiting[number] = (reply.host or address[0], reply.port)
                    elif isinstance(reply, TryAgainError):
                        waiting[number] = None
                    elif isinstance(reply, ClusterDownError):
                        self._doubt_map()
            if not waiting or time.monotonic() > give_up_at:
                return replies
            if any(isinstance(replies[number], TryAgainError) for number in waiting):
                time.sleep(_PAUSE_SECONDS)

    def pubsub(self, **options: Any) -> Any:
        """A subscription on any primary, since every node hears every publish."""
        return random.choice(self.primaries()).pubsub(**options)  # type: ignore[no-untyped-call]

    def primaries(self) -> list[Primary]:
        self._keep_map()
        return [self._client(address) for address in sorted(set(filter(None, self._owners)))]

    def primary_of(self, key: str) -> Primary:
        self.exists(key)  # Updates the map: a node that no longer has the slot says who does.
        return self._client(self._owner(key))

    def close(self) -> None:
        for client in getattr(self, "_clients", {}).values():
            client.connection_pool.disconnect()

    def _client(self, address: Address, briefly: bool = False) -> Primary:
        if (address, briefly) not in self._clients:
            self._clients.setdefault((address, briefly), self._reach(address, briefly))
        return self._clients[address, briefly]

    def _owner(self, key: str | None) -> Address:
        if key is None:  # The same node for every process while all is well, so that they read one clock.
            return self._soundest_first(self._known)[0]
        if owner := self._owners[key_slot(key.encode())]:
            return owner
        self._doubt_map()
        raise ConnectionError("No node of the cluster serves this key's slot.")

    def _ask(self, address: Address, calls: Sequence[Call], asking: bool) -> list[Any]:
        try:
            return self._client(address).execute_batch(calls, asking)
        except RedisError:
            self._failed_at[address] = time.monotonic()
            self._doubt_map()
            raise

    def _soundest_first(self, addresses: Sequence[Address]) -> list[Address]:
        return sorted(dict.fromkeys(addresses), key=lambda address: self._failed_at.get(address, 0.0))

    def _doubt_map(self) -> None:
        if self._survey_at is None:
            self._survey_at = time.monotonic() + _SURVEY_AT_MOST_EVERY_SECONDS

    def _keep_map(self) -> None:
        """Refresh the map of slots if it is in doubt. One caller does so, while the others go on with the old map."""
        if self._survey_at is None or time.monotonic() < self._survey_at:
            return
        if not self._owners:
            self._survey()
        elif self._surveying.acquire(blocking=False):
            try:
                self._survey_at = None
                with suppress(ConnectionError):  # The call itself will fail, if the map is wrong.
                    self._survey(most_nodes=2)
            finally:
                self._surveying.release()

    def _survey(self, most_nodes: int | None = None) -> None:
        cause = "no slot has a node"
        for address in self._soundest_first([*self._known, *self._seeds])[:most_nodes]:
            try:
                ranges = self._client(address, briefly=True).execute_command("CLUSTER", "SLOTS")
            except RedisError as error:
                self._failed_at[address], cause = time.monotonic(), str(error)
                continue
            if ranges:
                self._draw_map(ranges, address[0])
                return
        raise ConnectionError(f"No node gave the cluster's layout: {cause}")

    def _draw_map(self, ranges: list[Any], asked_host: str) -> None:
        owners: list[Address | None] = [None] * REDIS_CLUSTER_HASH_SLOTS
        known: list[Address] = []
        for first, last, *nodes in sorted(ranges, key=lambda each: each[0]):
            addresses = [(node[0].decode() if node[0] else asked_host, node[1]) for node in nodes]
            owners[first : last + 1] = [addresses[0]] * (last + 1 - first)
            known += addresses
        self._known, self._owners, self._survey_at = known, owners, None
