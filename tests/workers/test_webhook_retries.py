from random import Random

import pytest

from eonlog.workers.webhooks.retries import next_attempt_at

NOON = 1_798_804_800_000
"""Of 1 January 2027."""


@pytest.mark.parametrize(
    ("retry_after", "seconds"),
    [
        ("", 5),
        ("120", 120),
        ("1", 5),
        ("Fri, 01 Jan 2027 12:10:00 GMT", 600),
        ("Fri Jan  1 12:10:00 2027", 600),
        ("Thu, 31 Dec 2026 12:00:00 GMT", 5),
        ("9" * 5000, 86_400),
        ("-3", 5),
        ("²", 5),
        ("soon", 5),
    ],
    ids=lambda value: str(value)[:30],
)
def test_pauses_are_spread_over_a_fifth_more_than_the_receiver_or_the_schedule_asks(retry_after, seconds):
    random = Random(1)
    pauses = [(next_attempt_at(NOON, 0, retry_after, random) - NOON) / 1000 for _ in range(200)]

    assert seconds <= min(pauses) < seconds * 1.02
    assert seconds * 1.18 < max(pauses) <= seconds * 1.2
