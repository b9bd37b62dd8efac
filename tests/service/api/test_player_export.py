"""A player's own data: all of it, and nobody else's."""

import re
from contextlib import ExitStack
from dataclasses import fields

import orjson
import pytest

from eonlog.client import Client
from eonlog.referee.event_types import EVENT_TYPES, LogKind
from eonlog.service.accounts.records import Account
from eonlog.service.api import player_export
from eonlog.service.limits import HEAVY_BY_ACCOUNT
from tests.client.wiring import Line
from tests.docs.examples import ROOT
from tests.service.api.test_openapi import validator
from tests.support.ledgers import resigned_match
from tests.support.world import World

EXPORT = "/v1/me/export"

# Each kind of record, by the part of the export that has it, or by why none does.
FIELDS_OF_AN_ACCOUNT = {
    "account": "id role name created_at suspended suspension packs recovery_hash",
    "tokens": "token_hash other_token_hashes caller_hash",
    "identities": "identities",
    "webhook": "webhook",
    "muted": "muted",
    "Bookkeeping": "next_token_hash is_recovering last_act",
}
KEYS = {
    "account": "accounts ACCOUNTS:records",
    "tokens": "ACCOUNTS:tokens ACCOUNTS:token-uses",
    "identities": "ACCOUNTS:identities",
    "webhook": "webhooks webhook-endings TURN_SPACE:hold TURN_SPACE:last-attempt TURN_SPACE:sending",
    "seek": "seeks SEEKS:rows SEEKS:seen SEEKS:pairings",
    "ratings": "ratings",
    "notices": "notices NOTICE_SPACE:inbox",
    "reports": "ACCOUNTS:reports",
    "tournaments": "standings",
    "talk": "talk TALK:messages TALK:speakers TALK:spoken-in",
    "matches": "lobby ledger imports ACCOUNTS:titles",
    "It could name a reporter": "ACCOUNTS:reported-talk",
    "Hashes and copies of the account": "ACCOUNTS:revocations ACCOUNTS:unfiled ACCOUNTS:new-names",
    "Of erased accounts": "ACCOUNTS:erased-tokens ACCOUNTS:erasures ACCOUNTS:purge",
    "It only marks notices as read": "NOTICE_SPACE:read",
    "Short-lived": "limits advice ACCOUNTS:attempt ACCOUNTS:sign-up ACCOUNTS:id-token",
    "Of no player": "acts archiving installation metrics packs workers ACCOUNTS:invitations ACCOUNTS:version",
}
OPERATORS_ACTS = {
    "operators_acts": " ".join(player_export.ACTS_SHOWN),
    "It could name a reporter": "report_closed",
    "Of erased accounts": "player_erased",
    "Of a match or a tournament": """secrets_read talk_read command_repeated match_rewound match_paused match_resumed
        match_cancelled match_voided match_imported match_closed result_corrected title_removed tournament_cancelled
        tournament_closed table_ruled""",
    "Of no player": """token_created token_replaced token_revoked key_rotated ledger_origin_started invitation_created
        invitation_revoked log_resumed damage_closed revocations_reapplied""",
}


def keys_in_the_source():
    """Every space, and each key of those spaces that hold several kinds of record."""
    folders = ("eonlog", "events", "projections", "service", "workers")
    source = "".join(path.read_text() for folder in folders for path in (ROOT / folder).rglob("*.py"))
    keys = re.findall(r'\b(ACCOUNTS|TALK|SEEKS|NOTICE_SPACE|TURN_SPACE)\.key\("([^"]+)"', source)
    return {*re.findall(r'\bSpace\("([^"]+)"', source), *map(":".join, keys)}


@pytest.fixture
def club(real_redis, tmp_path):
    """Ada has something of every kind. So has Bo, whose words all say "Bo's", and who has reported her."""
    world = World(real_redis, tmp_path, settings={"webhook_allow": "127.0.0.1/32"})
    ada, bo, operator = world.player("Ada"), world.player("Bo"), world.staff("operator")
    for player, whose in ((ada, "Ada's"), (ada, "Ada's"), (bo, "Bo's")):
        world.clock.advance(1)
        seats = [f"player:{ada.id}", f"player:{bo.id}"]
        match_id = ada.ok("POST", "/v1/matches", {"game": "age-of-eon", "seats": seats, "title": "Ada's title"})["id"]
        path = f"/v1/matches/{match_id}"
        for each in (ada, bo):
            each.ok("POST", f"{path}/join")
        player.ok("POST", f"{path}/messages", {"text": f"{whose} talk"})
        player.ok("POST", f"{path}/resign")
        other = bo if player is ada else ada
        report = player.ok("POST", "/v1/reports", {"player": other.id, "match": match_id, "text": f"{whose} report"})
        operator.ok("POST", f"/v1/reports/{report['id']}/close", {"reason": "Bo's complaint"})
        cup = player.ok("POST", "/v1/tournaments", {"title": f"{whose} cup", "game": "epoch", "system": "swiss"})
        player.ok("POST", f"/v1/tournaments/{cup['id']}/join")
        hidden = {"game": "epoch", "seats": ["open"] * 2, "visibility": "private", "title": f"{whose} private"}
        hidden_id = player.ok("POST", "/v1/matches", hidden)["id"]
        player.ok("POST", f"/v1/matches/{hidden_id}/cancel", {"reason": f"{whose} reason"})
    operator.ok("POST", f"{path}/result", {"winners": [0], "reason": "A ruling"})
    for name in ("Ada L", "Ada"):
        operator.ok("PATCH", f"/v1/players/{ada.id}", {"name": name, "reason": "After Bo's complaint"})
    operator.ok("PATCH", f"/v1/players/{bo.id}", {"suspended": True, "reason": "Bo's suspension"})
    world.run_tasks()
    ada.ok("PUT", f"/v1/me/mutes/{bo.id}")
    linked = world.staff("sign-in").ok("POST", "/v1/sign-in", {"external_id": "Ada's id", "link_to": ada.token})
    ada.ok("PUT", "/v1/me/seek", {"game": "epoch", "seats": 3})
    # No task runs after this, so nothing is sent there.
    secrets = [ada.ok("PUT", "/v1/me/webhook", {"url": "http://127.0.0.1/hook"})["secret"], ada.token, linked["token"]]
    secrets += [ada.ok("POST", "/v1/me/tokens")["token"], ada.ok("POST", "/v1/me/recovery-code")["code"]]
    return world, ada, operator, [*secrets, *world.service.accounts.get(ada.id).token_hashes]


@pytest.mark.parametrize(
    ("kinds", "placed"),
    [
        (lambda: {each.name for each in fields(Account)}, FIELDS_OF_AN_ACCOUNT),
        (keys_in_the_source, KEYS),
        (lambda: set(EVENT_TYPES[LogKind.OPERATORS]), OPERATORS_ACTS),
    ],
    ids=["fields", "keys", "acts"],
)
def test_every_kind_of_record_is_exported_or_has_a_reason_not_to_be(world, kinds, placed):
    assert kinds() == set(" ".join(placed.values()).split()), "Add it to PlayerExport, and then to this file's tables."
    assert set(filter(str.islower, placed)) <= world.player().ok("GET", EXPORT).keys()


def test_it_has_all_of_the_player_and_nothing_of_another_or_secret(club):
    world, ada, operator, secrets = club
    response = ada.get(EXPORT)
    found, described = response.json, world.spectator.ok("GET", "/openapi.json")
    validator(described, {"$ref": "#/components/schemas/PlayerExport"}).validate(found)
    assert found.keys() == described["components"]["schemas"]["PlayerExport"]["properties"].keys()
    assert [name for name, part in found.items() if not part] == ["next"]
    sizes = {"matches": 5, "rated_matches": 2, "talk": 2, "reports": 2, "tournaments": 2, "operators_acts": 2}
    assert {name: len(found[name]) for name in sizes} == sizes
    assert found["rated_matches"] == ada.ok("GET", f"/v1/players/{ada.id}/history")["items"]
    assert sorted(each["current"] for each in found["tokens"]) == [False, False, True]
    assert found["tournaments"][0]["standing"]["player"]["id"] == ada.id
    for words in ("title", "talk", "report", "cup", "private", "reason", "id"):
        assert f"Ada's {words}" in response.text
    assert "A ruling" in response.text
    assert [each for each in ("Bo's", "report_closed", operator.id, *secrets) if each in response.text] == []


def test_short_pages_add_up_to_the_same(club, monkeypatch):
    world, ada, _, _ = club
    client = Client("http://localhost", ada.token, transport=Line(world))
    whole = client.export_me()
    for bound, most in (("MOST_ROWS", 1), ("MOST_OPENED", 1), ("MOST_ENTRIES_SEARCHED", 3)):
        monkeypatch.setattr(player_export, bound, most)
    cursor, cut = "", set()
    while cursor := (page := ada.ok("GET", EXPORT, query_string={"cursor": cursor} if cursor else {}))["next"]:
        cut.add(name := cursor.partition(":")[0])
        assert len(page[name]) <= 1
    assert cut == {"reports", "operators_acts", "tournaments", "talk", "rated_matches", "matches"}
    assert client.export_me() == whole


@pytest.mark.parametrize(
    "cursor", ["x", "notices:1", "matches:1", "reports:-1", "talk:", "operators_acts:1", "reports:1\n"]
)
def test_a_wrong_cursor_is_named(world, cursor):
    response = world.player().get(EXPORT, query_string={"cursor": cursor})
    assert (response.status_code, [*response.json["errors"]]) == (422, ["cursor"])


def test_a_suspended_player_gets_it_and_sees_that_an_operator_has(world):
    _, (ada, _) = resigned_match(world)
    operator, path = world.staff("operator"), f"/v1/players/{ada.id}"
    operator.ok("PATCH", path, {"suspended": True, "reason": "Spam"})
    theirs = operator.ok("GET", f"{path}/export")
    noted = world.service.operators_log.read()[-1].event
    assert (noted["type"], noted["data"]) == ("player_exported", {"account": operator.id, "player": ada.id})
    own = ada.ok("GET", EXPORT)
    assert theirs | {"tokens": []} == own | {"tokens": []}
    acts = [(each["type"], each["reason"]) for each in own["operators_acts"]]
    assert acts == [("player_exported", None), ("player_suspended", "Spam")]
    ada.request("DELETE", "/v1/me")
    assert (ada.get(EXPORT).status_code, operator.get(f"{path}/export").status_code) == (401, 404)


def test_an_operator_learns_no_secret_of_a_running_match(real_world):
    match_id, (ada, bo, _) = real_world.start("epoch", ["open"] * 3, visibility="private")
    bo.act(match_id, bo.match(match_id)["prompt"])
    match = ada.match(match_id)
    card = next(each for each in match["prompt"]["actions"] if each["id"] == "gift")["fields"][1]["options"][0]
    ada.act(match_id, match["prompt"], {"action": "gift", "args": {"to": "1", "give": [card]}})
    real_world.run_tasks("notices")
    theirs = real_world.staff("operator").ok("GET", f"/v1/players/{bo.id}/export")
    assert ([each["type"] for each in bo.ok("GET", EXPORT)["notices"]], theirs["notices"]) == (["offer"], [])
    assert [each["id"] for each in theirs["matches"]] == [match_id]
    assert not re.search(f'{card}|{match["invite"]}|"view"', orjson.dumps(theirs).decode())


def test_it_is_a_heavy_request_and_a_refused_one_is_not_noted(real_redis, tmp_path):
    world = World(real_redis, tmp_path, settings={"rate_limits": "1"})
    ada, operator = world.player(), world.staff("operator")
    before = world.service.operators_log.end()
    for user, path in ((ada, EXPORT), (operator, f"/v1/players/{ada.id}/export")):
        with ExitStack() as others:
            for _ in range(HEAVY_BY_ACCOUNT.local):
                others.enter_context(world.app.gate.heavy.holding("elsewhere", user.id))
            assert user.get(path).status_code == 429
    assert world.service.operators_log.end() == before


def test_it_keeps_no_seek_from_lapsing(world):
    ada = world.player()
    ada.ok("PUT", "/v1/me/seek", {"game": "epoch", "seats": 3})
    for is_there in (True, False):
        world.clock.advance(40)
        assert bool(ada.ok("GET", EXPORT)["seek"]) == is_there
