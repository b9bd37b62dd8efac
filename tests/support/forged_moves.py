"""What an operator, who has the service's key, might do to players who sign. No forgery needs rules to be caught.

`forged(name, game)` gives one of `FORGERIES`. Each fails the check `players`, and no other, at its `seq`.
"""

from base64 import b64encode
from dataclasses import dataclass, field
from functools import cache

from eonlog.events.exports.writing import Export
from eonlog.referee import commands, proposals
from eonlog.referee.match import ProposalKind
from eonlog.referee.signed_moves import BY_SERVICE
from tests.support.forgery import events_of, first, resigned
from tests.support.signing import SignedPlay, key_of, signed_log

FORGERIES = {}
NEUTRAL_POINT = bytes([1]) + bytes(31)


@dataclass
class Forged:
    export: Export
    """A finished log."""
    seq: int
    player_keys: dict = field(default_factory=dict)
    """If there are any, it is caught only by one who knows these keys."""


def forgery(make):
    FORGERIES[make.__name__] = make
    return make


@cache
def forged(name, game):
    return FORGERIES[name](game)


def _playing(game, seed=0):
    return SignedPlay.new(game, seed=seed).fill_seats().play(2)


def _ended(play, written, **player_keys):
    play.forge({}, commands.cancel, "")
    return Forged(play.export(), written[0].event["seq"], player_keys)


def _edited(game, event_type, edit, where=lambda event: "signed" in event["data"]):
    log = signed_log(game)
    events = events_of(log)
    edit(event := first(events, event_type, where))
    return Forged(resigned(log, events), event["seq"])


@forgery
def a_move_invented(game):
    play = _playing(game)
    return _ended(play, play.forge({}, *play.next_move()))


@forgery
def a_move_invented_and_put_down_to_a_bot(game):
    def edit(event):
        del event["data"]["signed"]
        event["data"]["by"] = "bot"

    return _edited(game, "action_taken", edit)


@forgery
def a_move_invented_and_put_down_to_the_service(game):
    play = _playing(game)
    return _ended(play, play.forge(BY_SERVICE, *play.next_move()))


@forgery
def a_move_changed_to_another_legal_one(game):
    play = _playing(game)
    while True:
        meant, played = play.next_move(), play.next_move()
        prompt = play.match.prompt(0)
        if prompt.fit(meant[-1]) != prompt.fit(played[-1]):
            return _ended(play, play.forge(play.authorship_for(*meant), *played))
        play.run(*meant)


@forgery
def a_move_stripped_of_its_signature(game):
    return _edited(game, "action_taken", lambda event: event["data"].pop("signed"))


@forgery
def a_signature_from_another_prompt(game):
    play = _playing(game)
    earlier = play.run(*play.next_move())[0].event["data"]
    return _ended(play, play.forge({"signed": earlier["signed"]}, *play.next_move()))


@forgery
def a_signature_from_another_match(game):
    play, other = _playing(game), _playing(game, seed=1)
    return _ended(play, play.forge(other.authorship_for(*other.next_move()), *play.next_move()))


@forgery
def a_signature_from_a_forks_parent(game):
    parent = _playing(game)
    *_, answer = move = parent.next_move()
    at, authorship = parent.match.seq, parent.authorship_for(*move)
    fork = SignedPlay.fork(parent.export(), at).fill_seats()
    return _ended(fork, fork.forge(authorship, commands.act, 0, fork.match.seats[0].question.id, answer))


@forgery
def a_resignation_invented(game):
    play = _playing(game)
    written = play.forge({}, commands.resign, 0)
    return Forged(play.export(), written[0].event["seq"])


@forgery
def a_resignation_replayed_from_another_match(game):
    play = _playing(game)
    written = play.forge(_playing(game, seed=1).authorship_for(commands.resign, 0), commands.resign, 0)
    return Forged(play.export(), written[0].event["seq"])


@forgery
def a_resignation_kept_back_and_replayed_after_the_player_moved_on(game):
    play = _playing(game)
    kept = play.authorship_for(commands.resign, 0)
    play.run(*play.next_move())
    written = play.forge(kept, commands.resign, 0)
    return Forged(play.export(), written[0].event["seq"])


@forgery
def a_proposal_invented(game):
    play = _playing(game)
    return _ended(play, play.forge({}, proposals.propose, 0, ProposalKind.PAUSE))


@forgery
def a_refusal_turned_into_consent(game):
    play = _playing(game)
    play.run(proposals.propose, 0, ProposalKind.PAUSE)
    refusal = play.authorship_for(proposals.reply, 1, play.match.proposal.id, False)
    return _ended(play, play.forge(refusal, proposals.reply, 1, play.match.proposal.id, True))


@forgery
def a_leave_replayed_after_the_player_came_back(game):
    play = SignedPlay.new(game)
    play.run(commands.join, "p_0")
    left = play.run(commands.leave, 0)[0].event["data"]
    play.run(commands.join, "p_0")
    return _ended(play, play.forge({"signed": left["signed"]}, commands.leave, 0))


@forgery
def a_join_replayed_after_the_player_left(game):
    play = SignedPlay.new(game)
    joining = play.authorship_for(commands.join, "p_0", "known")
    play.send(joining, commands.join, "p_0", "known")
    play.run(commands.leave, 0)
    return _ended(play, play.forge(joining, commands.join, "p_0", "known"))


@forgery
def a_players_key_swapped(game):
    return _edited(game, "player_joined", lambda join: join["data"].update(public_key=key_of("operator").public_key))


@forgery
def a_players_key_swapped_and_every_move_signed_with_the_new_one(game):
    play = SignedPlay.new(game)
    play.keys = lambda player: key_of("operator" if player == "p_0" else player)
    join = play.fill_seats().events[1:2]
    return _ended(play.play(4), join, p_0=key_of("p_0").public_key)


@forgery
def a_key_of_small_order_under_which_anyone_can_sign(game):
    def edit(join):
        join["data"]["public_key"] = b64encode(NEUTRAL_POINT).decode()
        base_point, one = bytes.fromhex("58" + "66" * 31), (1).to_bytes(32, "little")
        join["data"]["signed"]["sig"] = b64encode(base_point + one).decode()

    return _edited(game, "player_joined", edit)


@forgery
def signed_only_turned_off(game):
    return _edited(game, "player_joined", lambda join: join["data"].update(signed_only=False))


@forgery
def a_players_entropy_swapped(game):
    play = SignedPlay.new(game)
    play.run(commands.join, "p_0")
    sent = play.authorship_for(commands.join, "p_1", "the player's choice")
    return _ended(play, play.forge(sent, commands.join, "p_1", "the operator's choice"))


@forgery
def a_forced_leave(game):
    play = SignedPlay.new(game)
    play.run(commands.join, "p_0")
    return _ended(play, play.forge({}, commands.leave, 0))


@forgery
def a_leave_by_the_service_and_a_keyless_join(game):
    play = SignedPlay.new(game)
    play.run(commands.join, "p_0")
    leave = play.forge(BY_SERVICE, commands.leave, 0)
    play.forge({}, commands.join, "p_0")
    play.fill_seats().forge({}, *play.next_move())
    return _ended(play, leave, p_0=key_of("p_0").public_key)


def _in_ordinary_seats(game):
    play = SignedPlay.new(game)
    play.signed_only = False
    return play.fill_seats().play(2)


@forgery
def a_move_invented_in_an_ordinary_seat(game):
    play = _in_ordinary_seats(game)
    return _ended(play, play.forge({}, *play.next_move()), p_0=key_of("p_0").public_key)


@forgery
def a_resignation_invented_in_an_ordinary_seat(game):
    play = _in_ordinary_seats(game)
    written = play.forge({}, commands.resign, 0)
    return Forged(play.export(), written[0].event["seq"], {"p_0": key_of("p_0").public_key})


@forgery
def a_resignation_in_the_services_name(game):
    play = _playing(game)
    written = play.forge(BY_SERVICE, commands.resign, 0)
    return Forged(play.export(), written[0].event["seq"], {"p_0": key_of("p_0").public_key})


@forgery
def history_rewritten_before_a_signed_move(game):
    """Nobody signs a pause, and its reason is free text, so only the next signature pins it."""
    log = signed_log(game)
    events = events_of(log)
    pause = first(events, "match_paused")
    pause["data"]["reason"] = pause["effects"][0]["public"]["reason"] = "At the players' request"
    next_signed = next(event for event in events[pause["seq"] :] if "signed" in event["data"])
    return Forged(resigned(log, events), next_signed["seq"])
