"""Catches up with the feed, and says what that took. Each release runs it with its own Python and client."""

import json
import sys
import time
from contextlib import suppress

from eonlog.client import Client


def in_pages(client: Client, cursor: str | None) -> tuple[int, str | None]:
    events, is_caught_up = 0, False
    while not is_caught_up:
        page = client.feed(cursor=cursor, start=True)
        cursor, events, is_caught_up = page["cursor"], events + len(page["items"]), page["caught_up"]
    return events, cursor


def as_a_stream(client: Client, cursor: str | None) -> tuple[int, str | None]:
    events = 0

    def leave_if_caught_up(_: str, is_caught_up: bool) -> None:
        if is_caught_up:
            raise EOFError

    with suppress(EOFError):
        for _ in client.follow_events(cursor, start=True, on_cursor=leave_if_caught_up):
            events += 1
    return events, None


if __name__ == "__main__":
    how, url, token, given = sys.argv[1:]
    with Client(url, token) as reader:
        began, cpu = time.perf_counter(), time.process_time()
        count, last = {"pages": in_pages, "stream": as_a_stream}[how](reader, given or None)
        seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
    print(json.dumps({"events": count, "cursor": last, "seconds": seconds, "client_cpu": cpu}))
