"""A view as plain text."""

from textwrap import wrap

from eonlog.games.age_of_eon.cards import AttackEffect, Cards
from eonlog.games.age_of_eon.catalogue import force_text
from eonlog.games.age_of_eon.layout import LAND_IDS, SEATS
from eonlog.games.age_of_eon.view import AgeOfEonView, CardView, LandView, SeatView
from eonlog.games.kit import Words, joined, plural

_WIDTH = 100
_FORCE_STATUS = {"gathering": "not ready", "ready": "ready", "used": "used", "barred": "barred on the last turn"}


def draw(view: AgeOfEonView, pack: Cards, words: Words) -> str:
    blocks = [
        _heading(view, words),
        *(_land(land, words) for land in view["lands"]),
        *(_seat(words.seat(seat), view["seats"][seat], pack, words) for seat in SEATS),
    ]
    return "\n\n".join("\n".join(part for line in block for part in _wrapped(line)) for block in blocks)


def _wrapped(line: str) -> list[str]:
    return wrap(line, _WIDTH, subsequent_indent="      ")


def _heading(view: AgeOfEonView, words: Words) -> list[str]:
    facts = [f"Battle {view['battle']}" if view["battle"] else "Setting up"]
    if view["active"] is not None:
        facts.append(f"{words.seat(view['active'])} to move" + (" (last turn)" if view["last_turn"] else ""))
    if view["stone"] is not None:
        facts.append(f"{words.seat(view['stone'])} holds the Eternal Stone")
    lines = [" | ".join(facts)]
    if view["stone_cards"]:
        lines.append(f"Shown for the Stone: {words.cards(view['stone_cards'])}")
    if last := view["last_battle"]:
        verdict = "tied" if last["winner"] is None else f"won by {words.seat(last['winner'])}"
        lines.append(f"Last battle: {', '.join(f'{first}-{second}' for first, second in last['power'])}, {verdict}")
    if view["ties"]:
        lines.append("Another tie will defeat both characters")
    return lines


def _land(land: LandView, words: Words) -> list[str]:
    title = f"Land {LAND_IDS.index(land['id']) + 1}: {words.card(land['empire'])}, {land['command']}"
    if land["homeland_of"] is not None:
        title += f", {words.seat(land['homeland_of'])}'s Homeland"
    lines = [title]
    width = max(len(words.seat(seat)) for seat in SEATS)
    for seat, side in enumerate(land["sides"]):
        spaces = [_card(card, words) for card in side["cards"]] + ["Seal"] * side["seals"] + [" "] * side["free"]
        lead = "*" if land["leader"] == seat else " "
        lines.append(
            f"  {words.seat(seat):<{width}} {side['power']:>3}{lead} {' '.join(f'[{each}]' for each in spaces)}"
        )
    return lines


def _card(card: CardView, words: Words) -> str:
    notes = [words.card(card["card"])] if card["card"] else []
    if not card["face_up"]:
        notes.append("face down")
    if card["protected"]:
        notes.append("protected")
    return ", ".join(notes)


def _seat(name: str, seat: SeatView, pack: Cards, words: Words) -> list[str]:
    if seat["empire"] is None:
        return [f"{name}: no empire yet"]
    counts = (
        f"{plural(seat['seals_left'], 'Seal')} left, {seat['hand_count']} in hand, {seat['deck_count']} in the deck"
    )
    lines = [f"{name}: {words.card(seat['empire'])}, {counts}"]
    if seat["character"] and seat["force"]:
        character = pack.character[seat["character"]]
        progress = f"power {seat['face_up_power']} of {character.threshold}, {_FORCE_STATUS[seat['force']]}"
        lines.append(f"  {character.name} ({progress}): {force_text(character)}")
    if seat["waiting"] and not seat["has_ordered"]:
        for character in (pack.character[each] for each in seat["waiting"]):
            lines.append(f"  {character.name} (needs {character.threshold}): {force_text(character)}")
    elif seat["waiting_count"]:
        waiting = words.cards(seat["waiting"]) if seat["waiting"] else plural(seat["waiting_count"], "character")
        lines.append(f"  Waiting: {waiting}")
    if seat["defeated"]:
        lines.append(f"  Defeated: {words.cards(seat['defeated'])}")
    if seat["hand"]:
        lines.append(f"  Hand: {', '.join(_in_hand(card, pack) for card in seat['hand'])}")
    if seat["deck"]:
        lines.append(f"  Deck: {words.cards(seat['deck'])}")
    if seat["discards"]:
        lines.append(f"  Discards: {words.cards(seat['discards'])}")
    return lines


def _in_hand(card: str, pack: Cards) -> str:
    attack = pack.attack[card]
    effect = {
        None: "",
        AttackEffect.FLIP: "; may flip a card",
        AttackEffect.FLIP_POWER: f"; flips a {attack.amount}",
        AttackEffect.HOMELAND_BOOST: f"; +{attack.amount} at home",
    }[attack.effect]
    return f"{attack.power} ({joined(attack.symbols)}{effect})"
