"""A whole table that agrees with one seat's sight. Hidden cards are dealt anew from those that it has not seen."""

from random import Random

from eonlog.games.age_of_eon.cards import Cards, Symbol
from eonlog.games.age_of_eon.layout import SEATS
from eonlog.games.age_of_eon.state import (
    EMPTY_SIDES,
    RULES,
    Battlefield,
    BattleResult,
    Land,
    Phase,
    Placed,
    Player,
    Side,
    State,
    Step,
)
from eonlog.games.age_of_eon.view import AgeOfEonView, BattleView, CardView, LandView
from eonlog.games.kit import One, Setup, Sight
from eonlog.games.kit.game import NoOptions

_OPENING = {"empire": Phase.EMPIRES, "order": Phase.CHARACTERS, "go": Phase.STONE}


def sample_state(sight: Sight[AgeOfEonView, Cards], random: Random) -> State:
    view, prompt = sight.view, sight.prompt
    seen = {card["card"] for land in view["lands"] for side in land["sides"] for card in side["cards"]}
    for seat in view["seats"]:
        seen.update(seat["discards"], seat["hand"] or ())
    state = State(
        Setup(len(SEATS), sight.pack, NoOptions(), RULES),
        [_player(view, seat, sight.pack, seen, random) for seat in SEATS],
        phase=Phase.BATTLE if view["step"] else _OPENING[prompt.actions[0].id.partition(":")[0]],
        active=view["active"],
        lands=tuple(map(_land, view["lands"])),
        stone=view["stone"],
        stone_cards=tuple(view["stone_cards"]),
        starter=view["starter"],
        results=tuple(map(_result, view["battles"])),
        fighters=tuple(tuple(battle["characters"]) for battle in view["battles"]),
        last_field=_last_field(view["last_lands"], sight.pack, prompt.turn),
        ties=view["ties"],
        battle=view["battle"],
        turn=prompt.turn,
        last_turn=view["last_turn"],
        has_played=view["step"] == "force",
    )
    if view["step"] in (Step.FLIP, Step.DISCARD, Step.EXTRA_PLAY):
        _resume_choice(state, sight)
    return state


def _player(view: AgeOfEonView, seat: int, pack: Cards, seen: set[str | None], random: Random) -> Player:
    shown = view["seats"][seat]
    if shown["empire"] is None:
        return Player()
    unseen = [card for card in pack.deck_of(shown["empire"]) if card not in seen]
    random.shuffle(unseen)
    hand, waiting = shown["hand"], shown["waiting"]
    if hand is None:
        hand = sorted((unseen.pop() for _ in range(shown["hand_count"])), key=pack.power.__getitem__)
    if waiting is None:
        revealed = (shown["character"], *shown["defeated"])
        waiting = [each for each in pack.characters_of(shown["empire"]) if each not in revealed]
        random.shuffle(waiting)
    sides = []
    for land in view["lands"]:
        side, at_home = land["sides"][seat], land["homeland_of"] == seat
        cards = (_placed(each, each["card"] or unseen.pop(), pack, at_home) for each in side["cards"])
        sides.append(Side(tuple(cards), side["seals"]))
    return Player(
        empire=shown["empire"],
        has_ordered=shown["has_ordered"],
        character=shown["character"],
        waiting=tuple(waiting),
        defeated=tuple(shown["defeated"]),
        deck=tuple(unseen),
        hand=tuple(hand),
        discards=tuple(shown["discards"]),
        sides=tuple(sides) or EMPTY_SIDES,
        seals_left=shown["seals_left"],
        force_used=shown["force"] == "used",
        face_down_power=shown["face_down_power"],
    )


def _placed(shown: CardView, card: str, pack: Cards, at_home: bool) -> Placed:
    boost = 0
    if shown["protected"]:
        attack = pack.attack[card]
        boost = shown["power"] - (attack.homeland_power if at_home else attack.power)
    return Placed(shown["space"], card, shown["face_up"], shown["card"] is None, shown["protected"], boost)


def _land(shown: LandView) -> Land:
    return Land(shown["empire"], Symbol(shown["command"]), shown["homeland_of"])


def _last_field(lands: list[LandView], pack: Cards, turn: int) -> Battlefield | None:
    """The old table, if it is still shown. A view does not say in which turn it was left."""
    if not lands:
        return None

    def side(land: LandView, seat: int) -> Side:
        shown, at_home = land["sides"][seat], land["homeland_of"] == seat
        return Side(tuple(_placed(each, each["card"] or "", pack, at_home) for each in shown["cards"]), shown["seals"])

    def face_down_power(seat: int) -> int:
        return next(
            (each["power"] for land in lands for each in land["sides"][seat]["cards"] if not each["face_up"]), 0
        )

    sides = tuple(tuple(side(land, seat) for land in lands) for seat in SEATS)
    return Battlefield(turn, tuple(map(_land, lands)), sides, tuple(map(face_down_power, SEATS)))


def _result(battle: BattleView) -> BattleResult:
    return BattleResult(tuple(map(tuple, battle["power"])), tuple(battle["land_winners"]), battle["winner"])


def _resume_choice(state: State, sight: Sight[AgeOfEonView, Cards]) -> None:
    """A choice in the middle of a turn. The prompt holds its terms."""
    player, prompt, just_drawn = state.players[sight.seat], sight.prompt, 0
    state.step = Step(sight.view["step"] or "")
    if state.step is Step.FLIP:
        state.flip_spaces = tuple(answer.subject for answer in prompt.answers() if answer.verb == "flip")
        state.must_flip = prompt.action("decline-flip") is None
    elif state.step is Step.DISCARD:
        just_drawn = sight.pack.character[player.character or ""].cards
    else:
        field = prompt.actions[0].fields[0]
        assert isinstance(field, One)
        state.extra_card, just_drawn = field.options[0], 1
    # The starter begins each turn with as many cards as the rival, and the other seat with one more.
    began_with = len(state.players[1 - sight.seat].hand) + (sight.seat != state.starter)
    state.has_played = len(player.hand) - just_drawn < began_with
