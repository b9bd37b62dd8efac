"""Every card and place, with what it does."""

from typing import Any

from eonlog.games.age_of_eon.cards import Attack, AttackEffect, Cards, Character, Force, Symbol, attack_id
from eonlog.games.age_of_eon.layout import LAND_IDS, SPACES_A_SIDE
from eonlog.games.kit import joined, plural, slug

_ATTACK_TEXTS = {
    None: "No effect beyond its power.",
    AttackEffect.FLIP: "Played face up, it lets you turn over one card on its Land, on either side.",
    AttackEffect.FLIP_POWER: "Played face up, it turns a rival's face-up {amount} on its Land face down.",
    AttackEffect.HOMELAND_BOOST: "Scores {amount} more if it ends the battle face up on your Homeland.",
}

_FORCE_TEXTS = {
    Force.REDRAW: "Take {cards} from your deck, then give up as many from your hand.",
    Force.REPLACE: "Destroy a card on your side, and play the top card of your deck as an extra.",
    Force.DESTROY_PAIR: "Destroy a face-up card on each side of one Land. Each seat draws a new one.",
    Force.PROTECT: "Protect {cards} lying face up on your side. A protected card scores {boost} more.",
    Force.SWITCH_SIDES: "Trade a face-up card for one of the rival's across the same Land.",
    Force.MOVE: "Shift a face-up card of yours to a free space on another Land, whatever its symbol.",
    Force.SWITCH_LANDS: "Make two face-up cards of yours trade Lands, whatever their symbols.",
    Force.BOOST_FACE_DOWN: "Turn a card of yours face down. Each of your face-down cards then scores {boost}.",
    Force.FLIP_ANY: "Turn over any one card on the table.",
    Force.FLIP_RIVAL: "Turn over one card on the rival's side.",
}


def force_text(character: Character) -> str:
    return _FORCE_TEXTS[character.force].format(cards=plural(character.cards, "card"), boost=character.boost)


def catalogue(pack: Cards) -> list[dict[str, Any]]:
    return [
        *(_empire(pack, empire) for empire in pack.empire),
        *(_character(character) for character in pack.characters),
        *(_attack(pack, empire, attack) for empire in pack.empire for attack in pack.attacks),
        *(_command(symbol) for symbol in Symbol),
        *(_land(land_id, ordinal) for land_id, ordinal in zip(LAND_IDS, ("First", "Second", "Third"), strict=True)),
    ]


def _empire(pack: Cards, empire_id: str) -> dict[str, Any]:
    empire, characters = pack.empire[empire_id], pack.characters_of(empire_id)
    leaders = joined(pack.character[character].name for character in characters)
    return {
        "id": empire_id,
        "name": empire.name,
        "kind": "empire",
        "colour": empire.colour.value,
        "characters": list(characters),
        "text": f"Led by {leaders}. Its Land card marks its Homeland, where it wins ties.",
        "source": empire.source.value,
    }


def _character(character: Character) -> dict[str, Any]:
    return {
        "id": slug(character.name),
        "name": character.name,
        "kind": "character",
        "empire": slug(character.empire),
        "threshold": character.threshold,
        "force": character.force.value,
        "cards": character.cards,
        "boost": character.boost,
        "text": force_text(character),
        "source": character.source.value,
    }


def _attack(pack: Cards, empire: str, attack: Attack) -> dict[str, Any]:
    card = attack_id(empire, attack)
    return {
        "id": card,
        "name": pack.attack_name[card],
        "kind": "attack",
        "empire": empire,
        "power": attack.power,
        "symbols": [symbol.value for symbol in attack.symbols],
        "effect": attack.effect.value if attack.effect else None,
        "amount": attack.amount,
        "text": _ATTACK_TEXTS[attack.effect].format(amount=attack.amount),
        "source": attack.source.value,
    }


def _command(symbol: Symbol) -> dict[str, Any]:
    text = f"Only a card with the {symbol} symbol may be played face up on this Land."
    return {"id": symbol.value, "name": symbol.capitalize(), "kind": "command", "text": text}


def _land(land_id: str, ordinal: str) -> dict[str, Any]:
    text = f"Each side has {SPACES_A_SIDE} spaces for cards and Seals. The side with more power wins it."
    return {"id": land_id, "name": f"{ordinal} Land", "kind": "land", "spaces": SPACES_A_SIDE, "text": text}
