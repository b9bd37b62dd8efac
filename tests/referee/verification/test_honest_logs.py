"""No false alarm."""

from dataclasses import replace

import pytest

from eonlog.events.exports.reading import read_export
from eonlog.games.kit import Clock, Pack
from eonlog.games.registry import Games
from eonlog.referee import commands, duties, rewinds
from eonlog.referee.event_types import MATCH_EVENTS
from eonlog.referee.verification import verify
from tests.support.forgery import events_of, failures
from tests.support.logs import GAME_IDS, GAMES, KEY, Play, agreed_logs, eventful, short_log

ALWAYS = ["chain", "signatures", "pack", "seed", "actions", "rules", "clocks", "ending"]

each_game = pytest.mark.parametrize("game", GAME_IDS)


def passed(export, **options):
    verdict = verify(read_export(export.to_bytes()), GAMES, keys=[KEY.public_key], **options)
    assert verdict.ok, verdict.explain()
    assert verdict.final.head == export.records[-1].head
    return [check["name"] for check in verdict.checks]


@each_game
@pytest.mark.parametrize("clock", [Clock(30, 60), Clock(45, 0, "turn")], ids=["bank", "per-turn"])
def test_a_whole_match_with_an_outage_a_pause_timeouts_and_a_stand_in(game, clock):
    play = eventful(game, clock=clock).play()
    happened = {"player_left", "deadline_extended", "match_resumed", "timed_out", "player_returned"}
    happened |= {"outage_credited", "clock_set_back"}
    assert all(map(play.has, happened))
    assert play.match.outcome["reason"] in ("rules", "turn_limit")
    assert passed(play.export()) == ALWAYS


@pytest.mark.parametrize("game", ["epoch", "eons", "eschaton"])
def test_a_match_that_goes_on_after_a_resignation_in_a_pause(game):
    play = Play.new(game, ("open", "open", "open", "bot:standard"), event_limit=60).fill_seats().play(8)
    play.run(commands.pause, "")
    play.run(commands.resign, 1)
    play.run(commands.resume, "")
    assert play.play().match.outcome["reason"] == "turn_limit"
    assert passed(play.export()) == ALWAYS


@each_game
def test_every_way_to_stop_early(game):
    left_alone = Play.new(game, ("open", "bot:random")).fill_seats()
    left_alone.idle(0, until=lambda: left_alone.match.finished)
    forgotten, never_filled, called_off = Play.new(game, clock=None).fill_seats(), Play.new(game), Play.new(game)
    for play in (forgotten, never_filled):
        play.now = duties.clock_due(play.match)
        play.step()
    called_off.run(commands.cancel, "By mistake")
    exports = [play.export() for play in (left_alone, forgotten, never_filled, called_off)] + [short_log(game)]
    reasons = [export.records[-1].event["data"]["outcome"]["reason"] for export in exports]
    assert reasons == ["abandoned"] * 3 + ["cancelled", "resignation"]
    assert [passed(export) for export in exports] == [ALWAYS] * 5


def test_the_verifier_knows_every_type_of_event():
    play = eventful("epoch").play(12)
    play.run(rewinds.rewind, "A bug", play.match.seq - 5)
    play.run(commands.cancel, "")
    logs = [play.export(), short_log("epoch"), *agreed_logs()]
    assert {event["type"] for log in logs for event in events_of(log)} == set(MATCH_EVENTS)
    assert all(map(passed, logs))


@each_game
def test_forks_of_forks(game):
    export = short_log(game)
    # The first goes on from a resignation, whose command also wrote the end.
    for generation, at in enumerate([len(export.records) - 1, 9, 1], 1):
        export = Play.fork(export, at, ("bot:random", "open"), generation, event_limit=16).fill_seats().play().export()
        assert len(export.parents) == generation
        assert passed(export) == [*ALWAYS[:3], "parents", *ALWAYS[3:]]


def test_an_unfinished_log_gets_every_other_check_wherever_it_stops():
    log = short_log("age-of-eon")
    for length in range(1, len(log.records)):
        assert passed(replace(log, records=log.records[:length]), allow_unfinished=True) == ALWAYS[:-1]


@each_game
def test_a_private_pack_travels_in_its_export(game):
    document = GAMES[game].standard_pack.document | {"name": "mine", "private": True}
    play = Play.new(game, pack=Pack(GAMES[game].pack, document), visibility="private", event_limit=12)
    assert passed(play.fill_seats().play().export()) == ALWAYS


def test_a_stand_in_of_a_level_that_is_not_installed_here():
    game = replace(GAMES["age-of-eon"], bots={}, stand_in=None)
    assert verify(short_log("age-of-eon"), Games([game])).ok


def test_a_game_that_is_not_installed_still_has_its_seals_checked():
    verdict = verify(short_log("epoch"), Games([GAMES["eons"]]))
    assert failures(verdict.checks) == {"rules": 1}
    assert "There is no game 'epoch'" in verdict.explain()
    assert [check["name"] for check in verdict.checks if check["ok"]] == [*ALWAYS[:4], "ending"]
