"""A set of lines, sorted by text, that takes little of Redis's memory.

Redis spends about 100 bytes on each member of a sorted set, besides its text. So a member is a block of neighbouring
lines: the first as it is, which keeps the blocks in order, and then the rest, compressed. A line alone is a block too.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from eonlog.events.deflating import deflated, inflated
from eonlog.events.redis.connection import Command, Redis

MOST_BYTES = 4096
"""Of a block's lines together. Larger blocks would save a little more, and make each change dearer."""


class Span(NamedTuple):
    """The lines from `lowest` up to, but without, `before`."""

    lowest: str
    before: str


def lines_in(block: bytes) -> list[bytes]:
    first, _, rest = block.partition(b"\n")
    return [first, *inflated(rest, first).split(b"\n")] if rest else [first]


def blocks_of(lines: Sequence[bytes]) -> Iterator[bytes]:
    """The blocks for these sorted lines."""
    if len(lines) <= 1:
        yield from lines
    elif len(rest := b"\n".join(lines[1:])) + len(lines[0]) <= MOST_BYTES:
        yield b"%b\n%b" % (lines[0], deflated(rest, lines[0]))
    else:
        yield from blocks_of(lines[: len(lines) // 2])
        yield from blocks_of(lines[len(lines) // 2 :])


def changes(redis: Redis, key: str, add: Collection[bytes], remove: Collection[bytes] = ()) -> Iterator[Command]:
    """The commands that add and remove these lines. They are right only if nothing else changes the key meanwhile."""
    lines, pipeline = [*{*add, *remove}], redis.pipeline(transaction=False)
    for line in lines:
        # A line belongs in the last block that begins at or before it. The byte 11 sorts just after a line break.
        pipeline.zrevrangebylex(key, b"(%b\x0b" % line, "-", 0, 1)
    by_block: dict[bytes | None, set[bytes]] = defaultdict(set)
    for line, found in zip(lines, pipeline.execute(), strict=True):
        by_block[found[0] if found else None].add(line)
    for block, changed in by_block.items():
        before = set(lines_in(block) if block else ())
        after = (before - changed) | {line for line in changed if line in add}
        if after != before:
            yield from replacing(key, [block] if block else [], sorted(after))


def replacing(key: str, blocks: Sequence[bytes], lines: Sequence[bytes]) -> Iterator[Command]:
    """The commands that put these sorted lines in the place of those neighbouring blocks."""
    if blocks:
        yield "ZREM", key, *blocks
    yield from (("ZADD", key, 0, block) for block in blocks_of(lines))


def last_lines(redis: Redis, key: str, spans: Sequence[Span], most: int, line_bytes: int) -> list[bytes]:
    """The last `most` lines of each span. `line_bytes` is about how long they are, to tell how many blocks to fetch."""
    at_once = 2 + 2 * most * line_bytes // MOST_BYTES  # A block is at least half full, unless lines were removed.
    found: list[list[bytes]] = [[] for _ in spans]
    unread = {number: before.encode() for number, (_, before) in enumerate(spans)}
    while unread:
        pipeline = redis.pipeline(transaction=False)
        for before in unread.values():
            pipeline.zrevrangebylex(key, b"(" + before, "-", 0, at_once)
        for (number, before), blocks in zip([*unread.items()], pipeline.execute(), strict=True):
            lowest, is_whole = spans[number].lowest.encode(), len(blocks) < at_once
            for lines in map(lines_in, blocks):
                found[number][:0] = lines[bisect_left(lines, lowest) : bisect_left(lines, before)]
                unread[number] = lines[0]
                if lines[0] <= lowest or len(found[number]) >= most:
                    is_whole = True
                    break
            if is_whole:
                del unread[number]
    return [line for lines in found for line in lines[-most:]]
