import threading
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count

import jsonschema
import pytest
from redis.exceptions import ConnectionError as RedisDown

from eonlog.events.ledger import entries as stored
from eonlog.events.ledger import merkle
from eonlog.events.ledger.checkpoints import Checkpoint
from eonlog.events.ledger.entries import DamagedLedger, Entry, Ledger
from eonlog.events.records import Head
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import connect
from eonlog.events.redis.replicas import NotReplicated, Replicas
from eonlog.events.signing.rotation import rotate_key
from eonlog.events.store.feed import note_text
from eonlog.projections.follower import Follower
from tests.support.ledgers import entered, entries_of, resigned_match, roll_back, served_checkpoint, snapshot
from tests.support.topologies import Cluster
from tests.support.world import World


@pytest.fixture
def world(real_world):
    return real_world


@pytest.fixture
def signed(monkeypatch):
    """Every checkpoint that is signed, whether or not it is then published."""
    seen, sign = [], Checkpoint.signed
    monkeypatch.setattr(Checkpoint, "signed", lambda self, key: seen.append(self) or sign(self, key))
    return seen


def leaf(world, match_id):
    end = world.service.store.read(match_id).records[-1]
    return f"{match_id}\n{end.seq}\n{end.hash}\n".encode()


def matches_in(world):
    return [entry.match for entry in entries_of(world)]


def assert_all_agree(world, signed):
    leaves = [leaf(world, match_id) for match_id in matches_in(world)]
    assert served_checkpoint(world).size == len(leaves)
    assert {checkpoint.origin for checkpoint in signed} == {served_checkpoint(world).origin}
    assert all(checkpoint.root == merkle.root_of(leaves[: checkpoint.size]) for checkpoint in signed)


def say_it_ended(world, match_id):
    note = note_text(match_id, 0, Head(1, "0" * 64), ["match_ended"])
    world.redis.xadd(redis_keys.feed(redis_keys.partition_of(match_id)), {"note": note})


def drop_feeds(world):
    world.redis.delete(*map(redis_keys.feed, redis_keys.ALL_PARTITIONS))


def intake(world):
    return world.service.followers["ledger"]


def test_a_new_ledger_has_a_signed_empty_checkpoint(world):
    assert served_checkpoint(world)[1:] == (0, merkle.EMPTY_ROOT)
    assert not world.service.notary.is_behind()


def test_proofs_hold_against_every_checkpoint(world):
    match_ids, checkpoints = [], []
    for _ in range(5):
        match_ids += entered(world, 1)
        checkpoints.append(served_checkpoint(world))
    for new in checkpoints:
        for index, match_id in enumerate(match_ids[: new.size]):
            reply = world.spectator.ok("GET", f"/v1/ledger/inclusion/{match_id}?size={new.size}")
            proof = [b64decode(each) for each in reply["proof"]]
            assert reply["index"] == index
            assert merkle.proves_inclusion(merkle.leaf_hash(leaf(world, match_id)), index, new.size, proof, new.root)
        for old in checkpoints[: new.size]:
            reply = world.spectator.ok("GET", f"/v1/ledger/consistency?from={old.size}&to={new.size}")
            proof = [b64decode(each) for each in reply["proof"]]
            assert merkle.proves_consistency(old.size, old.root, new.size, new.root, proof)


def test_sizes_that_were_never_signed_are_refused(world):
    _, second = entered(world, 2)
    asked = ["consistency", "consistency?from=3", "consistency?from=2&to=1", "consistency?from=1&to=3"]
    for path in [*asked, *(f"inclusion/{second}?size={size}" for size in (0, 1, 3, 10**30))]:
        assert world.spectator.get(f"/v1/ledger/{path}").json["code"] == "invalid_request", path
    assert world.spectator.ok("GET", "/v1/ledger/consistency?from=0")["proof"] == []


def test_who_may_read_what(world):
    private, players = resigned_match(world, visibility="private")
    running, _ = world.start()
    others = entered(world, 2)
    auditor, path = world.staff("auditor"), f"/v1/ledger/inclusion/{private}"
    assert [user.get(path).status_code for user in (players[1], auditor, world.player())] == [200, 200, 404]
    assert world.spectator.get(path).json == world.spectator.get("/v1/ledger/inclusion/m_none").json
    assert world.spectator.get(f"/v1/ledger/inclusion/{running}").status_code == 404
    for listing in ("/v1/ledger/entries", "/v1/operators-log"):
        assert [user.get(listing).status_code for user in (auditor, players[0], world.spectator)] == [200, 403, 401]
    first = auditor.ok("GET", "/v1/ledger/entries?limit=2")
    rest = auditor.ok("GET", f"/v1/ledger/entries?cursor={first['next']}")
    assert [entry["match"] for entry in first["items"] + rest["items"]] == [private, *others]
    assert rest["next"] is None


def test_a_match_enters_once_however_often_it_is_offered(world):
    [match_id] = entered(world, 1)
    say_it_ended(world, match_id)
    world.run_tasks("ledger")
    world.service.followers["ledger"].rebuild()
    Ledger(world.redis).append([Entry(match_id, 1, "other", {})] * 2)
    assert served_checkpoint(world)[1:] == (1, merkle.leaf_hash(leaf(world, match_id)))
    assert matches_in(world) == [match_id]


def test_the_feed_is_not_believed(world):
    running, _ = world.start()
    imported, unsigned, edited, sound = (resigned_match(world)[0] for _ in range(4))
    drop_feeds(world)
    for match_id, field, change in (
        (unsigned, b"seal", lambda seal: seal.replace(seal.split()[2], b"A" * 86 + b"==")),
        (edited, b"event", lambda body: body.replace(b'"winners":[1]', b'"winners":[0]')),
    ):
        *kept, (last, entry) = world.redis.xrange(redis_keys.log(match_id))
        world.redis.delete(redis_keys.log(match_id))
        for at, fields in (*kept, (last, entry | {field: change(entry[field])})):
            world.redis.xadd(redis_keys.log(match_id), fields, id=at)
    for match_id in (running, "m_none", unsigned, edited, sound):
        say_it_ended(world, match_id)
    matches = world.service.matches
    matches.imports.note(matches.export(matches.load(imported)), {}, world.clock())
    say_it_ended(world, imported)
    world.run_tasks("ledger")
    assert served_checkpoint(world)[1:] == (1, merkle.leaf_hash(leaf(world, sound)))


def test_a_rebuild_adds_what_is_missing_and_moves_nothing(world, signed):
    first = entered(world, 3)
    lost = [resigned_match(world)[0] for _ in range(3)]
    world.start()
    drop_feeds(world)
    world.service.followers["ledger"].rebuild()
    assert matches_in(world) == first + lost
    assert_all_agree(world, signed)


@pytest.mark.parametrize("lands", [False, True])
def test_a_crash_at_any_call_to_redis_loses_and_doubles_nothing(world, signed, monkeypatch, lands):
    match_ids, execute = entered(world, 1), world.redis.execute_command
    for fatal in count():
        match_ids.append(resigned_match(world)[0])
        calls, doomed = count(), intake(world.another_process())

        def dying(*words, calls=calls, fatal=fatal, **options):
            if next(calls) != fatal:
                return execute(*words, **options)
            if lands:
                execute(*words, **options)
            raise RedisDown

        with monkeypatch.context() as patch:
            patch.setattr(world.redis, "execute_command", dying)
            try:
                doomed.follow()
                break
            except RedisDown:
                pass
        # Another match ends before the restart, and would take the place of one that was signed but not stored.
        match_ids.append(resigned_match(world)[0])
        intake(world.another_process()).follow()
    assert fatal > 10
    assert sorted(matches_in(world)) == sorted(match_ids)
    assert_all_agree(world, signed)


def test_twins_and_rebuilds_at_once_agree(world, signed):
    over = threading.Event()

    def keep_at(task, books):
        while not over.wait(0.002):
            task(books)

    tasks = Follower.follow, Follower.follow, Follower.rebuild
    # Not in the threads: building an app parses code, which Python 3.11 cannot do in two at once.
    keepers = [intake(world.another_process()) for _ in tasks]
    with ThreadPoolExecutor() as pool:
        twins = [pool.submit(keep_at, task, books) for task, books in zip(tasks, keepers, strict=True)]
        try:
            match_ids = [resigned_match(world)[0] for _ in range(20)]
        finally:
            over.set()
        for twin in twins:
            twin.result()
    world.run_tasks("ledger")
    assert sorted(matches_in(world)) == sorted(match_ids)
    assert_all_agree(world, signed)


def test_a_twin_that_is_first_keeps_its_place(world, monkeypatch):
    ledger, twin = Ledger(world.redis), Ledger(world.redis)
    read_nodes = ledger.nodes
    monkeypatch.setattr(ledger, "nodes", lambda nodes: twin.append([Entry("m_a", 1, "a", {})]) or read_nodes(nodes))
    ledger.append([Entry("m_b", 1, "b", {}), Entry("m_a", 1, "a", {})])
    assert matches_in(world) == ["m_a", "m_b"]
    assert twin.root(2) == merkle.root_of([b"m_a\n1\na\n", b"m_b\n1\nb\n"])


def test_nothing_is_signed_until_the_replicas_have_it(world, signed, monkeypatch):
    def confirm(_, key):
        if key == stored.HEAD:
            raise NotReplicated

    resigned_match(world)
    with monkeypatch.context() as patch:
        patch.setattr(Replicas, "confirm", confirm)
        with pytest.raises(NotReplicated):
            intake(world.another_process()).follow()
    assert signed == []
    world.run_tasks("ledger")
    assert served_checkpoint(world).size == 1


def test_a_redis_that_loses_its_end_gets_a_new_origin(world, signed):
    entered(world, 1)
    saved = snapshot(world.redis)
    entered(world, 1)
    before = served_checkpoint(world)
    roll_back(world.redis, saved)
    restarted = world.another_process()
    entered(restarted, 1)
    after = served_checkpoint(restarted)
    assert (after.size, after.origin != before.origin) == (2, True)
    assert [each for each in signed if each[:2] == before[:2]] == [before]
    assert restarted.service.operators_log.last().event["data"]["reason"] == "rolled_back"


def test_a_tree_that_was_edited_in_redis_is_not_signed(world):
    entered(world, 3)
    before = served_checkpoint(world)
    world.redis.hset(stored.NODES, "1:0", world.redis.hget(stored.NODES, "0:0"))
    with pytest.raises(DamagedLedger, match="does not extend"):
        entered(world, 1)
    assert served_checkpoint(world) == before


def test_a_new_origin_keeps_the_leaves_under_the_backups_head(world):
    kept = entered(world, 2)
    before, head = served_checkpoint(world), world.redis.hgetall(stored.HEAD)
    later = entered(world, 1)
    world.redis.hset(stored.HEAD, mapping=head)
    origin = world.service.notary.start_new_origin()
    assert served_checkpoint(world) == before._replace(origin=origin) != before
    noted = world.service.operators_log.last().event
    assert noted["type"] == "ledger_origin_started"
    assert noted["data"] == {"origin": origin, "previous": before.origin, "size": 2, "reason": "restored"}
    world.service.followers["ledger"].rebuild()
    assert matches_in(world) == kept + later


def test_a_long_batch_is_entered_whole(world):
    entries = [Entry(f"m_{number}", 1, "h", {}) for number in range(450)]
    Ledger(world.redis).append([*entries, replace(entries[0], hash="other")])
    assert entries_of(world) == entries
    assert Ledger(world.redis).root(450) == merkle.root_of(b"m_%d\n1\nh\n" % number for number in range(450))


def test_replies_fit_their_schemas(world):
    match_id, players = resigned_match(world, moves=True)
    rotate_key(world.redis, world.service.keyring, world.service.operators_log)
    world.run_tasks("ledger", "ratings")
    auditor, document = world.staff("auditor"), world.spectator.ok("GET", "/openapi.json")
    for path, name in {
        f"ledger/inclusion/{match_id}": "InclusionProof",
        "ledger/consistency?from=1": "ConsistencyProof",
        "ledger/entries": "LedgerEntryPage",
        "operators-log": "OperatorsLogPage",
        "operators-log/rows": "OperatorsLogRowPage",
        "operators-log/check": "OperatorsLogCheck",
        "status": "ServiceStatus",
        "keys": "KeyPage",
        "games/age-of-eon/leaderboard": "LeaderboardPage",
        "games/age-of-eon/statistics": "GameStatistics",
        f"players/{players[0].id}": "PlayerProfile",
        f"players/{players[0].id}/history": "RatedMatchPage",
    }.items():
        schema = {"$ref": f"#/components/schemas/{name}", "components": document["components"]}
        jsonschema.validate(auditor.ok("GET", f"/v1/{path}"), schema)


@pytest.mark.slow
def test_the_ledger_and_ratings_run_on_a_cluster(tmp_path):
    with Cluster(tmp_path, replicated=False) as cluster:
        world = World(connect(cluster.url), tmp_path / "data")
        match_ids = entered(world, 5, moves=True)
        origin = world.service.notary.start_new_origin()
        world.run_tasks("ratings")
        world.service.followers["ratings"].rebuild()
        assert served_checkpoint(world) == (origin, 5, merkle.root_of(leaf(world, each) for each in match_ids))
        assert world.spectator.ok("GET", "/v1/games/age-of-eon/statistics")["matches"] == 5
        best = world.spectator.ok("GET", "/v1/games/age-of-eon/leaderboard")["items"][0]["player"]["id"]
        assert len(world.spectator.ok("GET", f"/v1/players/{best}/history")["items"]) == 1
