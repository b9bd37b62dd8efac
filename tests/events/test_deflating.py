import pytest

from eonlog.events.ledger.entries import ENTRIES, ENTRY_FORM, DamagedLedger, Entry, Ledger
from eonlog.projections.match_index import summary_in
from eonlog.service.admin.migrations import migrate

ENTRY = Entry("m_1", 9, "ab" * 32, {"ended_at": 1})


def test_stored_rows_stay_readable():
    """Each holds a checksum of the text in the code to which it refers."""
    row = bytes.fromhex("582813f9e4d18347ae21c8142c4180acddb2b616006c000f3a")
    assert summary_in(row) == {"id": "m_1", "status": "finished", "end": {"seq": 9}}
    entry = bytes.fromhex("5828803b8103430e1b43250c6900a00f0a6d")
    assert ENTRY_FORM.json_in(entry) == b'{"match":"m_1","unrated":false}'


def test_the_migration_packs_an_entry_that_a_release_stored(any_redis):
    (ledger := Ledger(any_redis)).append([ENTRY, Entry("m_2", 9, "cd" * 32, {})])
    stored = any_redis.hgetall(ENTRIES)
    any_redis.hset(ENTRIES, 0, plain := ENTRY_FORM.json_in(stored[b"0"]))
    assert len(plain) > len(stored[b"0"])
    assert ledger.entries(range(1)) == [ENTRY]

    migrate(any_redis)

    assert any_redis.hgetall(ENTRIES) == stored


def test_any_changed_byte_of_an_entry_is_damage(any_redis):
    (ledger := Ledger(any_redis)).append([ENTRY])
    row = any_redis.hget(ENTRIES, 0)
    for at in range(len(row)):
        any_redis.hset(ENTRIES, 0, row[:at] + bytes([row[at] ^ 255]) + row[at + 1 :])
        with pytest.raises(DamagedLedger):
            ledger.entries(range(1))
