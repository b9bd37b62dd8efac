import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eonlog.games.kit import joined, plural, slug


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Age of Empire", "age-of-empire"),
        ("  Dragon's  Hoard! ", "dragons-hoard"),
        ("Dragon\u2019s Hoard", "dragons-hoard"),
        ("\u00c9toile", "etoile"),
        ("E\u0301toile", "etoile"),
        ("Straße", "strasse"),
        ("星", "u661f"),
        ("a:b|c", "a-b-c"),
        ("?!", ""),
    ],
)
def test_a_slug(name, expected):
    assert slug(name) == expected


@settings(derandomize=True, deadline=None, database=None)
@given(st.text())
def test_a_slug_is_ascii_and_its_own_slug(name):
    assert re.fullmatch(r"([a-z0-9]+(-[a-z0-9]+)*)?", slug(name))
    assert slug(slug(name)) == slug(name)


def test_phrases():
    assert [plural(1, "card"), plural(0, "card"), plural(2, "life", "lives")] == ["1 card", "0 cards", "2 lives"]
    assert [joined("abc"[:length]) for length in range(4)] == ["nothing", "a", "a and b", "a, b and c"]
