"""Tables that are dealt again, and each way to pick a strict deal for one who has the service's key and an accomplice.

A dishonest service is the real one with a rule patched out. It writes logs, and the real verifier reads them.
"""

import json
from dataclasses import replace

import fakeredis
import pytest

from eonlog.client import BadReceipt, BadSetting, InvalidRequest, MatchNotRunning, new_signing_key
from eonlog.client.signing import Signer
from eonlog.client.strict import Revealed
from eonlog.client.tournaments import table_of
from eonlog.events.exports.reading import read_export
from eonlog.loop import on_loop
from eonlog.referee import commands, rewinds
from eonlog.referee.strict import StrictSeat
from eonlog.referee.tournaments.deals import strict_seats
from eonlog.referee.tournaments.state import Table, Tournament
from tests.client.wiring import wired
from tests.support.command_line import run
from tests.support.cups import Cup
from tests.support.forgery import events_of, first, resigned
from tests.support.strict_cups import StrictCup
from tests.support.world import World

DIRECTOR = "eonlog.service.club.tournaments.director"


@pytest.fixture
def club(tmp_path, monkeypatch):
    monkeypatch.setattr("eonlog.cli.commands.verify.usable_cores", lambda: 1)
    return World(fakeredis.FakeRedis(), tmp_path)


def verify_fails(expected, cup, folder, *options):
    """Exactly these checks: those of the matches, and last the tournament's."""
    key = cup.world.service.keyring.signing_key.public_key
    lines = run(
        "verify", folder, "--json", "--key", key, "--allow-unfinished", *options, status=int(bool(expected))
    ).stdout.splitlines()
    assert cup.id in lines[-1]
    assert [check["name"] for line in lines for check in json.loads(line)["checks"] if not check["ok"]] == expected


def after_a_no_show(cup):
    """The last seat stays empty. Gives the table as it was, and as it is."""
    (table,) = cup.tables()
    cup.sit(table, table["players"][:-1])
    cup.world.clock.advance(60)
    return table, next(iter(cup.tables()), None)


def sit_as_asked(cup, table, player, entropy=None, signer=None, signed_only=True):
    """With none of the client's checks."""
    client = cup.players[player]
    match, signer = client.match(table["match"]), signer or client.signer
    asked = match["strict"][table["players"].index(player)]["link"] if "strict" in match else 1
    entropy = entropy or client.signer.link(cup.id, player, asked)
    fields = {"entropy": entropy, "public_key": signer.public_key, "signed_only": signed_only}
    signed = signer.sign(match, player, "join", fields)
    client.request("POST", f"/v1/matches/{match['id']}/join", json=fields | {"signed": signed})


def call_off(cup, table):
    cup.world.staff("operator").ok("POST", f"/v1/matches/{table['match']}/cancel", {"reason": "Enough."})


@pytest.mark.parametrize("kind", [StrictCup, lambda *args, **terms: Cup(*args, game="eschaton", **terms)])
def test_those_who_came_play_in_a_new_match(club, tmp_path, kind):
    cup = kind(club, 4, table_size=4, rounds=2, check_in_seconds=60)
    four, three = after_a_no_show(cup)
    assert three["players"] == four["players"][:3]
    assert three["replaced"] == [{"match": four["match"], "players": four["players"], "absent": four["players"][3:]}]
    assert [table_of(cup.shown(), player) for player in four["players"]] == [three["match"]] * 3 + [None]
    _, two = after_a_no_show(cup)
    cup.let_win(two, two["players"][1])
    points = {each["player"]["id"]: (each["points"], each["withdrawn"]) for each in cup.shown()["standings"]}
    assert [points[player] for player in four["players"]] == [(0, False), (1, False), (0, True), (0, True)]
    assert cup.finish()["round"] == 2
    folder = cup.save(tmp_path / "logs")
    verify_fails([], cup, folder)
    (folder / f"{four['match']}.jsonl").unlink()
    verify_fails(["results"], cup, folder)


def test_each_who_came_is_told_of_the_new_match(club):
    cup = Cup(club, 3, game="eschaton", table_size=3, check_in_seconds=60)
    before, again = after_a_no_show(cup)
    club.run_tasks("notices")
    for player, user in cup.players.items():
        told = [each["match"] for each in user.ok("GET", "/v1/me/notices")["items"] if each["type"] == "round_started"]
        assert sorted(told) == sorted(table["match"] for table in (before, again) if player in table["players"])


def test_a_table_that_had_to_be_dealt_again_cannot_be_decided(club, tmp_path, monkeypatch):
    cup = Cup(club, 3, game="eschaton", table_size=3, rounds=1, check_in_seconds=60)
    with monkeypatch.context() as service:
        service.setattr(Tournament, "must_deal_again", lambda *_: False)
        after_a_no_show(cup)
        folder = cup.save(tmp_path / "logs")
    verify_fails(["results"], cup, folder)


WRONG_JOINS = {
    "entropy of their own choice": lambda link: {"entropy": "picked"},
    "a link of an earlier deal": lambda link: {"entropy": link(1)},
    "a link skipped": lambda link: {"entropy": link(3)},
    "the link in other letters": lambda link: {"entropy": link(2).upper()},
    "another key": lambda link: {"signer": Signer(new_signing_key())},
    "a seat that takes unsigned moves": lambda link: {"signed_only": False},
}


@pytest.mark.parametrize("name", WRONG_JOINS)
def test_the_last_to_join_has_no_choice(club, tmp_path, monkeypatch, name):
    cup = StrictCup(club, 3, table_size=3, rounds=1, check_in_seconds=60)
    _, table = after_a_no_show(cup)
    honest, accomplice = table["players"]
    cup.sit(table, [honest])
    wrong = WRONG_JOINS[name](lambda number: cup.players[accomplice].signer.link(cup.id, accomplice, number))
    with pytest.raises(InvalidRequest, match="This table is strict"):
        sit_as_asked(cup, table, accomplice, **wrong)
    with monkeypatch.context() as service:
        service.setattr(StrictSeat, "admit", lambda *_: None)
        sit_as_asked(cup, table, accomplice, **wrong)
        call_off(cup, table)
        folder = cup.save(tmp_path / "logs")
    verify_fails(["actions", "results"], cup, folder)


WRONG_TERMS = {
    "links that are known": lambda seats: [replace(seat, link=1) for seat in seats],
    "links skipped": lambda seats: [replace(seat, link=3) for seat in seats],
    "no links": lambda seats: [],
}


@pytest.mark.parametrize("first_deal", ["replaced", "cancelled"])
@pytest.mark.parametrize("name", WRONG_TERMS)
def test_a_second_deal_must_ask_for_the_second_links(club, tmp_path, monkeypatch, name, first_deal):
    cup = StrictCup(club, 3, table_size=3, rounds=2, check_in_seconds=60)
    (table,) = cup.tables()
    cup.sit(table, table["players"][:2])
    monkeypatch.setattr(f"{DIRECTOR}.strict_seats", lambda *args: WRONG_TERMS[name](strict_seats(*args)))
    club.clock.advance(60) if first_deal == "replaced" else call_off(cup, table)
    (table,) = cup.tables()
    for player in table["players"]:
        sit_as_asked(cup, table, player)
    call_off(cup, table)
    verify_fails(["results"], cup, cup.save(tmp_path / "logs"))


@pytest.mark.parametrize("choose", [lambda came: came[::-1], lambda came: came[1:]], ids=["seats", "absentees"])
def test_the_service_has_no_choice_of_who_sits_where_at_the_new_table(club, tmp_path, monkeypatch, choose):
    cup, again = StrictCup(club, 4, table_size=4, rounds=1, check_in_seconds=60), Table.again
    with monkeypatch.context() as service:
        service.setattr(Table, "again", lambda *args: replace(new := again(*args), players=choose(new.players)))
        _, table = after_a_no_show(cup)
        cup.let_win(table, table["players"][0])
        folder = cup.save(tmp_path / "logs")
    verify_fails(["results"], cup, folder)


def test_a_seat_cannot_be_left_nor_a_table_rewound(club):
    cup = StrictCup(club, 2)
    (table,) = cup.tables()
    cup.sit(table, table["players"][:1])
    client = cup.players[table["players"][0]]
    match = client.match(table["match"])
    with pytest.raises(MatchNotRunning, match="cannot be left"):
        client.leave(match)
    cup.sit(table)
    refused = club.staff("operator").post(f"/v1/matches/{match['id']}/rewind", {"to": 4, "reason": "Again."})
    assert (refused.status_code, "cannot be rewound" in refused.json["detail"]) == (403, True)


@pytest.mark.parametrize("command", ["leave", "rewind"])
def test_a_log_in_which_either_was_allowed_fails(club, tmp_path, command):
    cup = StrictCup(club, 2, rounds=1)
    (table,) = cup.tables()
    cup.sit(table, table["players"][: 1 if command == "leave" else 2])
    client = cup.players[player := table["players"][0]]
    signed = client.signer.sign(client.match(table["match"]), player, "leave", {})

    def allow(draft, _):
        terms = draft.match.terms.data
        strict = terms.pop("strict")
        draft.authorship = {"signed": signed} if command == "leave" else {}
        commands.leave(draft, 0) if command == "leave" else rewinds.rewind(draft, "Again.", 4)
        terms["strict"] = strict

    on_loop(club.service.writer.run(table["match"], allow))
    call_off(cup, table)
    verify_fails(["actions", "results"], cup, cup.save(tmp_path / "logs"))


def test_a_match_that_is_made_again_gets_no_link_and_contradicts_a_receipt(club, tmp_path):
    """As after a restore to a moment before its table was made."""
    cup = StrictCup(club, 2, rounds=1)
    redis = club.service.redis
    backup = {key: redis.dump(key) for key in redis.scan_iter()}
    (table,) = cup.tables()
    honest = cup.players[table["players"][0]]
    honest.revealed.folder, honest.receipts.file = tmp_path, tmp_path / "receipts.jsonl"
    honest.join(table["match"])

    restored = fakeredis.FakeRedis(server=fakeredis.FakeServer())
    for key, value in backup.items():
        restored.restore(key, 0, value)
    cup.world = World(restored, tmp_path)
    cup.players = {
        player: wired(cup.world, None, token=client.token, signing_key=client.signer._key)[0]
        for player, client in cup.players.items()
    }
    assert cup.tables() == [table]
    cup.players[table["players"][0]].revealed = Revealed(tmp_path)
    with pytest.raises(BadReceipt, match="has seen"):
        cup.sit(table)
    cup.players[table["players"][0]].revealed = Revealed()
    cup.let_win(table, table["players"][1])
    verify_fails(["receipts", "results"], cup, cup.save(tmp_path / "logs"), "--receipt", honest.receipts.file)


def test_an_entry_is_held_to_its_signature_and_to_a_key_that_is_given(club, tmp_path):
    cup = StrictCup(club, 3, rounds=1)
    (idle,) = cup.finish()["rounds"][0]["byes"]
    folder = cup.save(tmp_path / "logs")
    file, given = folder / f"{cup.id}.jsonl", ["--player-key", f"{idle}={cup.players[idle].public_key}"]
    export, swapped = read_export(file.read_bytes()), Signer(new_signing_key()).entry(cup.id, idle)
    verify_fails([], cup, folder, *given)
    for edit, options, failed in (
        ({"chain": "0" * 64}, [], ["players"]),
        (swapped, [], []),
        (swapped, given, ["players"]),
    ):
        events = events_of(export)[:4]  # The entries. A change to one gives another lot, and so other pairings.
        first(events, "player_entered", lambda event: event["data"]["player"] == idle)["data"].update(edit)
        file.write_bytes(resigned(export, events, club.service.keyring.signing_key).to_bytes())
        verify_fails(failed, cup, folder, *options)


def test_an_entry_that_would_not_verify_is_refused(club):
    client, _ = wired(club, signing_key=new_signing_key())
    cup, plain = (client.create_tournament("The Cup", "eschaton", strict=strict)["id"] for strict in (True, False))
    entry = client.signer.entry(cup, player := client.me()["id"])
    client.join_tournament(cup)
    for tournament, sent, cause in (
        (cup, None, "must be signed"),
        (cup, entry | {"chain": "é"}, "64 lower-case"),
        (cup, entry | {"public_key": "é"}, "32 bytes"),
        (cup, client.signer.entry(plain, player), "signature"),
        (cup, Signer(new_signing_key()).entry(cup, player), "another key"),
        (plain, entry, "not strict"),
    ):
        with pytest.raises(InvalidRequest, match=cause):
            client.request("POST", f"/v1/tournaments/{tournament}/join", json={"entry": sent})
    with pytest.raises(BadSetting, match="signing_key"):
        wired(club, "Bo")[0].join_tournament(cup)
