"""What a read costs as a club grows, counted in work done, and that what a process keeps is never stale."""

import gzip
from unittest.mock import Mock

from eonlog import pacing
from eonlog.service.accounts import records
from eonlog.service.club.moderation import reports
from eonlog.service.club.tournaments import queries
from eonlog.service.matches import queries as match_queries
from tests.support.cups import Cup


def counted(monkeypatch, owner, name):
    monkeypatch.setattr(owner, name, calls := Mock(wraps=getattr(owner, name)))
    return calls


def test_players_are_read_again_only_after_a_change_in_any_process(world, monkeypatch):
    operator, other = world.staff("operator"), world.another_process()
    ada, folds = other.player("Ada"), counted(monkeypatch, records, "_folded")

    def names():
        return [each["name"] for each in operator.ok("GET", "/v1/players?name=a")["items"]]

    assert (names(), names(), folds.call_count) == (["Ada"], ["Ada"], 3)  # Her name once, and the search's text twice.
    world.clock.advance(1)
    cara = other.player("Cara")
    ada.ok("PATCH", "/v1/me", {"name": "Adele"})
    assert names() == ["Cara", "Adele"]
    cara.request("DELETE", "/v1/me")
    other.run_tasks("erasures")
    assert names() == ["Adele"]


def test_reports_are_read_again_only_after_a_change_in_any_process(world, monkeypatch):
    operator, other = world.staff("operator"), world.another_process()
    ada, bo = other.player("Ada"), other.player("Bo")
    report = ada.ok("POST", "/v1/reports", {"player": bo.id, "text": "Rude"})
    parses = counted(monkeypatch, reports, "_parse")

    def statuses():
        return [each["status"] for each in operator.ok("GET", "/v1/reports")["items"]]

    assert (statuses(), statuses(), parses.call_count) == (["open"], ["open"], 1)
    operator.through(other).ok("POST", f"/v1/reports/{report['id']}/close", {"reason": "Warned"})
    assert statuses() == ["closed"]
    ada.request("DELETE", "/v1/me")
    other.run_tasks("erasures")
    assert statuses() == []


def test_a_tournament_is_rendered_again_only_after_a_change_in_any_process(tally_world, monkeypatch):
    cup, reader = Cup(tally_world, 6), tally_world.another_process().spectator
    table, renderings = cup.tables()[0], counted(monkeypatch, queries, "describe_players")
    assert (reader.ok("GET", cup.path), renderings.call_count) == (reader.ok("GET", cup.path), 1)

    winner = cup.players[table["players"][0]]
    cup.let_win(table, winner.id)
    assert cup.shown() == reader.ok("GET", cup.path)
    winner.ok("PATCH", "/v1/me", {"name": "Zed"})
    tally_world.clock.advance(1)
    assert reader.ok("GET", cup.path)["standings"][0]["player"]["name"] == "Zed"
    tally_world.service.titles.erase([cup.id])
    assert reader.ok("GET", cup.path)["title"] is None
    assert gzip.decompress(winner.get(cup.path, headers={"Accept-Encoding": "gzip"}).data) == reader.get(cup.path).data


def test_an_agenda_reads_its_matches_together(tally_world, monkeypatch):
    ada = tally_world.player()
    for _ in range(5):
        created = ada.ok("POST", "/v1/matches", {"game": "tally", "seats": ["open", "bot:standard"]})
        ada.ok("POST", f"/v1/matches/{created['id']}/join")
    trips = counted(monkeypatch, match_queries, "on_loop")
    assert (len(ada.ok("GET", "/v1/me/agenda")["items"]), trips.call_count) == (5, 1)


def test_a_search_by_end_passes_over_nothing_that_ended_before_its_matches_were_created(tally_world, monkeypatch):
    match_id, (ada, _) = tally_world.start("tally")
    ada.ok("POST", f"/v1/matches/{match_id}/resign")
    search = "/v1/matches?ended_until=2030-01-01T00:00:00Z&since="
    assert len(ada.ok("GET", f"{search}2027-01-01T00:00:00Z")["items"]) == 1
    reads = counted(monkeypatch, tally_world.service.match_index, "summaries")
    assert ada.ok("GET", f"{search}2027-01-02T00:00:00Z")["items"] == []
    assert not any(call.args[0] for call in reads.call_args_list)


def test_only_a_large_page_gives_way_to_actions_from_its_start(world, monkeypatch):
    bulky = []
    monkeypatch.setattr(
        world.service.queries.index_follower, "catch_up", lambda: bulky.append(pacing.current_work.get().is_bulky)
    )
    for query in ("", "?limit=200", "?limit=1000"):
        world.spectator.ok("GET", f"/v1/matches{query}")
    assert bulky == [False, False, True]


def test_a_leaderboard_is_searched_again_only_after_a_result_a_ruling_or_a_suspension(tally_world, monkeypatch):
    reader, operator = tally_world.another_process(), tally_world.staff("operator")
    searches = counted(monkeypatch, reader.service.ratings, "standings")

    def leaders():
        tally_world.clock.advance(1)
        tally_world.run_tasks("ledger", "checkpoint", "ratings")
        found = reader.spectator.ok("GET", "/v1/games/tally/leaderboard?provisional=true")["items"]
        return {each["player"]["id"] for each in found}

    def played():
        match_id, players = tally_world.start("tally")
        tally_world.play(match_id, players)
        return match_id, {each.id for each in players}

    first, early = played()
    assert (leaders(), leaders(), searches.call_count) == (early, early, 1)
    _, late = played()
    assert leaders() == early | late
    operator.ok("POST", f"/v1/matches/{first}/void", {"reason": "Collusion"})
    assert leaders() == late
    operator.ok("PATCH", f"/v1/players/{late.pop()}", {"suspended": True, "reason": "Rude"})
    assert leaders() == late
