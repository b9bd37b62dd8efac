"""Signed logs made in this process, by the real referee."""

from dataclasses import replace
from functools import cache
from random import Random

from eonlog.events.canonical import digest
from eonlog.events.exports.writing import Ancestor, Export
from eonlog.events.records import Record, signed_text
from eonlog.events.signing.signatures import SigningKey
from eonlog.games.kit import Clock
from eonlog.games.registry import installed_games
from eonlog.projections.matches.exported import history_of
from eonlog.referee import commands, duties, looks, outages, proposals
from eonlog.referee.local import LocalMatch
from eonlog.referee.match import ProposalKind
from eonlog.referee.new_match import NewMatch

GAMES = installed_games()
GAME_IDS = ("epoch", "age-of-eon", "eons", "eschaton")
KEY = SigningKey(b"the operator's key, for tests...")
CLOCK = Clock(seconds=30, bank=60)


def signed(sealed, key=KEY):
    seq = sealed.event["seq"]
    return Record(seq, sealed.body, sealed.hash, key.id, key.sign(signed_text(sealed.event["match"], seq, sealed.hash)))


class Play(LocalMatch):
    """A match whose players answer at random, a second apart."""

    def __init__(self, new_match, seed=0, parents=(), key=KEY):
        super().__init__(new_match, seed)
        self.random, self.parents, self.key = Random(seed), list(parents), key

    @classmethod
    def new(cls, game_id, seats=("open", "open"), seed=0, *, clock=CLOCK, pack=None, key=KEY, **terms):
        game = GAMES[game_id]
        pack = pack or game.standard_pack
        return cls(NewMatch(game, pack, digest(pack.document), seats, clock=clock, **terms), seed, key=key)

    @classmethod
    def fork(cls, export, at, seats=("open", "open"), seed=1, *, key=KEY, **terms):
        new_match = replace(NewMatch.fork_of(history_of(export, GAMES).at(at), seats, CLOCK, None), **terms)
        return cls(new_match, seed, [*export.parents, Ancestor(export.match, export.records[:at])], key)

    def fill_seats(self):
        for number, seat in enumerate(list(self.match.seats)):
            if seat.vacant:
                self.run(commands.join, f"p_{number}", f"entropy {number} \u00e9\u4e16\U0001f3b2")
        return self

    def asked_players(self):
        return [seat for seat in self.match.waiting_for() if not self.match.seats[seat].bot]

    def answer(self, seat):
        return self.act(seat, self.match.prompt(seat).sample(self.random))

    def play(self, events=100_000, until=lambda: False):
        last = self.match.seq + events
        while not self.match.finished and self.match.seq < last and not until():
            self.now += 1000
            assert self.answer(asked[0]) if (asked := self.asked_players()) else self.step()
        return self

    def idle(self, seat, until):
        """The seat lets its time run out, again and again, while the others answer."""
        while not until():
            assert not self.match.finished
            if others := [other for other in self.asked_players() if other != seat]:
                self.answer(others[0])
            elif not self.step():
                self.now = duties.clock_due(self.match)
        return self

    def agree(self, seat, kind):
        """The seat proposes, and all who are asked accept."""
        self.run(proposals.propose, seat, kind)
        while proposal := self.match.proposal:
            self.run(proposals.reply, proposal.waiting_for[0], proposal.id, True)
        return self

    def has(self, event_type):
        return any(sealed.event["type"] == event_type for sealed in self.events)

    def export(self):
        records = [signed(sealed, self.key) for sealed in self.events]
        keys = {self.key.id: self.key.public_key}
        return Export(self.match.id, keys, self.match.terms.pack.document, records, self.parents)


def eventful(game_id, seed=0, seats=("open", "open"), play_as=Play, **terms):
    """In play, after a seat that changed hands, an outage, a pause, timeouts, a stand-in and a return."""
    play = play_as.new(game_id, seats, seed, **terms)
    play.run(commands.join, "p_early", None, 1)
    play.run(commands.leave, 1)
    play.fill_seats().play(6).play(until=play.asked_players)
    play.now = duties.clock_due(play.match) + 60_000
    play.run(duties.keep_time)
    play.now += 75_000
    play.run(outages.credit, [(play.now - 70_000, play.now)])
    play.run(outages.set_clock_back, 3_600_000)
    play.run(commands.pause, "Maintenance")
    play.now += 3_600_000
    play.run(commands.resume, "")
    play.idle(0, until=lambda: play.match.seats[0].bot).play(4)
    play.run(commands.take_seat_back, 0)
    return play


@cache
def short_log(game_id, seed=0):
    """A short finished log with nearly every type of event. It is shared: do not change it."""
    play = eventful(game_id, seed).play(4)
    play.run(commands.resign, 1)
    return play.export()


@cache
def agreed_logs():
    """Finished logs with all that players settle among themselves. They are shared: do not change them."""
    play = Play.new("epoch", ("player:p_0", "player:p_1", "open"), clock=None, takebacks=True)
    play.run(commands.fill, "random")
    play.fill_seats().play(12).agree(0, ProposalKind.TAKE_BACK).agree(1, ProposalKind.PAUSE)
    play.run(looks.mark, "o_0")
    play.run(proposals.resume, 0)
    play.play(until=lambda: 1 in play.asked_players()).run(proposals.propose, 0, ProposalKind.CALL_OFF)
    play.now = proposals.consents_due(play.match)[1]
    play.run(duties.keep_time)
    declined = Play.new("epoch", ("open", "player:p_1"))
    declined.run(commands.decline, 1)
    return play.export(), declined.export()
