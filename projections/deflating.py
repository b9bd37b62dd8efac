"""Compresses the short texts that read models keep for good."""

from zlib_ng import zlib_ng

_LEVEL, _WINDOW_BITS, _MEMORY_LEVEL = 4, 13, 4
"""Small tables are quick to set up, and short texts need no larger."""


def deflated(text: bytes, like: bytes) -> bytes:
    """`like` is a similar text, to which the result refers. It never begins with `{`, so it is not taken for JSON."""
    deflater = zlib_ng.compressobj(_LEVEL, wbits=_WINDOW_BITS, memLevel=_MEMORY_LEVEL, zdict=like)
    return deflater.compress(text) + deflater.flush()


def inflated(data: bytes, like: bytes) -> bytes:
    return zlib_ng.decompressobj(_WINDOW_BITS, like).decompress(data)
