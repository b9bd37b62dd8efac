import tracemalloc

import pytest
import rfc8785
from hypothesis import given, settings
from hypothesis import strategies as st

from eonlog.events.canonical import NotCanonical, canonical

KEYS = st.text(st.characters(max_codepoint=127))
SCALARS = st.none() | st.booleans() | st.integers(-(2**53) + 1, 2**53 - 1) | st.text()
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=12)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(VALUES)
def test_the_bytes_are_those_of_rfc_8785(value):
    assert canonical(value) == rfc8785.dumps(value)


def test_every_character_that_json_escapes_is_escaped_as_in_rfc_8785():
    text = "".join(map(chr, [*range(0x100), 0x2028, 0x2029, 0xFEFF, 0xFFFF, 0x1F600]))
    assert canonical(text) == rfc8785.dumps(text)


@pytest.mark.parametrize(
    "value", [1.5, 1.0, 1e100, float("nan"), 2**53, -(2**53), {"é": 1}, {1: 1}, "\ud800", b"x", {1}]
)
def test_what_is_outside_the_subset_is_refused_at_any_depth(value):
    for nested in (value, {"a": [{"b": value}]}, [[1, value]]):
        with pytest.raises(NotCanonical):
            canonical(nested)


def test_the_bytes_take_little_more_memory_than_their_length():
    tracemalloc.start()
    try:
        before, _ = tracemalloc.get_traced_memory()
        kept = [canonical({"text": "x" * 700}) for _ in range(1000)]
        after, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert after - before < 2 * sum(map(len, kept))
