"""What a viewer may know. A list with one entry a seat is in seat order."""

from typing import Annotated, Literal, TypedDict

from msgspec import Meta

from eonlog.games.age_of_eon.layout import LAND_IDS, SEATS
from eonlog.games.age_of_eon.power import final_power, land_winner, threshold_power
from eonlog.games.age_of_eon.state import BattleResult, Phase, Player, Side, State, Step
from eonlog.games.kit import LayeredView, Viewer

ForceStatus = Literal["gathering", "ready", "used", "barred"]


class CardView(TypedDict):
    space: Annotated[str, Meta(description="Land, seat and space, as in land-1-0-2. Actions name the card by this.")]
    card: Annotated[str | None, Meta(description="Null for a rival's card that has never been face up.")]
    face_up: bool
    protected: bool
    power: Annotated[int, Meta(description="What it would score if the battle ended now, boosts included.")]


class SideView(TypedDict):
    cards: list[CardView]
    seals: Annotated[int, Meta(description="Spaces blocked by the other seat's Seals.")]
    free: Annotated[int, Meta(description="Empty spaces.")]
    power: Annotated[int, Meta(description="The total of its cards' power.")]


class LandView(TypedDict):
    id: str
    empire: Annotated[str, Meta(description="Whose Land card lies here.")]
    command: Annotated[str, Meta(description="The symbol that a face-up play needs: physical or magical.")]
    homeland_of: Annotated[int | None, Meta(description="The seat whose Homeland this is.")]
    leader: Annotated[int | None, Meta(description="The seat that would win it if the battle ended now.")]
    sides: list[SideView]


class SeatView(TypedDict):
    empire: str | None
    has_ordered: Annotated[bool, Meta(description="Whether it has put its characters in order.")]
    character: Annotated[str | None, Meta(description="The one who is fighting.")]
    waiting: Annotated[list[str] | None, Meta(description="Characters to come, next first. Null for other viewers.")]
    waiting_count: int
    defeated: list[str]
    hand: Annotated[list[str] | None, Meta(description="Weakest first. Null for other viewers.")]
    hand_count: int
    deck: Annotated[list[str] | None, Meta(description="Top first. Null unless the viewer sees everything.")]
    deck_count: int
    discards: list[str]
    seals_left: int
    face_up_power: Annotated[int, Meta(description="Printed power lying face up, which the threshold is held to.")]
    threshold: int | None
    force: Annotated[
        ForceStatus | None,
        Meta(description="gathering below the threshold, ready at it, used, or barred from the last turn on."),
    ]
    face_down_power: Annotated[int, Meta(description="What each of its face-down cards will score.")]


class BattleView(TypedDict):
    power: Annotated[list[list[int]], Meta(description="Final totals, by Land and then by seat.")]
    land_winners: list[int | None]
    winner: Annotated[int | None, Meta(description="Null for a tie.")]


class FoughtBattleView(BattleView):
    characters: Annotated[list[str], Meta(description="Who fought it.")]


class AgeOfEonView(TypedDict):
    battle: Annotated[int, Meta(description="The battle's number; 0 before the first.")]
    active: Annotated[int | None, Meta(description="The seat whose turn or choice it is.")]
    step: Annotated[str | None, Meta(description="In a battle: play, force, flip, discard or extra_play.")]
    last_turn: bool
    stone: Annotated[int | None, Meta(description="The seat that holds the Eternal Stone.")]
    stone_cards: Annotated[list[str], Meta(description="The cards shown for the Stone, until the first battle.")]
    starter: Annotated[int | None, Meta(description="The seat that goes first in this battle.")]
    ties: Annotated[int, Meta(description="Tied battles since a character fell. The second defeats both.")]
    lands: list[LandView]
    seats: list[SeatView]
    battle_winners: Annotated[list[int | None], Meta(description="Of each finished battle; null for a tie.")]
    last_battle: BattleView | None
    battles: Annotated[list[FoughtBattleView], Meta(description="Every finished battle, oldest first.")]
    last_lands: Annotated[
        list[LandView],
        Meta(description="The Lands as the last battle left them, until each seat has had a turn in the next."),
    ]


def _public(state: State) -> AgeOfEonView:
    return {
        "battle": state.battle,
        "active": state.active,
        "step": _step(state),
        "last_turn": state.last_turn,
        "stone": state.stone,
        "stone_cards": [] if state.battle else list(state.stone_cards),
        "starter": state.starter,
        "ties": state.ties,
        "lands": _lands(state),
        "seats": [_seat(state, seat) for seat in SEATS],
        "battle_winners": [result.winner for result in state.results],
        "last_battle": _battle(state.results[-1]) if state.results else None,
        "battles": [
            {**_battle(result), "characters": list(characters)}
            for result, characters in zip(state.results, state.fighters, strict=True)
        ],
        "last_lands": _last_lands(state),
    }


def _reveal(public: AgeOfEonView, state: State, viewer: Viewer) -> AgeOfEonView:
    lands, seats = public["lands"][:], public["seats"][:]
    for seat, player in enumerate(state.players):
        if viewer.sees(seat):
            deck = list(player.deck) if viewer.sees_all else None
            seats[seat] = {**seats[seat], "waiting": list(player.waiting), "hand": list(player.hand), "deck": deck}
            for index, side in enumerate(player.sides):
                for placed in side.cards:
                    if placed.secret:
                        lands[index] = _with_cards_named(lands[index], seat, side)
                        break
    return {**public, "lands": lands, "seats": seats}


view = LayeredView(_public, _reveal)


def _with_cards_named(land: LandView, seat: int, side: Side) -> LandView:
    sides = land["sides"][:]
    shown = zip(sides[seat]["cards"], side.cards, strict=True)
    sides[seat] = {**sides[seat], "cards": [{**card, "card": placed.card} for card, placed in shown]}
    return {**land, "sides": sides}


def _step(state: State) -> str | None:
    if state.phase is not Phase.BATTLE:
        return None
    if state.step is Step.TURN:
        return "force" if state.has_played else "play"
    return str(state.step)


def _lands(state: State) -> list[LandView]:
    pack = state.setup.pack
    lands: list[LandView] = []
    for index, land in enumerate(state.lands):
        sides: list[SideView] = []
        for seat, player in enumerate(state.players):
            side, total = player.sides[index], 0
            cards: list[CardView] = []
            for placed in side.cards:
                power = final_power(pack, player, placed, land.homeland_of == seat)
                total += power
                cards.append(
                    {
                        "space": placed.space,
                        "card": None if placed.secret else placed.card,
                        "face_up": placed.face_up,
                        "protected": placed.protected,
                        "power": power,
                    }
                )
            sides.append({"cards": cards, "seals": side.seals, "free": side.free, "power": total})
        lands.append(
            {
                "id": LAND_IDS[index],
                "empire": land.empire,
                "command": str(land.command),
                "homeland_of": land.homeland_of,
                "leader": land_winner((sides[0]["power"], sides[1]["power"]), land.homeland_of),
                "sides": sides,
            }
        )
    return lands


def _seat(state: State, seat: int) -> SeatView:
    player, pack = state.players[seat], state.setup.pack
    power = threshold_power(pack, player)
    threshold = pack.character[player.character].threshold if player.character else None
    return {
        "empire": player.empire,
        "has_ordered": player.has_ordered,
        "character": player.character,
        "waiting": None,
        "waiting_count": len(player.waiting),
        "defeated": list(player.defeated),
        "hand": None,
        "hand_count": len(player.hand),
        "deck": None,
        "deck_count": len(player.deck),
        "discards": list(player.discards),
        "seals_left": player.seals_left,
        "face_up_power": power,
        "threshold": threshold,
        "force": None if threshold is None else _force_status(state, player.force_used, power >= threshold),
        "face_down_power": player.face_down_power,
    }


def _force_status(state: State, used: bool, at_threshold: bool) -> ForceStatus:
    if used:
        return "used"
    if state.last_turn:
        return "barred"
    return "ready" if at_threshold else "gathering"


def _battle(result: BattleResult) -> BattleView:
    return {"power": list(map(list, result.power)), "land_winners": list(result.land_winners), "winner": result.winner}


def _last_lands(state: State) -> list[LandView]:
    """Scoring clears the table in the same event, so no other view shows a battle's end together with its result."""
    field = state.last_field
    if field is None or state.phase is not Phase.BATTLE or state.turn > field.turn + len(SEATS):
        return []
    players = [Player(sides=field.sides[seat], face_down_power=field.face_down_power[seat]) for seat in SEATS]
    return _lands(State(state.setup, players, lands=field.lands))
