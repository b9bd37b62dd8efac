"""The browser's checker, under Node, against Python's.

The tables of forgeries are imported and run again, with a `verify` that asks both and insists that they agree.
"""

import gzip
import json
import re
import shutil
import subprocess
from base64 import b64encode
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from eonlog.events.exports.reading import UnreadableExport, read_export
from eonlog.events.signing.rotation import rotate_key
from eonlog.referee import commands
from eonlog.referee.event_types import MATCH_EVENTS
from eonlog.referee.match import REFEREE, ProposalKind
from eonlog.referee.verification import verify
from tests.frozen.freeze import FOLDER
from tests.referee.verification import test_players, test_tampering
from tests.referee.verification.test_tampering import events, game, log  # noqa: F401 (fixtures)
from tests.support.cups import Cup
from tests.support.forgery import change, events_of, failures, first, places, resigned
from tests.support.ledgers import entered
from tests.support.logs import GAME_IDS, GAMES, KEY, Play, agreed_logs, short_log
from tests.support.signing import SignedPlay, signed_log
from tests.support.witnesses import UNKNOWN_KIND, Panel, falsified
from tests.web.conftest import missing

pytestmark = pytest.mark.slow

RULE_FREE = {"chain", "signatures", "pack", "parents", "seed", "players", "ending", "receipts"}
FOUND_BY_THE_RULES = re.compile("cannot be played with|is not one for|fails the check `(actions|rules|clocks)`")


class Checker:
    def __init__(self, process):
        self._process = process

    def ask(self, **request):
        print(json.dumps(request), file=self._process.stdin, flush=True)
        found = json.loads(self._process.stdout.readline())
        assert "crashed" not in found, found["crashed"]
        return found

    def check(self, *files, trusted=(), **options):
        return self.ask(files=[b64encode(file).decode() for file in files], trusted="\n".join(trusted), options=options)

    def verify(self, export, games, *, keys=None, receipts=(), allow_unfinished=False, player_keys=None):
        verdict = verify(
            export, games, keys=keys, receipts=receipts, allow_unfinished=allow_unfinished, player_keys=player_keys
        )
        files = [export.to_bytes(), *([json.dumps(receipts).encode()] if receipts else [])]
        trusted = [
            *(export.keys.values() if keys is None else keys),
            *(f"{player}={key}" for player, key in (player_keys or {}).items()),
        ]
        found = self.check(*files, trusted=trusted, allowUnfinished=allow_unfinished)
        assert_agreement(verdict.checks, found["checks"], found["strays"])
        if verdict.ok:
            marks = [look.seq for look in verdict.final.looks]
            assert found["looks"] == (marks if verdict.final.terms.referee >= 3 else None)
        return verdict


def assert_agreement(python, browser, strays=0):
    def outline(checks, names):
        # Past a bad ancestor Python checks little, so only the failures can be compared.
        compared = [check for check in checks if not check["ok"] or "parents" not in failures(python)]
        return {check["name"]: (check["ok"], check.get("seq")) for check in compared if check["name"] in names}

    if seq := failures(browser).get("shuffles"):
        assert min(failures(python).values()) <= seq
    names = RULE_FREE - ({"receipts"} if strays else set())
    if any(FOUND_BY_THE_RULES.search(check.get("detail", "")) for check in python):
        names -= {"pack", "parents", "players"}
    assert outline(browser, names) == outline(python, names)


@pytest.fixture(scope="module")
def checker():
    if not shutil.which("node"):
        missing("there is no node on PATH.")
    line = ["node", Path(__file__).with_name("checker_host.js")]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        yield Checker(process)


@pytest.fixture(autouse=True)
def both_verifiers(checker, monkeypatch):
    for module in (test_tampering, test_players):
        monkeypatch.setattr(module, "verify", checker.verify)


globals().update({name: each for name, each in vars(test_tampering).items() if name.startswith("Test")})
globals().update({name: each for name, each in vars(test_players).items() if name.startswith("test_")})


class TestWithoutTheKey(test_tampering.TestWithoutTheKey):
    @pytest.mark.parametrize("game", ["age-of-eon"])
    def test_any_one_field_of_an_event_changed(self, log, events):  # noqa: F811
        """It makes many logs, and the check `chain` knows no game."""
        super().test_any_one_field_of_an_event_changed(log, events)


def test_it_knows_todays_versions_and_signed_commands(checker):
    known = checker.ask()
    assert known["known"] == {"referee": REFEREE, "rules": max(GAMES[each].rules for each in GAME_IDS)}
    signed = {name: kind.signed_as for name, kind in MATCH_EVENTS.items() if kind.signed_as}
    assert known["signedAs"] == {name: [each.command, list(each.fields)] for name, each in signed.items()}


@pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*/rules-*/*.jsonl.gz")), ids=lambda path: str(path.relative_to(FOLDER))
)
def test_every_frozen_log_passes_with_every_shuffle(checker, path):
    """That Python passes them is tests/frozen's to show."""
    is_unfinished = path.name.startswith("half-played")
    keys = (FOLDER / "public-key.txt").read_text().split()
    found = checker.check(path.read_bytes(), trusted=keys)
    assert failures(found["checks"]) == ({"ending": found["events"]} if is_unfinished else {})
    checks = {check["name"]: check.get("detail") for check in found["checks"]}
    assert {"chain", "signatures", "pack", "seed", "ending"} <= checks.keys()
    _, own_events = gzip.decompress(path.read_bytes()).split(b"\n", 1)
    shuffles = len(re.findall(rb'"type":"(?:[a-z]+_shuffled|arcana_kept)"', own_events))
    assert f" {shuffles} shuffle" in checks["shuffles"] if shuffles else "shuffles" not in checks


def shuffles_in(listed):
    return [(event, effect) for event in listed for effect in event["effects"] if effect["type"].endswith("_shuffled")]


@pytest.mark.parametrize("game_id", GAME_IDS)
def test_a_stacked_deck_and_a_changed_entropy_fail_at_the_shuffle(checker, game_id):
    play = Play.new(game_id).fill_seats()
    play.play(until=lambda: shuffles_in(each.event for each in play.events)).run(commands.cancel, "")
    honest = play.export()
    stacked, rerolled = events_of(honest), events_of(honest)
    event, effect = shuffles_in(stacked)[-1]
    (pile,) = effect["secret"].values()
    other = next(index for index, card in enumerate(pile) if card != pile[0])
    pile[0], pile[other] = pile[other], pile[0]
    rerolled[1]["data"]["entropy"] = rerolled[1]["effects"][0]["public"]["entropy"] = "the operator's choice"
    assert checker.check(honest.to_bytes(), trusted=[KEY.public_key])["ok"]
    for forged in (stacked, rerolled):
        found = checker.check(resigned(honest, forged).to_bytes(), trusted=[KEY.public_key])
        assert failures(found["checks"]) == {"shuffles": event["seq"]}
    assert failures(verify(resigned(honest, stacked), GAMES).checks) == {"rules": event["seq"]}


def test_signed_proposals_and_a_shuffle_that_was_taken_back(checker):
    play = SignedPlay.new("age-of-eon", clock=None, takebacks=True).fill_seats()

    def shuffles():
        return len(shuffles_in(each.event for each in play.events))

    play.play(until=shuffles).agree(0, ProposalKind.TAKE_BACK)
    undone = shuffles()
    play.play(until=lambda: shuffles() > undone).agree(1, ProposalKind.CALL_OFF)
    honest = play.export()
    for each in (honest, *agreed_logs()):
        assert checker.verify(each, GAMES).ok
    assert f" {shuffles()} shuffles" in str(checker.check(honest.to_bytes())["checks"])
    for event_type, edit in (("proposal_made", {"kind": "pause"}), ("proposal_answered", {"accept": False})):
        forged = events_of(honest)
        (event := first(forged, event_type))["data"] |= edit
        assert failures(checker.verify(resigned(honest, forged), GAMES).checks) == {"players": event["seq"]}


def test_no_signed_nonsense_makes_the_two_differ(checker):
    random, short = Random(0), replace(signed_log("epoch"), records=signed_log("epoch").records[:8])
    for _ in range(120):
        forged = events_of(short)
        event = random.choice(forged)
        paths = [path for path in places(event) if path[0] not in ("seq", "prev", "match") and len(path) < 5]
        nonsense = random.choice([None, [], {}, [[]], -1, 0, "", "constructor", "\x1b", True])
        change(event, random.choice(paths), lambda _, nonsense=nonsense: nonsense)
        checker.verify(resigned(short, forged), GAMES, keys=[KEY.public_key], allow_unfinished=True)


def savings(data):
    text, values = data.decode(), [json.loads(line) for line in data.splitlines()]
    return {
        "gzip": gzip.compress(data),
        "notepad": text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        "powershell": text.encode("utf-16"),
        "jq": "\n".join(json.dumps(each, indent=2) for each in values).encode(),
        "array": json.dumps(values, sort_keys=True).encode(),
        "whole numbers": data.replace(b'"v":1}', b'"v":0.10e1}'),
        "a fraction": data.replace(b'"v":1}', b'"v":1.00000000000000000001}'),
        "a huge number": data.replace(b'"v":1}', b'"v":9007199254740993}'),
        "a lone surrogate": data.replace(b"Maintenance", b"\\ud800"),
        "a member named __proto__": data.replace(b'"v":1}', b'"v":1,"__proto__":{}}'),
        "a duplicate key": data.replace(b'"v":1}', b'"v":2,"\\u0076":1}'),
        "cut": data[:-40],
        "cut gzip": gzip.compress(data)[:-40],
        "two exports": data + data,
        "stray text": data + b"done\n",
        "stray comma": data.replace(b"\n", b",\n", 1),
        "latin-1": data.replace(b"Maintenance", b"\xe9"),
        "deep": data + b"[" * 100_000,
        "no events": data.splitlines()[0],
        "no header": data.split(b"\n", 1)[1],
        "another format": data.replace(b"eonlog/1", b"eonlog/2"),
        "empty": b"",
    }


def test_both_read_a_file_alike_however_it_was_saved(checker):
    passed = []
    for name, data in savings(short_log("age-of-eon").to_bytes()).items():
        found = checker.check(data, trusted=[KEY.public_key])
        try:
            assert_agreement(verify(read_export(data), GAMES).checks, found["checks"])
        except UnreadableExport:
            assert found["refused"].startswith("file "), name
        passed += [name] * found.get("ok", False)
    assert passed == ["gzip", "notepad", "powershell", "jq", "array", "whole numbers"]


def test_with_no_trusted_key_a_forged_log_fails_and_none_passes(checker):
    data = short_log("age-of-eon").to_bytes()
    found = checker.check(data)
    assert found["ok"] is None
    assert [check["name"] for check in found["checks"] if not check["ok"]] == ["signatures"]
    assert checker.check(data.replace(b"Maintenance", b"Lunch"))["ok"] is False


def test_a_newer_referee_is_neither_passed_nor_failed(checker):
    newer = events_of(short_log("epoch"))
    newer[0]["data"]["referee"] += 1
    assert "cannot be checked" in checker.check(resigned(short_log("epoch"), newer).to_bytes())["refused"]


def test_a_tournaments_log_is_neither_passed_nor_failed(checker, real_world):
    cup = Cup(real_world, 2, game="age-of-eon")
    assert "eonlog verify" in checker.check(real_world.spectator.get(f"{cup.path}/export").data)["refused"]


def test_each_place_in_the_ledger_and_its_witnesses_across_a_rotation(checker, real_world, tmp_path):
    world, first_key = real_world, real_world.service.keyring.signing_key.public_key
    rotate_key(world.redis, world.service.keyring, world.service.operators_log)
    panel, match_ids = Panel(world, tmp_path / "panel"), entered(world, 7)
    panel.take_down("c")
    panel.ask()
    logs = [world.spectator.get(f"/v1/matches/{each}/export").data for each in match_ids]
    proofs = [world.spectator.get(f"/v1/ledger/proof/{each}").data for each in match_ids]
    a, b, c = panel.file.read_text().splitlines()

    def failed(saved_log, proof, *witnesses, **options):
        found = checker.check(saved_log, proof, trusted=[first_key, *witnesses], **options)
        assert "ledger" in [check["name"] for check in found["checks"]]
        return sorted(failures(found["checks"]))

    assert [failed(*each, a, b) for each in zip(logs, proofs, strict=True)] == [[]] * 7
    assert failed(logs[0], proofs[1], a) == ["ledger", "witnesses"]
    assert failed(logs[0], proofs[0], a, b, c) == failed(logs[0], proofs[0], a, a, c, quorum=2) == ["witnesses"]
    assert failed(logs[0], proofs[0].decode().replace("\n", "\r\n").encode("utf-16"), a, b, c, quorum=2) == []
    *start, by_log, by_a, by_b = proofs[0].splitlines(True)
    assert failed(logs[0], b"".join([*start, by_a, by_b])) == ["ledger"]
    assert failed(logs[0], b"".join([*start, by_log, by_a[:40] + by_b[40:]]), a) == ["witnesses"]
    assert failed(logs[0], proofs[0] + falsified(by_log.decode()).encode()) == ["ledger"]
    assert failed(logs[0], proofs[0] + falsified(by_b.decode()).encode(), a, b, quorum=1) == ["witnesses"]
    assert failed(logs[0], proofs[0], a, UNKNOWN_KIND) == []
    assert failed(logs[0], proofs[0], a, UNKNOWN_KIND, quorum=2) == ["witnesses"]
    assert "No witness's key" in checker.check(logs[0], proofs[0], trusted=[first_key, UNKNOWN_KIND])["refused"]
