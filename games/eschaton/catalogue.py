"""Every card and place, with its figures and what it does in plain words."""

from collections.abc import Iterator
from typing import Any

import msgspec

from eonlog.games.eschaton.cards import ARMAGEDDON, Aura, Cards, Edict, Event, Named, Omen, Relic, Territory
from eonlog.games.eschaton.state import OMEN_FAVOR, POWER_COSTS
from eonlog.games.eschaton.vocabulary import Bonus, Comparison, Condition, Deed, Measure, Stat, Verb
from eonlog.games.kit import joined, plural

_POWERS = {
    "march": "Move one of your cubes across a border. Each cube can March once a turn.",
    "dispel": "Remove one Curse, or send one Aura to its owner's discard pile.",
    "curse": "A cult has 1 less Influence each turn until this is dispelled. It can bear three.",
    "plague": "Each cult loses 2 cubes in a territory as its turn starts, until the territory is empty.",
}
_DEEDS = {
    Verb.MUSTER: "place {cubes} in {citadel}",
    Verb.SUMMON: "place {cubes} in any one territory",
    Verb.SMITE: "destroy up to {cubes} of one rival in any one territory",
    Verb.CONVERT: "replace up to {cubes} of one rival with your own, in a territory where you have cubes",
    Verb.WITHER: "lose {cubes} from the map at random",
    Verb.PLAGUE: "start a Plague{times}",
    Verb.CURSE: "Curse a rival{times}",
    Verb.DISPEL: "dispel a rival's Aura or a Curse of yours{times}",
    Verb.SUFFER: "take {curses}",
    Verb.CLEANSE: "shed up to {curses}",
    Verb.RECRUIT: "you may take a cultist that costs up to {amount}, for free",
    Verb.GIFT: "gain {cards} from the top of the Arcana deck",
    Verb.PURGE: "you may sacrifice up to {cards} from your discard pile",
    Verb.FORGET: "lose {cards} from the top of your deck to your Pyre",
}
_MEASURES = {
    Measure.TERRITORIES: "territories dominated",
    Measure.STRONGHOLDS: "bonus territories dominated",
    Measure.PRESENCE: "territories occupied",
    Measure.CUBES: "cubes on the map",
    Measure.CUBES_IN: "cubes in {}",
    Measure.KILLS: "rival cubes destroyed so far",
    Measure.CULTISTS: "cultists, the Pyre included",
    Measure.FIENDS: "Fiends, the Pyre included",
    Measure.RELICS: "Relics, the Pyre included",
    Measure.COPIES_OF: "copies of {}, the Pyre included",
    Measure.AURAS: "Auras in play",
    Measure.SACRIFICES: "cards in the Pyre",
    Measure.CURSES: "Curses",
    Measure.FAVOR: "points of Favor",
}


def catalogue(cards: Cards) -> list[dict[str, Any]]:
    return [
        *(_entry(cards, row) for rows in cards.tables.values() for row in rows),
        *(
            {"id": power, "name": power.title(), "kind": "power", "cost": cost, "text": _POWERS[power]}
            for power, cost in POWER_COSTS.items()
        ),
        {
            "id": ARMAGEDDON,
            "name": "Armageddon",
            "kind": ARMAGEDDON,
            "text": "The last Omen is settled, and the match ends at once.",
        },
    ]


def _entry(cards: Cards, row: Named) -> dict[str, Any]:
    entry = {"id": row.id, "kind": row.kind.value, **msgspec.json.decode(msgspec.json.encode(row))}
    if isinstance(row, Territory):
        entry |= {"borders": list(cards.neighbours[row.id]), "citadel": row.id == cards.citadel_id}
    if isinstance(row, Omen):
        entry["favor"] = OMEN_FAVOR
    return entry | {"text": card_text(cards, row)}


def card_text(cards: Cards, row: Named) -> str:
    return " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in _sentences(cards, row)) or "No effect."


def _sentences(cards: Cards, row: Named) -> Iterator[str]:
    match row:
        case Territory():
            yield f"worth {row.favor} Favor to the cult that dominates it"
            if row.bonus:
                yield f"dominate it as your turn starts for {_bonuses(cards, row.bonus)}"
            if row.id == cards.citadel_id:
                yield "any cult may Bolster here"
        case Relic():
            yield f"worth {row.favor} Favor"
            if row.pair:
                yield f"each pair in your Pyre gives {_bonuses(cards, row.pair)} every turn"
        case Aura():
            yield f"while this is in play, each of your turns has {_bonuses(cards, row.bonus)}"
        case Edict():
            if row.bonus:
                yield f"{_bonuses(cards, row.bonus)} this turn"
            yield from (deed_text(cards, deed) for deed in row.deeds)
            if row.once:
                yield "this card then goes to your Pyre"
        case Event():
            parts = [f"{_bonuses(cards, row.bonus)} this round"] if row.bonus else []
            if parts := parts + [deed_text(cards, deed) for deed in row.deeds]:
                yield f"{_touched(cards, row.who)}: {'; '.join(parts)}"
            if row.hasten:
                yield "reveal the next card of the Event deck"
        case Omen():
            yield f"worth {OMEN_FAVOR} Favor to the only cult with {_condition(cards, row.condition)}"
            yield "settled at the next Omen or Armageddon"
        case _:
            if printed := cards.printed[row.id]:
                yield ", ".join(f"{stat.title()} {amount}" for stat, amount in printed.items())
            if row.id in cards.favor:
                yield f"worth {cards.favor[row.id]} Favor"


def deed_text(cards: Cards, deed: Deed) -> str:
    return _DEEDS[deed.verb].format(
        amount=deed.amount,
        cubes=plural(deed.amount, "cube"),
        cards=plural(deed.amount, "card"),
        curses=plural(deed.amount, "Curse"),
        times=f", {deed.amount} times" if deed.amount > 1 else "",
        citadel=cards.names[cards.citadel_id],
    )


def _bonuses(cards: Cards, bonuses: tuple[Bonus, ...]) -> str:
    return joined(_bonus(cards, bonus) for bonus in bonuses)


def _bonus(cards: Cards, bonus: Bonus) -> str:
    if bonus.stat is Stat.WARD:
        return f"{-bonus.amount:+} to your Plague losses in each territory"
    if bonus.stat is Stat.DISCOUNT:
        return f"{-bonus.amount:+} to the cost of cultists (never below 1)"
    per = f" for each {cards.names.get(bonus.per, bonus.per.title())} played" if bonus.per else ""
    return f"{bonus.amount:+} {bonus.stat.title()}{per}"


def _touched(cards: Cards, who: Condition | None) -> str:
    if who is None:
        return "each cult"
    return f"{'each' if who.measure else 'the'} cult with {_condition(cards, who)}"


def _condition(cards: Cards, condition: Condition) -> str:
    if condition.measure is None:
        return "the Round Marker"
    measure = _MEASURES.get(condition.measure, f"points of {condition.measure.title()} on cards outside the Pyre")
    extent = (
        f"at least {condition.threshold}"
        if condition.comparison is Comparison.AT_LEAST
        else f"the {condition.comparison}"
    )
    return f"{extent} {measure.format(cards.names.get(condition.subject or ''))}"
