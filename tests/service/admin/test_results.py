"""Rulings on results, and all that must follow them."""

import orjson
import pytest

from eonlog.cli import remote
from eonlog.events.redis import redis_keys
from eonlog.games.registry import Games
from eonlog.projections.ratings.results import Result, as_ruled
from eonlog.projections.ratings.skill import counts, seat_result
from eonlog.projections.rulings import RULINGS, Rulings
from eonlog.referee.winners import Ruling
from eonlog.service.admin.migrations.voids import OLD_VOIDS, turn_voids_into_rulings
from tests.support.auditors import Auditor
from tests.support.backups import back_up, restored_copy
from tests.support.command_line import run
from tests.support.ledgers import let_everyone_move, resigned_match
from tests.support.logs import GAMES
from tests.support.tally import TALLY
from tests.support.world import World


@pytest.fixture
def world(real_redis, tmp_path):
    return World(real_redis, tmp_path / "data", games=Games([TALLY, GAMES["age-of-eon"]]))


@pytest.fixture
def operator(world):
    return world.staff("operator")


@pytest.fixture
def auditor(world, tmp_path, monkeypatch):
    auditor = Auditor(world, tmp_path / "audit.json")
    monkeypatch.setattr(remote, "Client", auditor.client)
    return auditor


def rule(operator, match_id, winners, reason="A bug"):
    """With None for winners, a void."""
    operator.world.clock.advance(1)
    route, body = ("void", {}) if winners is None else ("result", {"winners": winners})
    return operator.ok("POST", f"/v1/matches/{match_id}/{route}", body | {"reason": reason})


def gist(match):
    return match["winners"], match["voided"], match["rated"], [each["kind"] for each in match["rulings"]]


def shown(user, match_id):
    """As the match, its row in the list and, once it has ended, its stream have it."""
    [row] = [each for each in user.ok("GET", "/v1/matches")["items"] if each["id"] == match_id]
    match = user.match(match_id)
    assert (gist(row), row["rulings"]) == (gist(match), match["rulings"])
    if match["outcome"]:
        frames = [line for line in user.get(f"/v1/matches/{match_id}/stream").text.splitlines() if '"match":' in line]
        assert gist(orjson.loads(frames[-1].removeprefix("data: "))["match"]) == gist(match)
    return gist(match)


def results(world, players):
    world.run_tasks("ledger", "ratings")
    histories = (world.spectator.ok("GET", f"/v1/players/{each.id}/history")["items"] for each in players)
    return [(row["result"], row["mu"] > 25) for history in histories for row in history]


def notices(world, player):
    world.run_tasks("notices")
    return [each["match"] for each in player.ok("GET", "/v1/me/notices")["items"] if each["type"] == "ruling"]


def test_the_last_ruling_counts_in_every_process_and_the_log_stays(world, operator):
    match_id, players = resigned_match(world, "tally", moves=True)
    elsewhere = world.spectator.through(world.another_process())
    log, outcome = elsewhere.get(f"/v1/matches/{match_id}/export").data, elsewhere.match(match_id)["outcome"]
    assert shown(elsewhere, match_id) == ([1], False, True, [])
    assert results(world, players) == [("resigned", False), ("win", True)]

    assert gist(rule(operator, match_id, [0])) == shown(elsewhere, match_id) == ([0], False, True, ["result"])
    assert results(world, players) == [("win", True), ("loss", False)]
    assert elsewhere.ok("GET", "/v1/games/tally/statistics")["by_seats"][0]["wins_by_seat"] == [1, 0]

    assert gist(rule(operator, match_id, None)) == shown(elsewhere, match_id) == ([], True, False, ["result", "void"])
    assert results(world, players) == []

    rule(operator, match_id, [])
    assert shown(elsewhere, match_id) == ([], False, True, ["result", "void", "result"])
    assert [result for result, _ in results(world, players)] == ["draw", "draw"]
    assert (elsewhere.get(f"/v1/matches/{match_id}/export").data, elsewhere.match(match_id)["outcome"]) == (
        log,
        outcome,
    )


@pytest.mark.parametrize("winners", [None, [0, 1]])
def test_a_ruling_that_is_sent_again_is_one_entry_and_one_notice(world, operator, winners):
    match_id, players = resigned_match(world, "tally")
    first = rule(operator, match_id, winners, "<b>Why</b>")
    assert rule(operator, match_id, winners and winners[::-1], "Again") == first
    assert [each["reason"] for each in first["rulings"]] == ["<b>Why</b>"]
    assert sum(match_id.encode() in record.body for record in world.service.operators_log.read()) == 1
    assert [notices(world, player) for player in players] == [[match_id]] * 2


def test_a_worker_finishes_a_ruling_whose_request_died_and_a_late_twin_undoes_nothing(world, operator, monkeypatch):
    match_id, _ = resigned_match(world, "tally")
    with monkeypatch.context() as patch:
        patch.setattr(Rulings, "keep", lambda *_: None)
        assert rule(operator, match_id, [0])["rulings"] == []
    first = world.service.operators_log.last().event
    world.run_tasks()
    assert shown(operator, match_id)[0] == [0]
    rule(operator, match_id, None)
    world.service.rulings.keep(first)
    assert shown(operator, match_id) == ([], True, False, ["result", "void"])


@pytest.mark.parametrize("winners", [[2], [-1], [0, 0], ["0"], [True], 0, None])
def test_winners_are_seats_of_the_match(world, operator, winners):
    match_id, _ = resigned_match(world, "tally")
    reply = operator.post(f"/v1/matches/{match_id}/result", {"winners": winners, "reason": "A bug"})
    assert (reply.status_code, reply.json["detail"].startswith("winners")) == (422, True)


def test_a_ruling_needs_a_reason_and_a_match_that_was_played(world, operator):
    match_id = world.player().ok("POST", "/v1/matches", {"game": "tally", "seats": ["open", "open"]})["id"]
    operator.ok("POST", f"/v1/matches/{match_id}/cancel")
    assert operator.post(f"/v1/matches/{match_id}/void", {"reason": " "}).status_code == 422
    reply = operator.post(f"/v1/matches/{match_id}/result", {"winners": [0], "reason": "A bug"})
    assert (reply.status_code, "never started" in reply.json["detail"]) == (409, True)


def test_a_ruling_overrides_a_forfeit_and_decides_a_cancelled_match():
    walked_out = Result("tally", "standard", False, False, "abandoned", ["p_a", "p_b"], [], [], 9, 1, 0, forfeited=[0])
    assert [seat_result(walked_out, seat) for seat in (0, 1)] == ["loss", "win"]
    for winners, expected in (([0], ["win", "loss"]), ([1], ["loss", "win"]), ([], ["draw", "draw"])):
        ruled = as_ruled(walked_out, [Ruling("result", "", "", winners)])
        assert (counts(ruled), [seat_result(ruled, seat) for seat in (0, 1)]) == (True, expected)
    cancelled = Result("tally", "standard", False, False, "cancelled", ["p_a", "p_b"], [], [], 9, 1, 0)
    assert (counts(cancelled), counts(as_ruled(cancelled, [Ruling("result", "", "", [0])]))) == (False, True)


def test_rulings_outlast_a_rebuild_and_a_restore_which_unrates_what_was_running(world, operator, tmp_path):
    (match_id, players), (running, _) = resigned_match(world, "tally", moves=True), world.start("tally")
    rule(operator, match_id, [0])
    expected = results(world, players)
    world.service.rebuilder.rebuild()
    assert (results(world, players), shown(operator, running)) == (expected, (None, False, True, []))
    back_up(world, tmp_path / "backup")
    restored = restored_copy(world, tmp_path / "backup")
    assert results(restored, players) == expected
    assert shown(restored.spectator, match_id) == ([0], False, True, ["result"])
    assert shown(restored.spectator, running) == (None, False, False, [])


def test_a_void_of_release_1_1_gets_its_reason(world, operator):
    match_id, _ = resigned_match(world, "tally")
    world.service.operators_log.note("match_voided", {"account": operator.id, "match": match_id, "reason": "Old"})
    world.redis.hset(OLD_VOIDS, match_id, 1)
    for _ in range(2):
        list(turn_voids_into_rulings(world.redis))
    assert [(each["kind"], each["reason"]) for each in operator.match(match_id)["rulings"]] == [("void", "Old")]


def test_neither_play_nor_the_command_that_ends_a_match_asks_for_rulings(world, monkeypatch):
    match_id, players = world.start("tally")
    monkeypatch.delattr(Rulings, "of")
    let_everyone_move(world, match_id, players)
    assert players[0].ok("POST", f"/v1/matches/{match_id}/resign")["winners"] == [1]


def test_a_closed_match_tells_its_players_why_and_strangers_nothing(world, operator, tmp_path):
    match_id, (ada, _) = world.start("tally", visibility="private")
    stranger = world.player("Eve")
    world.run_tasks()
    world.redis.xdel(redis_keys.log(match_id), "1-0")
    operator.ok("POST", f"/v1/matches/{match_id}/close", {"reason": "Bad disk"})
    world.run_tasks()
    assert notices(world, ada) == [match_id]
    back_up(world, tmp_path / "backup")
    for each in (world, restored_copy(world, tmp_path / "backup")):
        for _ in ("as it is", "rebuilt"):
            told = ada.through(each).get(f"/v1/matches/{match_id}").json
            assert (told["status"], told["closed"], told["detail"].endswith("given: Bad disk")) == (404, True, True)
            assert "no such match" in stranger.through(each).get(f"/v1/matches/{match_id}").json["detail"]
            assert ada.through(each).ok("GET", "/v1/matches")["items"] == []
            each.service.rebuilder.rebuild()


def test_an_audit_lists_rulings(world, operator, auditor, tmp_path):
    match_id, _ = resigned_match(world)
    world.run_tasks("ledger")
    assert auditor.run()["rulings"] == []
    rule(operator, match_id, [0], "Miscounted")
    assert "won by seat 0. Reason: Miscounted" in auditor.invoke().stdout
    rule(operator, match_id, None)
    listed = auditor.run("--html", str(tmp_path / "audit.html"))["rulings"]
    assert [(each["match"], each["account"], each["kind"]) for each in listed] == [
        (match_id, operator.id, kind) for kind in ("result", "void")
    ]
    assert "Miscounted" in (tmp_path / "audit.html").read_text()


def test_a_rewind_is_told_to_its_players_and_listed_by_an_audit(world, operator, auditor):
    match_id, players = world.start("tally")
    begun = operator.match(match_id)["seq"]
    let_everyone_move(world, match_id, players)
    operator.ok("POST", f"/v1/matches/{match_id}/rewind", {"to": begun, "reason": "A bug"})
    assert [notices(world, player) for player in players] == [[match_id]] * 2
    assert ": rewind. Reason: A bug" in auditor.invoke().stdout


@pytest.mark.parametrize("is_seen_before", [False, True])
@pytest.mark.parametrize("forgery", ["invented", "hidden", "changed"])
def test_an_audit_catches_a_ruling_that_is_not_as_logged(world, operator, auditor, forgery, is_seen_before):
    (ruled, _), (other, _) = resigned_match(world), resigned_match(world)
    world.run_tasks("ledger")
    rule(operator, ruled, [0])
    if is_seen_before:
        auditor.run()
    row = world.redis.hget(RULINGS, ruled)
    if forgery == "hidden":
        world.redis.hdel(RULINGS, ruled)
    else:
        world.redis.hset(RULINGS, other if forgery == "invented" else ruled, row.replace(b"[0]", b"[1]"))
    assert auditor.faults() == [("rulings", other if forgery == "invented" else ruled, None)]


def test_the_command_line_rules_and_its_lists_replays_and_tables_follow(world, operator, auditor, tmp_path):
    (corrected, _), (voided, _), (plain, _) = (resigned_match(world) for _ in range(3))
    logs, token = tmp_path / "logs", ("--token", operator.token)
    run("export", "--all", logs)
    run("moderate", "result", corrected, "--reason", "Miscounted", *token, status=2)
    run("moderate", "result", corrected, "--winner", "0", "--reason", "Miscounted", *token)
    run("moderate", "void", voided, "--reason", "Collusion", *token)
    assert "voided: Collusion" in run("matches", *token).stdout
    ending = run("replay", voided).stdout.partition("Ended (")[2]
    assert ("The reason given: Collusion" in ending, "wins" in ending) == (True, False)

    run("export", "--all", logs)
    run("tables", logs, "--out", tmp_path / "tables")
    world.run_tasks("ledger")
    auditor.run("--keep", str(tmp_path / "kept"))
    query = "SELECT match, winners, voided, ruling, won FROM matches JOIN seats USING (match) WHERE seat = 0"
    for source in (logs, tmp_path / "tables", tmp_path / "kept"):
        rows = [[*orjson.loads(line).values()] for line in run("sql", "--json", query, source).stdout.splitlines()]
        assert {row[0]: row[1:] for row in rows} == {
            corrected: [[0], False, "Miscounted", True],
            voided: [[], True, "Collusion", None],
            plain: [[1], False, None, False],
        }
