"""A view as plain text, for a terminal."""

from collections import Counter
from collections.abc import Iterator, Mapping
from textwrap import wrap

from eonlog.games.eschaton.cards import Cards
from eonlog.games.eschaton.catalogue import card_text
from eonlog.games.eschaton.effects.decks import counted
from eonlog.games.eschaton.view import CultView, EschatonView, TurnView
from eonlog.games.kit import Words, plural

_WIDTH = 100


def draw(view: EschatonView, cards: Cards, words: Words) -> str:
    sections = [_heading(view, cards, words), _map(view, cards), _conclave(view, cards)]
    sections += [_cult(seat, cult, words) for seat, cult in enumerate(view["cults"])]
    if view["turn"]:
        sections.append(_turn(view["turn"], cards, words))
    return "\n\n".join(
        "\n".join(part for line in section for part in wrap(line, _WIDTH, subsequent_indent="    "))
        for section in sections
    )


def _heading(view: EschatonView, cards: Cards, words: Words) -> Iterator[str]:
    yield (
        f"Round {view['round']}. {words.seat(view['marker'])} has the Round Marker. "
        f"Event deck: {view['event_deck_size']}. Arcana deck: {view['arcana_size']}."
    )
    for event in view["events"]:
        yield f"Event: {words.card(event['card'])}. {card_text(cards, cards.event[event['card']])}"
    if omen := view["omen"]:
        yield f"Omen: {words.card(omen['card'])}. {card_text(cards, cards.omen[omen['card']])}"
        yield "  " + ", ".join(f"{words.seat(seat)}: {figure}" for seat, figure in enumerate(omen["progress"]))


def _map(view: EschatonView, cards: Cards) -> Iterator[str]:
    width = max(len("Territory"), *(len(row.name) for row in cards.territories))
    seats = range(len(view["cults"]))
    columns = "".join(f" S{seat} " for seat in seats)
    yield f" # {'Territory':{width}} Favor {columns} Borders (* dominates)"
    numbers = {territory: number for number, territory in enumerate(cards.territory, 1)}
    for territory, row in cards.territory.items():
        here = view["territories"][territory]
        cubes = "".join(
            f"{here['cubes'][seat] or '.':>3}{'*' if seat == here['dominated_by'] else ' '}" for seat in seats
        )
        borders = ",".join(map(str, sorted(numbers[other] for other in cards.neighbours[territory])))
        notes = [f"{each.stat.title()} {each.amount:+}{' per card' if each.per else ''}" for each in row.bonus]
        notes += [plural(here["plagues"], "Plague")] if here["plagues"] else []
        yield f"{numbers[territory]:2} {row.name:{width}} {row.favor:5} {cubes} {borders:12} {', '.join(notes)}"


def _conclave(view: EschatonView, cards: Cards) -> Iterator[str]:
    yield "Conclave (cost, cards left):"
    width = max(len(row.name) for row in cards.cultists)
    for card, row in cards.cultist.items():
        yield f"  {row.name:{width}} {row.cost:2} {view['conclave'][card]:3}  {card_text(cards, row)}"


def _cult(seat: int, cult: CultView, words: Words) -> Iterator[str]:
    yield (
        f"S{seat} {words.seat(seat)}: {cult['favor']} Favor, {plural(cult['pool'], 'cube')} in the pool, "
        f"{plural(cult['curses'], 'Curse')}, {cult['hand_size']} in hand, {cult['deck_size']} in the deck"
    )
    piles = {
        "Hand": cult["hand"] or [],
        "Face down": _listed(cult["unseen"]),
        "Discard pile": _listed(cult["discard"]),
        "Pyre": _listed(cult["pyre"]),
        "Auras": cult["auras"],
        "Omens": cult["omens"],
    }
    yield from (f"  {title}: {counted(words, pile)}" for title, pile in piles.items() if pile)


def _listed(counts: Mapping[str, int]) -> list[str]:
    return sorted(Counter(counts).elements())


def _turn(turn: TurnView, cards: Cards, words: Words) -> Iterator[str]:
    yield f"{words.seat(turn['seat'])} is at the {turn['step'].title()} step."
    if left := [f"{stat.title()} {amount}" for stat, amount in sorted(turn["left"].items()) if amount]:
        yield f"  Left: {', '.join(left)}"
    if turn["used"]:
        yield f"  Used: {counted(words, turn['used'])}"
    for title, pile in (("Unused", turn["unused"]), ("Divined", turn["divined"] or [])):
        for card in dict.fromkeys(pile):
            yield f"  {title}: {counted(words, [card] * pile.count(card))}. {card_text(cards, cards.card[card])}"
