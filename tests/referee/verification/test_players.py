"""The check `players`: the table of signed moves in docs/reference/proof.md, and no false alarm."""

from base64 import b64decode, b64encode
from dataclasses import replace
from hashlib import sha512
from random import Random

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from eonlog.events.exports.reading import read_export
from eonlog.events.signing.signatures import SigningKey, is_strong_key
from eonlog.referee import commands
from eonlog.referee.refusals import InvalidRequest
from eonlog.referee.signed_moves import BY_SERVICE, move_text
from eonlog.referee.verification import verify
from eonlog.referee.verification.players import authors_of
from tests.support.forged_moves import FORGERIES, NEUTRAL_POINT, forged
from tests.support.forgery import change, events_of, failures, first, places, resigned
from tests.support.logs import GAME_IDS, GAMES, KEY, Play, short_log, signed
from tests.support.signing import SignedPlay, key_of, signed_log

each_game = pytest.mark.parametrize("game", GAME_IDS)
PLAYER_KEYS = {player: key_of(player).public_key for player in ("p_0", "p_1")}
FIELD, ORDER = 2**255 - 19, 2**252 + 27742317777372353535851937790883648493


def assert_passes(export, **options):
    verdict = verify(read_export(export.to_bytes()), GAMES, **options)
    assert verdict.ok, verdict.explain()
    assert {"name": "players", "ok": True} in verdict.checks


@each_game
@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_is_caught_at_its_event(name, game):
    forgery = forged(name, game)
    verdict = verify(forgery.export, GAMES, keys=[KEY.public_key], player_keys=forgery.player_keys)
    assert failures(verdict.checks) == {"players": forgery.seq}
    if forgery.player_keys:
        assert verify(forgery.export, GAMES).ok, "which is why --player-key exists"


@each_game
def test_timeouts_a_stand_in_a_pause_and_a_seat_that_changed_hands(game):
    log = signed_log(game)
    assert_passes(log, player_keys=PLAYER_KEYS)
    events, authors = events_of(log), authors_of(log.records)
    assert not authors.unsigned
    assert authors.signed["p_early"] == 2
    assert authors.signed.total() == sum("signed" in event["data"] for event in events)
    assert [each["seq"] for each in authors.timeouts] == [e["seq"] for e in events if e["type"] == "timed_out"]
    assert [each["seat"] for each in authors.stand_ins] == [0]


@each_game
def test_a_mix_of_signed_and_unsigned_moves_across_a_rotation(game):
    play = SignedPlay.new(game)
    play.signed_only = False
    play.fill_seats()
    for _ in range(3):
        play.send({}, *play.next_move())
        play.run(*play.next_move())
    resignation, _ = play.send(BY_SERVICE, commands.resign, 1)
    new_key, log = SigningKey(b"n" * 32), play.export()
    log = replace(log, records=log.records[:5] + [signed(sealed, new_key) for sealed in play.events[5:]])
    assert_passes(log, keys=[KEY.public_key, new_key.public_key])
    authors = authors_of(log.records)
    assert (authors.signed["p_0"], authors.unsigned["p_0"]) == (4, 3)
    assert authors.service_acts == [{"seq": resignation.event["seq"], "seat": 1, "type": "player_resigned"}]


@pytest.mark.parametrize("game", ["epoch", "eons"])
def test_seats_that_sign_at_once_name_the_same_event(game):
    play = SignedPlay.new(game).fill_seats()
    play.play(until=lambda: len(play.asked_players()) == 2)
    seen = play.match.seq
    moves = [
        (commands.act, seat, play.match.seats[seat].question.id, play.match.prompt(seat).default) for seat in (0, 1)
    ]
    for authorship, move in [(play.authorship_for(*move), move) for move in moves]:
        assert play.send(authorship, *move)[0].event["data"]["signed"]["seq"] == seen
    assert_passes(play.export(), allow_unfinished=True)


def test_a_bot_may_fill_a_seat_that_its_signer_left():
    play = SignedPlay.new("epoch")
    play.run(commands.join, "p_0")
    play.run(commands.leave, 0)
    play.forge({}, commands.fill, "random")
    play.forge({}, commands.act, 0, play.match.seats[0].question.id, play.match.prompt(0).default, "bot")
    assert_passes(play.export(), allow_unfinished=True, player_keys={"p_0": PLAYER_KEYS["p_0"]})


def test_a_named_players_move_cannot_be_put_down_to_a_bot():
    forgery = forged("a_move_invented_in_an_ordinary_seat", "epoch")
    events = events_of(forgery.export)
    events[forgery.seq - 1]["data"]["by"] = "bot"
    verdict = verify(resigned(forgery.export, events), GAMES, player_keys=forgery.player_keys)
    assert failures(verdict.checks) == {"players": forgery.seq}


def test_a_fork_is_signed_afresh_and_its_ancestors_are_checked_too():
    assert_passes(SignedPlay.fork(signed_log("epoch"), 12, event_limit=10).fill_seats().play().export())
    forgery = forged("a_move_invented", "epoch")
    fork = Play.fork(forgery.export, forgery.seq, event_limit=10).fill_seats().play().export()
    assert failures(verify(fork, GAMES).checks) == {"parents": 1}


def test_the_check_is_left_out_where_nobody_signed():
    assert "players" not in [check["name"] for check in verify(short_log("epoch"), GAMES).checks]


@pytest.mark.parametrize("referee", [1, 2])
def test_a_given_key_must_have_joined(referee):
    play = Play.new("epoch", referee=referee).fill_seats()
    play.run(commands.cancel, "")
    for player, seq in (("p_1", 3), ("p_absent", play.match.seq)):
        verdict = verify(play.export(), GAMES, player_keys={player: key_of(player).public_key})
        assert failures(verdict.checks) == {"players": seq}


def test_a_match_of_referee_1_holds_no_signature():
    play = SignedPlay.new("epoch", referee=1)
    with pytest.raises(InvalidRequest, match="began before"):
        play.run(commands.join, "p_0")
    play.forge(play.authorship_for(commands.join, "p_0"), commands.join, "p_0")
    assert failures(verify(play.export(), GAMES, allow_unfinished=True).checks) == {"rules": 2}


@pytest.mark.parametrize(("event_type", "check"), [("timed_out", "actions"), ("match_paused", "rules")])
def test_only_a_players_command_can_be_signed(event_type, check):
    log = signed_log("epoch")
    events = events_of(log)
    event = first(events, event_type)
    event["data"]["signed"] = events[1]["data"]["signed"]
    verdict = verify(resigned(log, events[: event["seq"]]), GAMES, allow_unfinished=True)
    assert failures(verdict.checks) == {check: event["seq"]}


def doubled(y):
    """The y coordinate of twice a point, from the curve's equation in RFC 8032."""
    d = -121665 * pow(121666, -1, FIELD)
    xx = (y * y - 1) * pow(d * y * y + 1, -1, FIELD)
    return (y * y + xx) * pow(1 - d * xx * y * y, -1, FIELD) % FIELD


def test_every_spelling_of_a_point_of_small_order_is_refused():
    order_8 = int.from_bytes(
        bytes.fromhex("26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05"), "little"
    )
    for y in (0, 1, FIELD - 1, order_8, FIELD - order_8, FIELD, FIELD + 1):
        assert doubled(doubled(doubled(y))) == 1
        assert not any(is_strong_key(b64encode((y + sign).to_bytes(32, "little")).decode()) for sign in (0, 2**255))
    assert all(is_strong_key(key_of(str(number)).public_key) for number in range(20))


def test_a_signature_that_verifiers_would_disagree_on_is_refused():
    play = SignedPlay.new("epoch")
    authorship, key = play.authorship_for(commands.join, "p_0"), key_of("p_0")
    join = {"type": "player_joined", "match": play.match.id, "data": authorship}
    text = move_text(join, "p_0", *play.match.head)
    scalar = int.from_bytes(sha512(key.secret).digest()[:32], "little") & (2**254 - 8) | 2**254
    challenge = int.from_bytes(sha512(NEUTRAL_POINT + b64decode(key.public_key) + text).digest(), "little")
    authorship["signed"]["sig"] = b64encode(
        NEUTRAL_POINT + (challenge * scalar % ORDER).to_bytes(32, "little")
    ).decode()
    lenient = Ed25519PublicKey.from_public_bytes(b64decode(key.public_key))
    lenient.verify(b64decode(authorship["signed"]["sig"]), text)  # OpenSSL accepts it, and would raise if not.
    with pytest.raises(InvalidRequest, match="signature"):
        play.send(authorship, commands.join, "p_0")


def test_no_nonsense_in_a_signed_event_makes_the_verifier_raise():
    log, random = signed_log("age-of-eon"), Random(0)
    for seq in (2, 3, first(events_of(log), "action_taken")["seq"]):
        for path in places(log.records[seq - 1].event):
            if path[0] in ("type", "seat", "data") and len(path) < 4:
                for nonsense in random.sample([None, [], {}, -1, 2**53 - 1, "\x1b", True], 2):
                    events = events_of(replace(log, records=log.records[:seq]))
                    change(events[-1], path, lambda _, nonsense=nonsense: nonsense)
                    verdict = verify(resigned(log, events), GAMES, allow_unfinished=True)
                    assert verdict.ok == (repr(events[-1]) == repr(log.records[seq - 1].event)), path
