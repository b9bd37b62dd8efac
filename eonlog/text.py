"""The text of a file that a person saved."""

import json


def decode(data: bytes, errors: str = "strict") -> str:
    """UTF-8, UTF-16 or UTF-32. Without a byte-order mark, the last two must start with ASCII."""
    return data.decode(json.detect_encoding(data), errors)
