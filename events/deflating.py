"""Compresses the short texts that Redis keeps for good."""

from dataclasses import dataclass

from zlib_ng import zlib_ng

_LEVEL, _WINDOW_BITS, _MEMORY_LEVEL = 4, 13, 4
"""Small tables are quick to set up, and short texts need no larger."""


def deflated(text: bytes, like: bytes, strategy: int = zlib_ng.Z_DEFAULT_STRATEGY) -> bytes:
    """`like` is a similar text, to which the result refers."""
    deflater = zlib_ng.compressobj(_LEVEL, wbits=_WINDOW_BITS, memLevel=_MEMORY_LEVEL, strategy=strategy, zdict=like)
    return deflater.compress(text) + deflater.flush()


def inflated(data: bytes, like: bytes) -> bytes:
    return zlib_ng.decompressobj(_WINDOW_BITS, like).decompress(data)


@dataclass(frozen=True)
class RowForm:
    """How one table's JSON objects are stored: compressed, or as they are, which is how earlier releases left them."""

    usual: bytes
    """What its rows have in common. Stored rows refer to this text, so it must never change."""

    def packed(self, json: bytes) -> bytes:
        # With fixed codes a row is a quarter longer, and is read in half the time.
        return deflated(json, self.usual, zlib_ng.Z_FIXED)

    def json_in(self, row: bytes) -> bytes:
        """A row that cannot be unpacked is given as it is, so damage shows as JSON that cannot be read."""
        try:
            return row if row.startswith(b"{") else inflated(row, self.usual)
        except zlib_ng.error:  # type: ignore[misc]  # Its stub does not say that it is an exception.
            return row
