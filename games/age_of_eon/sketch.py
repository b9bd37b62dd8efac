"""The rest of a battle in round figures, played by rules of thumb. It is several times quicker than the rules."""

from collections.abc import Iterator
from itertools import permutations
from random import Random
from typing import NamedTuple, TypeAlias

from eonlog.games.age_of_eon.cards import AttackEffect, Character, Force
from eonlog.games.age_of_eon.forces import character_of
from eonlog.games.age_of_eon.layout import LANDS, SEATS
from eonlog.games.age_of_eon.state import State, Step

_SPACE_WORTH = 3.5
"""The power that an empty space is expected to bring, while its seat has cards."""
_DOUBT = 6.0
_WHIM = 0.3
_FLIPS_HELD = 0.5
"""How much later than other cards one that flips is played, as a share of the hand."""
_DRAW_WORTH = 2.0

Swing: TypeAlias = tuple[tuple[int, float], ...]
"""What a Force would gain on some Lands."""


class Card(NamedTuple):
    power: int
    worths: tuple[int, ...]
    """On each Land, and 0 where it does not fit."""
    flips: bool
    strikes: int
    """The power that it flips, or 0."""


class Sketch:
    """A side is numbered `3 * seat + land`. Of its cards only the worth is kept, and none that is protected."""

    def __init__(self, state: State) -> None:
        attacks, bearing = state.setup.pack.attack, state.setup.pack.bearing
        self.power: list[float] = []
        self.free: list[int] = []
        self.up: list[tuple[int, ...]] = []
        self.down: list[tuple[int, ...]] = []
        self.hands: list[list[Card]] = [[], []]
        self.shown = [0, 0]
        for seat, player in enumerate(state.players):
            for land, side in zip(state.lands, player.sides, strict=True):
                home = land.homeland_of == seat
                power, up, down = 0.5 * home, [], []
                for placed in side.cards:
                    attack = attacks[placed.card]
                    worth = attack.homeland_power if home else attack.power
                    if placed.face_up:
                        power += worth + placed.boost
                        self.shown[seat] += attack.power
                        up += [] if placed.protected else [worth]
                    else:
                        power += player.face_down_power
                        down.append(worth)
                self.power.append(power)
                self.free.append(side.free)
                self.up.append(tuple(up))
                self.down.append(tuple(down))
            terms = [(bearing[land.command], land.homeland_of == seat) for land in state.lands]
            for card in player.hand:
                attack = attacks[card]
                worths = [(attack.homeland_power if home else attack.power) * (card in fit) for fit, home in terms]
                strikes = attack.amount if attack.effect is AttackEffect.FLIP_POWER else 0
                self.hands[seat].append(Card(attack.power, tuple(worths), attack.effect is AttackEffect.FLIP, strikes))
        self.seals = [player.seals_left for player in state.players]
        self.face_down = [player.face_down_power for player in state.players]
        self.moves = _moves(state)

    def margins(self, random: Random) -> list[float]:
        """Seat 0's lead on each Land, after one way in which the battle could go."""
        power, free, up, down = self.power[:], self.free[:], self.up[:], self.down[:]
        shown, seals, face_down, chance = self.shown[:], self.seals[:], self.face_down, random.random
        hands = [
            sorted(hand, key=lambda card: chance() - _FLIPS_HELD * (card.flips or card.strikes > 0))
            for hand in self.hands
        ]
        for seat, character in self.moves:
            hand, mine, theirs = hands[seat], 3 * seat, 3 - 3 * seat
            to_come = _SPACE_WORTH if hands[1 - seat] else 0.0
            if character:
                if shown[seat] >= character.threshold:
                    leads = [power[mine + n] - power[theirs + n] - to_come * (free[theirs + n] > 0) / 2 for n in LANDS]
                    swings = _swings(character, seat, up, down, free, face_down)
                    for land, gain in max(swings, key=lambda swing: _middle(leads, swing), default=()):
                        power[mine + land] += gain
                continue

            printed, worths, flips, strikes = hand.pop()
            mine_to_come = _SPACE_WORTH if hand else 0.0
            best = -1.0
            for land in LANDS:
                own, across = mine + land, theirs + land
                if not free[own]:
                    continue
                flipped, gain = 0, worths[land]
                if gain and up[across]:
                    flipped = max(up[across]) if flips else strikes if strikes in up[across] else 0
                swing: float = gain + flipped
                sealed = False
                if seals[seat] and free[across] and face_down[seat] + to_come > swing:
                    swing, sealed, gain, flipped = face_down[seat] + to_come, True, 0, 0
                lead = power[own] - power[across] + mine_to_come * (free[own] - 1) - to_come * free[across]
                if to_come:
                    after = lead + swing
                    rating = (after / (_DOUBT + abs(after)) - lead / (_DOUBT + abs(lead))) * (1 + _WHIM * chance())
                else:
                    rating = (lead <= 0 < lead + swing) + swing / (100 + abs(lead))
                if rating > best:
                    best, choice = rating, (land, gain, flipped, sealed)

            if best < 0:
                continue
            land, gain, flipped, sealed = choice
            own, across = mine + land, theirs + land
            free[own] -= 1
            if gain:
                power[own] += gain
                shown[seat] += printed
                up[own] += (gain,)
            else:
                power[own] += face_down[seat]
                down[own] += (printed,)
            if sealed:
                seals[seat] -= 1
                free[across] -= 1
            elif flipped:
                place = up[across].index(flipped)
                up[across] = up[across][:place] + up[across][place + 1 :]
                down[across] += (flipped,)
                power[across] -= flipped - face_down[1 - seat]
                shown[1 - seat] -= flipped
        return [power[land] - power[3 + land] for land in LANDS]


def _moves(state: State) -> list[tuple[int, Character | None]]:
    """Who moves, in order: with a card, or with a character's Force, which is held until its last chance."""
    active = state.active
    if active is None:
        return []
    left = [len(player.hand) for player in state.players]
    order = [active] * ((state.step is Step.EXTRA_PLAY) + (not state.has_played))
    left[active] -= len(order)
    for turn in range(max(left)):
        order += [seat for seat in (1 - active, active) if turn < left[seat]]
    moves: list[tuple[int, Character | None]] = [(seat, None) for seat in order]
    for seat in SEATS:
        if state.last_turn or state.players[seat].force_used:
            continue
        last_card = max((place for place, move in enumerate(moves[:-1]) if move == (seat, None)), default=-1)
        if last_card >= 0 or seat == active:
            moves.insert(last_card + 1, (seat, character_of(state, seat)))
    return moves


def _middle(leads: list[float], swing: Swing) -> float:
    """The middle Land decides a battle. The others break a tie."""
    after = leads[:]
    for land, gain in swing:
        after[land] += gain
    return sorted(after)[1] + sum(after) / 20


def _swings(
    character: Character,
    seat: int,
    up: list[tuple[int, ...]],
    down: list[tuple[int, ...]],
    free: list[int],
    face_down: list[int],
) -> Iterator[Swing]:
    """The uses of a Force that are worth a thought, after not using it."""
    own, across = slice(3 * seat, 3 * seat + 3), slice(3 - 3 * seat, 6 - 3 * seat)
    mine, theirs, hidden, room, force = up[own], up[across], down[own], free[own], character.force
    held = [land for land in LANDS if mine[land]]
    yield ()
    match force:
        case Force.FLIP_ANY | Force.FLIP_RIVAL:
            for land in LANDS:
                if theirs[land]:
                    yield ((land, max(theirs[land]) - face_down[1 - seat]),)
                if hidden[land] and force is Force.FLIP_ANY:
                    yield ((land, max(hidden[land])),)
        case Force.BOOST_FACE_DOWN:
            boosts = tuple((land, character.boost * len(hidden[land])) for land in LANDS)
            for land in held:
                yield (*boosts, (land, character.boost - min(mine[land])))
        case Force.PROTECT:
            for land, other in permutations(LANDS, 2):
                first = min(character.cards, len(mine[land]))
                second = min(character.cards - first, len(mine[other]))
                yield (land, character.boost * first), (other, character.boost * second)
        case Force.SWITCH_SIDES | Force.DESTROY_PAIR:
            times = 2 if force is Force.SWITCH_SIDES else 1
            for land in held:
                if theirs[land]:
                    yield ((land, times * (max(theirs[land]) - min(mine[land]))),)
        case Force.MOVE:
            for land, other in permutations(LANDS, 2):
                for worth in mine[land] if room[other] else ():
                    yield (land, -worth), (other, worth)
        case Force.SWITCH_LANDS:
            for land, other in permutations(held, 2):
                if (moved := max(mine[land]) - min(mine[other])) > 0:
                    yield (land, -moved), (other, moved)
        case Force.REDRAW | Force.REPLACE:
            for land in held:
                yield ((land, _DRAW_WORTH),)
