"""A view as plain text."""

from textwrap import wrap

from eonlog.games.eons.cards import Cosmos
from eonlog.games.eons.catalogue import play_text
from eonlog.games.eons.cubes import SYMBOLS, formula
from eonlog.games.eons.effects import body_name
from eonlog.games.eons.view import BodyView, SeatView, View
from eonlog.games.kit import Words, plural

WIDTH = 100


def draw(view: View, pack: Cosmos, words: Words) -> str:
    limit = f"keep {view['threshold']} cubes at Account" if view["threshold"] else "no limit on cubes"
    stock = (
        f"{number} {SYMBOLS[element]}" + (f" at {view['prices'][element]}" if element in view["prices"] else "")
        for element, number in view["stockpile"].items()
    )
    chart = (
        formula(each.takes.heap)
        + (f" + {each.essence} Essence" if each.essence else "")
        + f" > {formula(each.gives.heap)}"
        for each in pack.recipes
    )
    lines = [
        f"Eon {view['eon']}, {view['phase'].capitalize()}. Entropy {view['entropy']} of {view['starting_entropy']}: "
        f"{limit}. Deck {view['deck_size']}, discards {sum(view['discards'].values())}.",
        f"Stockpile: {', '.join(stock)}",
        f"Fusion: {'; '.join(chart)}",
    ]
    for seat in view["order"]:
        lines += ["", *seat_lines(view["seats"][seat], words.seat(seat), seat == view["active"], pack, words)]
    return "\n".join(part for line in lines for part in wrap(line, WIDTH, subsequent_indent=" " * 6) or [""])


def seat_lines(seat: SeatView, name: str, active: bool, pack: Cosmos, words: Words) -> list[str]:
    status = " (to play)" if active else " (passed)" if seat["passed"] else ""
    lines = [
        f"{name}{status}: {plural(seat['points'], 'point')} ({seat['projected_points']} on the table), "
        f"{seat['essence']} Essence (+{seat['income']}), {plural(seat['hand_size'], 'card')}",
        f"  Pool: {formula(seat['pool']) or 'empty'}. "
        f"{plural(seat['planets'], 'planet')} for {plural(seat['orbits'], 'orbit')}.",
        *(body_line(body, body["id"] == seat["focus"], words) for body in seat["bodies"]),
    ]
    if hand := seat["hand"]:
        lines.append("  Hand:")
        lines += [hand_line(card, hand.count(card), pack) for card in dict.fromkeys(hand)]
    return lines


def body_line(body: BodyView, focused: bool, words: Words) -> str:
    notes = [
        f"fuel {formula(body['fuel'])}" if body["fuel"] else "",
        f"new {formula(body['fresh'])}" if body["fresh"] else "",
        f"with {words.cards(body['attachments'])}" if body["attachments"] else "",
        "rogue" if body["rogue"] else "",
        "Focus" if focused else "",
    ]
    figures = f"{body['points']:>2} VP {body['income']:>+3}"
    return f"  {body_name(words, body['id']):<24}{figures}  {', '.join(filter(None, notes))}"


def hand_line(card_id: str, copies: int, pack: Cosmos) -> str:
    card = pack.card[card_id]
    figures = [card.kind.replace("-", " ")]
    if card.points or card.income:
        figures += [f"{card.points} VP", f"+{card.income}"]
    if card.orbits:
        figures.append(plural(card.orbits, "orbit"))
    if card.habitable:
        figures.append("habitable")
    ways = " Or: ".join(map(play_text, pack.plays_of[card_id]))
    return f"    {card.name}{f' x{copies}' if copies > 1 else ''} ({', '.join(figures)}). {ways}"
