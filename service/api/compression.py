"""gzip for replies and streams, such that sizes give no secret away.

A body comes in parts, each with a context (see `service/matches/parts.py`). A part is only ever compressed against
parts of its own context.

A context's deflater is given zeros in place of all the other parts. So it never sees them, and the distances that it
writes are still right for a reader, to whom it is all one ordinary gzip stream. JSON and frames hold no zero byte.

A deflater takes over 250 KiB, so none outlives a write. A stream keeps the end of its last write as the dictionary.
"""

import struct
from collections.abc import Iterator, Sequence
from contextlib import aclosing
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from werkzeug.http import parse_accept_header
from zlib_ng import zlib_ng

from eonlog.loop import in_thread
from eonlog.service.api.messages import Reply, Request
from eonlog.service.live.waiting import Stream
from eonlog.service.matches.parts import NO_SECRETS, Part, Parted, parted, parts_of

FEWEST_BYTES = 1024
"""A shorter reply fits into one packet as it is."""
MOST_BYTES_ON_LOOP = 65_536

_LEVEL = 6
"""For a frame, levels 2 to 6 cost about the same."""
_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"
_LAST_BLOCK = b"\x03\0"
_WINDOW_BYTES = 32_768
_MOST_BYTES_STORED = 65_535
_BYTES_KEPT_BESIDE_THE_VIEW = 3072
_WRITES_SHARED = 16
_FILES_KEPT = 256


def negotiate(request: Request, headers: Any) -> bool:
    """Whether the client takes gzip. If so, the reply's headers are set to say that it is compressed."""
    headers["Vary"] = f"{headers['Vary']}, Accept-Encoding" if "Vary" in headers else "Accept-Encoding"
    if is_wanted := _accepts_gzip(request.headers.get("accept-encoding", "")):
        headers["Content-Encoding"] = "gzip"
    return is_wanted


def is_for_anyone(request: Request) -> bool:
    """Whether a rival could make the same request, so that its reply has no secret."""
    headers = request.headers
    return request.method in ("GET", "HEAD") and "authorization" not in headers and "eonlog-invite" not in headers


def worth_compressing(request: Request, body: bytes) -> Parted | None:
    """The body in parts, or None if it is too short to compress, or it is not known where its secrets are."""
    if len(body) < FEWEST_BYTES:
        return None
    if isinstance(body, Parted):
        return body
    return parted((NO_SECRETS, body)) if is_for_anyone(request) else None


def gzipped(body: Parted) -> bytes:
    if body.gzipped is None:
        body.gzipped = _HEADER + _deflated((), body.parts) + _trailer(zlib_ng.crc32(body), len(body))
    return body.gzipped


@lru_cache(_FILES_KEPT)
def gzipped_file(content: bytes) -> bytes:
    return zlib_ng.compress(content, 9, 16 + zlib_ng.MAX_WBITS)


async def compress_stream(reply: Reply) -> None:
    """Make a reply's stream gzip, so that each write can be read in full as soon as it arrives."""
    assert reply.rest
    reply.rest = _compressed(reply.body, reply.rest)
    reply.body = await anext(reply.rest)


async def _compressed(chunk: bytes | None, rest: Stream) -> Stream:
    before: tuple[Part, ...] = ()
    head, gap, crc, length = _HEADER, 0, 0, 0
    async with aclosing(rest):
        while chunk is not None:
            parts, crc, length = parts_of(chunk), zlib_ng.crc32(chunk, crc), length + len(chunk)
            if len(chunk) > MOST_BYTES_ON_LOOP:
                chunk = await in_thread(_deflated, before, parts, gap)
            else:
                chunk = _deflated_for_many(before, parts, gap)
            if any(context for context, _ in parts):
                before, gap = _end_of(parts), 0
            else:  # A keep-alive comment must not cost the next frame its dictionary.
                gap = min(gap + sum(len(data) for _, data in parts), _WINDOW_BYTES)
            del parts
            yield head + chunk
            del chunk  # Otherwise every idle stream would keep its last frame.
            head, chunk = b"", await anext(rest, None)
    yield _trailer(crc, length)


def _end_of(parts: Sequence[Part]) -> tuple[Part, ...]:
    """The end of a write, about one frame, to be the next write's dictionary.

    Its view is bytes that the match's cache holds anyway.
    """
    room = min(_BYTES_KEPT_BESIDE_THE_VIEW + max([len(data) for _, data in parts[-3:]]), _WINDOW_BYTES)
    kept = []
    for context, data in reversed(parts):
        kept.append((context, data[-room:]))
        if (room := room - len(data)) <= 0:
            break
    return tuple(reversed(kept))


def _deflated(before: tuple[Part, ...], parts: tuple[Part, ...], gap: int = 0) -> bytes:
    """Deflate parts into blocks that end on a whole byte. The reader has had `before`, then `gap` useless bytes."""
    blocks: list[bytes] = []
    sent, position = [*before, (None, bytes(gap))], 0
    deflaters: dict[str, tuple[Any, int]] = {}
    for context, run in groupby(parts, itemgetter(0)):
        data = b"".join([data for _, data in run])
        if context is None:
            blocks += _stored(data)
        else:
            if context in deflaters:
                deflater, stopped_at = deflaters[context]
                deflater.compress(bytes(min(position - stopped_at, _WINDOW_BYTES)))
                deflater.flush(zlib_ng.Z_SYNC_FLUSH)
            else:
                known = b"".join([old if its == context else bytes(len(old)) for its, old in sent])
                deflater = zlib_ng.compressobj(_LEVEL, wbits=-zlib_ng.MAX_WBITS, zdict=known[-_WINDOW_BYTES:])
            blocks += deflater.compress(data), deflater.flush(zlib_ng.Z_SYNC_FLUSH)
            deflaters[context] = deflater, position + len(data)
        sent.append((context, data))
        position += len(data)
    return b"".join(blocks)


_deflated_for_many = lru_cache(_WRITES_SHARED)(_deflated)
"""Cached, since a match's spectators are served one after another, each with the same frame after the same frame."""


def _stored(data: bytes) -> Iterator[bytes]:
    for start in range(0, len(data), _MOST_BYTES_STORED):
        block = data[start : start + _MOST_BYTES_STORED]
        yield struct.pack("<BHH", 0, len(block), len(block) ^ 0xFFFF) + block


def _trailer(crc: int, length: int) -> bytes:
    return _LAST_BLOCK + struct.pack("<II", crc, length % 2**32)


@lru_cache(64)
def _accepts_gzip(header: str) -> bool:
    accepted = parse_accept_header(header)
    return accepted["gzip"] > 0 and accepted["gzip"] >= accepted["identity"]
