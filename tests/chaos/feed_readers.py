"""Readers of the feed, who go on through every fault. Each must end with exactly the logs' events."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import httpx
import orjson

from eonlog.client.connection import parse_frames
from tests.chaos.clients import PATIENCE_SECONDS
from tests.support.feeds import Reading

_ITEMS_BETWEEN_FAULTS = 7


class FeedReaders:
    """One streams from before the first match, and one long-polls from the start once play has begun.

    The third reads a few items between faults, so that its pass through the stored matches meets every fault.
    """

    def __init__(self, crowd, token):
        self._crowd, self._token, self._random = crowd, token, Random(0)
        self._stop, self._threads, self._running = threading.Event(), ThreadPoolExecutor(2), []
        self.streaming, self.polling, self.straggling = Reading(), Reading(may_repeat=True), Reading(may_repeat=True)

    def __enter__(self):
        self.streaming.take(self._page(None, "now"))
        self._running.append(self._threads.submit(self._stream))
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._threads.shutdown(wait=False)  # One that is still asking gives up when the crowd leaves.

    def before_a_fault(self):
        if self.straggling.cursor is None:
            self._running.append(self._threads.submit(self._poll))
        self.straggling.take(self._page(self.straggling.cursor, limit=_ITEMS_BETWEEN_FAULTS))

    def finish(self):
        """Once no more is written. Gives each reading by its name."""
        self._stop.set()
        for each in self._running:
            each.result(PATIENCE_SECONDS)
        readings = {"stream": self.streaming, "long poll": self.polling, "straggler": self.straggling}
        return {name: reading.catch_up(self._page) for name, reading in readings.items()}

    def _page(self, cursor, begin="start", **query):
        params = {"cursor": cursor or "", "from": begin, **query}
        return self._crowd.call(self._random, "GET", "/v1/feed", self._token, params=params).json()

    def _poll(self):
        while not self._stop.is_set():
            self.polling.take(self._page(self.polling.cursor, wait=1))

    def _stream(self):
        reading = self.streaming
        with httpx.Client(timeout=8, trust_env=False, verify=False) as http:
            while not self._stop.is_set():
                url = f"{self._random.choice(self._crowd.urls)}/v1/feed/stream"
                headers = {"Authorization": f"Bearer {self._token}", "Last-Event-ID": reading.cursor}
                with suppress(httpx.TransportError), http.stream("GET", url, headers=headers) as response:
                    if response.status_code not in (200, 503):
                        reading.problems.append(f"it got {response.status_code}")
                        return
                    for name, data, cursor in parse_frames(response.iter_bytes()):
                        if name == "expired":
                            reading.problems.append("its cursor expired")
                            return
                        if name:
                            items = [orjson.loads(data)] if name == "event" else []
                            reading.take({"items": items, "cursor": cursor, "caught_up": False})
                        if self._stop.is_set():
                            return
                time.sleep(0.2)


def check_readings(readings, exports):
    logs = {match_id: [tuple(record.head) for record in export.records] for match_id, export in exports.items()}
    for name, reading in readings.items():
        heads = reading.heads()
        problems = [*reading.problems, *(f"{item['match']} could not be read" for item in reading.unreadable)]
        problems += [f"{each} was not its log" for each in logs.keys() | heads if heads.get(each) != logs.get(each)]
        yield from (f"the feed's {name}: {problem}" for problem in problems)
