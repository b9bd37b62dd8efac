"""Battles laid out for tests. Seat 0 is "I", and it is my turn."""

from eonlog.games.age_of_eon import GAME
from eonlog.games.age_of_eon.cards import Symbol
from eonlog.games.age_of_eon.layout import LAND_IDS
from eonlog.games.age_of_eon.state import Land, Placed
from eonlog.games.kit import PUBLIC, Sandbox, Viewer, slug

PACK = GAME.standard_pack.contents
SYMBOLS = {"p": Symbol.PHYSICAL, "m": Symbol.MAGICAL}


class Battle(Sandbox):
    def card(self, power, seat=0):
        return f"{self.state.players[seat].empire}-{power}"

    def play(self, power, land, seat=0):
        return self.act(seat, f"play:{LAND_IDS[land - 1]}", card=self.card(power, seat))

    def hide(self, power, land, seat=0, seal=False):
        action = "cast-seal" if seal else "play-face-down"
        return self.act(seat, action, card=self.card(power, seat), land=LAND_IDS[land - 1])

    def offered(self, verb, seat=0):
        """The seat's actions with this verb, each with its fields' options."""
        actions = [each for each in self.prompt(seat).actions if each.id.partition(":")[0] == verb]
        return {each.id: {field.name: list(field.options) for field in each.fields} for each in actions}

    def power(self):
        return [tuple(side["power"] for side in land["sides"]) for land in self.view(PUBLIC)["lands"]]

    def seat(self, seat=0):
        return self.view(Viewer(seat))["seats"][seat]

    def protect(self, space):
        self.state.put(Placed(space, self.state.lift(space).card, protected=True, boost=3))

    def finish(self, winner):
        """End the battle under way, with one Land to the winner, or none to anybody, and resolve it."""
        state = self.state
        state.lands = tuple(Land(land.empire, land.command, None) for land in state.lands)
        for player in state.players:
            player.hand = ()
        if winner is not None:
            state.put(Placed(f"land-1-{winner}-1", self.card(5, winner)))
        state.has_played = True
        self.act(state.active, "end-turn")
        return self.resolve()


def opened(seed=0, characters=("helio", "itzame"), go="first"):
    """A match played up to the first turn, with these characters in front."""
    match = Battle(GAME, 2, seed)
    for _ in characters:
        seat = match.state.active
        match.act(seat, f"empire:{slug(PACK.character[characters[seat]].empire)}")
    match.resolve()
    for seat, first in enumerate(characters):
        rest = [each for each in match.state.players[seat].waiting if each != first]
        match.act(seat, "order", characters=[first, *rest])
    match.resolve()
    match.act(match.state.stone, f"go:{go}")
    match.resolve()
    return match


def battle(me="helio", rival=None, *, mine=(), theirs=(), hand=(4, 5), their_hand=(4, 5), commands="pmp", homes=()):
    """`mine` and `theirs` list powers by Land; a negative one was played face down. `homes` lists Homelands' seats.

    The cards not named are in the decks, weakest on top.
    """
    match = opened(characters=(me, rival or ("itzame" if me in PACK.characters_of("infernia") else "helio")))
    state = match.state
    homes = [*homes, None, None, None]
    state.lands = tuple(Land(land.empire, SYMBOLS[commands[n]], homes[n]) for n, land in enumerate(state.lands))
    state.active = state.starter = 0
    state.last_turn = len(hand) == 1 and not their_hand
    for seat, (lands, held) in enumerate([(mine, hand), (theirs, their_hand)]):
        for land, powers in enumerate(lands):
            for power in powers:
                state.put(Placed(state.free_space(land, seat), match.card(abs(power), seat), power > 0, power < 0))
        player = state.players[seat]
        player.hand = tuple(match.card(power, seat) for power in sorted(held))
        used = {*player.hand, *(placed.card for placed in player.placed())}
        player.deck = tuple(card for card in PACK.deck_of(player.empire) if card not in used)
    return match
