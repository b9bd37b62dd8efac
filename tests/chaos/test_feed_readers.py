from types import SimpleNamespace

import pytest

from tests.chaos.feed_readers import check_readings
from tests.support.feeds import Reading

EXPORTS = {"m_a": SimpleNamespace(records=[SimpleNamespace(head=(seq, f"h{seq}")) for seq in (1, 2, 3)])}


def page(*seqs, caught_up=False, hashes="h"):
    items = [{"match": "m_a", "event": seq and {"seq": seq, "hash": f"{hashes}{seq}"}} for seq in seqs]
    return {"items": items, "cursor": "c", "caught_up": caught_up}


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        ([page(1, 2), page(2, 3, caught_up=True)], None),
        ([page(1, 2, caught_up=True), page(2, 3)], "event 2 came again"),
        ([page(1, 2), page(2, hashes="other"), page(3)], "event 2 came again"),
        ([page(1, 3, 2, 3)], "event 3 came after a gap"),
        ([page(1, 2)], "was not its log"),
        ([page(2, 3)], "was not its log"),
        ([page()], "was not its log"),
        ([page(1, 2), page(3, hashes="other")], "was not its log"),
        ([page(1, 2, 3, None)], "could not be read"),
    ],
)
def test_the_check_of_a_reading_fails_for_each_broken_promise(pages, expected):
    reading = Reading(may_repeat=True)
    for each in pages:
        reading.take(each)
    problems = list(check_readings({"reader": reading}, EXPORTS))
    assert [expected in problem for problem in problems] == [True] if expected else problems == []
