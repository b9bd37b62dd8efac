import hashlib
import hmac
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eonlog.games.kit.chance import Chance, chance_key

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


class Auditor:
    """The log format's section on chance, followed word for word."""

    def __init__(self, seed, match, entropies):
        message = b""
        for part in [match, *entropies]:
            message += len(part.encode("utf-8")).to_bytes(4, "big") + part.encode("utf-8")
        self.key = hmac.new(seed, message, hashlib.sha256).digest()
        self.n = -1

    def use(self):
        self.n, self.i, self.unread = self.n + 1, 0, b""

    def below(self, m):
        while True:
            if not self.unread:
                block = self.n.to_bytes(8, "big") + self.i.to_bytes(8, "big")
                self.unread, self.i = hmac.new(self.key, block, hashlib.sha256).digest(), self.i + 1
            value, self.unread = int.from_bytes(self.unread[:4], "big"), self.unread[4:]
            if value < 2**32 - 2**32 % m:
                return value % m

    def shuffle(self, cards):
        cards = sorted(cards)
        for i in reversed(range(1, len(cards))):
            j = self.below(i + 1)
            cards[i], cards[j] = cards[j], cards[i]
        return cards


# Just over 2^31, half of all readings are thrown away.
limits = st.integers(1, 100) | st.sampled_from([2**31 + 1, 2**32 - 1, 2**32])
piles = st.lists(st.text("abc-", min_size=1, max_size=3), max_size=40)


@seeded
@given(st.binary(min_size=32, max_size=32), st.lists(st.text(max_size=5), max_size=4), st.lists(limits | piles))
def test_chance_follows_the_log_format(seed, entropies, uses):
    chance, auditor = Chance(chance_key(seed, "m_1", entropies)), Auditor(seed, "m_1", entropies)
    for use in uses:
        auditor.use()
        if isinstance(use, int):
            assert chance.below(use) == auditor.below(use)
        else:
            assert chance.shuffle(use) == auditor.shuffle(use)
    assert chance.uses == len(uses)


def test_chance_goes_on_from_a_count_of_uses():
    chance = Chance(b"key")
    chance.below(6)
    assert Chance(b"key", uses=1).shuffle("abcdefgh") == chance.shuffle("hgfedcba")


def test_entropy_cannot_be_moved_between_seats():
    assert len({chance_key(b"seed", "m", parts) for parts in (["ab", ""], ["a", "b"], ["", "ab"])}) == 3


def test_every_order_is_about_as_likely():
    chance = Chance(b"key")
    orders = Counter("".join(chance.shuffle("abc")) for _ in range(3000))
    chi_squared = sum((seen - 500) ** 2 / 500 for seen in orders.values())
    assert len(orders) == 6
    assert chi_squared < 20.5  # Five degrees of freedom, one in a thousand.


@pytest.mark.parametrize("limit", [0, -1, 2**32 + 1])
def test_a_limit_out_of_range_is_refused(limit):
    with pytest.raises(ValueError, match="cannot draw"):
        Chance(b"key").below(limit)
