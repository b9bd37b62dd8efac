from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

import pytest
import rfc8785
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from redis.crc import key_slot

from eonlog.events.records import NO_EVENTS, Head, Sealed, chained
from eonlog.events.redis import redis_keys
from eonlog.events.signing.installation import open_keyring
from eonlog.events.signing.keyring import Keyring, KeyringError
from eonlog.events.store.feed import Feed
from eonlog.events.store.operators_log import OperatorsLog
from eonlog.events.store.schedule import Schedule
from eonlog.events.store.streams import Append, Store
from eonlog.loop import on_loop

MATCH = "m_store"
PARTITION = redis_keys.partition_of(MATCH)


@pytest.fixture
def keyring(tmp_path):
    return Keyring.create(tmp_path / "keyring.json")


def records_after(keyring, head, count, data=None):
    records = []
    for _ in range(count):
        event = {"match": MATCH, "seq": head.seq + 1, "prev": head.hash, "data": data}
        records.append(keyring.sign(Sealed.of(event)))
        head = records[-1].head
    return records


def everything_in(redis):
    return {key: redis.dump(key) for key in redis.scan_iter()}


def test_a_commands_events_are_stored_together_under_their_numbers(any_redis, keyring):
    records = records_after(keyring, NO_EVENTS, 3, {"empty": [], "big": 2**53 - 1, "name": "Å 王"})
    assert on_loop(Store(any_redis).append(Append(MATCH, NO_EVENTS, records)))
    assert [entry_id for entry_id, _ in any_redis.xrange(redis_keys.log(MATCH))] == [b"1-0", b"2-0", b"3-0"]
    assert Store(any_redis).read(MATCH).records == records
    assert on_loop(Store(any_redis).read_after(MATCH, 2)).records == records[2:]
    assert Store(any_redis).read("m_other") is None


@pytest.mark.parametrize("wrong", ["new", "behind", "ahead", "another hash"])
def test_an_append_after_any_other_head_writes_nothing(any_redis, keyring, wrong):
    store, stored = Store(any_redis), records_after(keyring, NO_EVENTS, 2)
    on_loop(store.append(Append(MATCH, NO_EVENTS, stored)))
    before = everything_in(any_redis)
    heads = {
        "new": NO_EVENTS,
        "behind": stored[0].head,
        "ahead": Head(3, stored[1].hash),
        "another hash": Head(2, "f" * 64),
    }
    late = Append(MATCH, heads[wrong], records_after(keyring, heads[wrong], 1), 5, 5)
    assert not on_loop(store.append(late))
    assert everything_in(any_redis) == before


def test_the_append_schedules_the_work_that_follows(any_redis, keyring):
    store, schedule, (first, second) = Store(any_redis), Schedule(any_redis), records_after(keyring, NO_EVENTS, 2)
    on_loop(store.append(Append(MATCH, NO_EVENTS, [first], clock_due=1_798_804_800_001, bots_due=7)))
    assert schedule.next_due("clock")[PARTITION] == 1_798_804_800_001
    assert schedule.claim("bots", [PARTITION], 6, 100, 10) == []
    assert schedule.claim("bots", [PARTITION], 7, 100, 10) == [MATCH]
    assert schedule.claim("bots", [PARTITION], 99, 200, 10) == []
    assert schedule.claim("bots", [PARTITION], 100, 200, 10) == [MATCH]

    on_loop(store.append(Append(MATCH, first.head, [second], clock_due=9)))
    schedule.put_off("clock", MATCH, first.head, None)
    assert (schedule.next_due("clock")[PARTITION], schedule.next_due("bots")[PARTITION]) == (9, None)


def test_every_append_to_any_stream_is_noted_in_the_feed(any_redis, keyring):
    store, records = Store(any_redis), records_after(keyring, NO_EVENTS, 3)
    on_loop(store.append(Append(MATCH, NO_EVENTS, records[:2])))
    on_loop(store.append(Append(MATCH, records[1].head, records[2:])))
    noted = OperatorsLog(store, keyring, lambda: 0, ["talk_read"]).note("talk_read", {})
    notes, cursor, _ = Feed(any_redis).read(None)
    assert [note[:3] for note in notes] == [(MATCH, 0, 2), (MATCH, 2, 3), ("operators", 0, 1)]
    assert (notes[-1].types, notes[-1].hash) == (["talk_read"], noted.hash[:8])
    assert Feed(any_redis).read(cursor) == ([], cursor, False)
    assert (store.count(), list(store.match_ids())) == (1, [MATCH])


def test_writers_that_race_on_one_log_each_get_their_event_in_once(any_redis, keyring):
    logs = [OperatorsLog(Store(any_redis), keyring, lambda: 0, ["act"]) for _ in range(2)]
    with ThreadPoolExecutor(8) as threads:
        noted = list(threads.map(lambda number: logs[number % 2].note("act", {"number": number}), range(24)))
    assert logs[0].read() == sorted(noted, key=lambda record: record.seq)
    assert sorted(event["data"]["number"] for _, event in chained("operators", logs[0].read())) == list(range(24))


def test_the_operators_log_goes_on_after_a_lost_end_and_a_lost_head_and_says_so(any_redis, keyring):
    log = OperatorsLog(Store(any_redis), keyring, lambda: 0, ["act"])
    _, second = log.note("act", {}), log.note("act", {})
    any_redis.xdel("eonlog:{operators}:log", "2-0")
    log.note("act", {})
    any_redis.delete(redis_keys.heads(redis_keys.OTHER_LOGS))
    log.note("act", {})
    events = {record.seq: record.event for record in log.read()}
    types = {seq: event["type"] for seq, event in events.items()}
    assert types == {1: "act", 3: "log_resumed", 4: "act", 5: "log_resumed", 6: "act"}
    assert events[3]["prev"] == second.hash
    assert ("cut off" in events[3]["data"]["cause"], "its head" in events[5]["data"]["cause"]) == (True, True)


def test_partitions_spread_evenly_over_a_clusters_slots():
    assert [key_slot(redis_keys.heads(each).encode()) // 1024 for each in redis_keys.PARTITIONS] == list(range(16))
    assert key_slot(redis_keys.log(MATCH).encode()) == key_slot(redis_keys.due(PARTITION, "clock").encode())


def test_hash_key_and_signature_are_as_the_format_says(keyring):
    (record,) = records_after(keyring, NO_EVENTS, 1, "Å")
    raw_key = b64decode(keyring.public_key(record.key))
    assert record.hash == sha256(rfc8785.dumps(record.event)).hexdigest()
    assert record.key == sha256(raw_key).digest()[:8].hex()
    text = f"eonlog/1\n{MATCH}\n1\n{record.hash}\n".encode()
    Ed25519PublicKey.from_public_bytes(raw_key).verify(b64decode(record.sig), text)


def test_the_keyring_is_private_and_tied_to_its_store(any_redis, tmp_path):
    keyring = open_keyring(any_redis, tmp_path / "first.json")
    assert keyring.path.stat().st_mode & 0o777 == 0o600
    assert open_keyring(any_redis, keyring.path).entries == keyring.entries
    with pytest.raises(KeyringError, match="not at"):
        open_keyring(any_redis, tmp_path / "missing.json")
    assert not (tmp_path / "missing.json").exists()
    with pytest.raises(KeyringError, match="does not belong"):
        open_keyring(any_redis, Keyring.create(tmp_path / "other.json").path)


def test_a_read_that_an_append_cuts_in_two_still_ends_at_its_head(any_redis, keyring, monkeypatch):
    store, records = Store(any_redis), records_after(keyring, NO_EVENTS, 3)
    on_loop(store.append(Append(MATCH, NO_EVENTS, records[:2])))
    entries_before = any_redis.execute_command(b"XRANGE", redis_keys.log(MATCH), "-", "+")
    on_loop(store.append(Append(MATCH, records[1].head, records[2:])))
    torn = any_redis.pipeline(transaction=False)
    torn.execute = lambda: [entries_before, any_redis.hget(redis_keys.heads(PARTITION), MATCH)]
    pipelines = iter([torn])
    monkeypatch.setattr(any_redis, "pipeline", lambda **_: next(pipelines))
    tail = store.read(MATCH)
    assert (tail.head, tail.records) == (records[2].head, records)
