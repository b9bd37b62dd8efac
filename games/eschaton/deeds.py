"""The deeds that Edicts and Events set, done one at a time. A seat is asked only where it has a choice."""

from collections import Counter
from collections.abc import Iterator

from eonlog.games.eschaton import powers
from eonlog.games.eschaton.catalogue import deed_text
from eonlog.games.eschaton.effects.afflictions import CurseDispelled, CurseLaid
from eonlog.games.eschaton.effects.decks import ArcanaGifted, CardPurged, CardsForgotten, CultistRecruited
from eonlog.games.eschaton.effects.pacing import DeedResolved
from eonlog.games.eschaton.effects.realm import CubesConverted, CubesLost, CubesPlaced, CubesSmitten
from eonlog.games.eschaton.state import MOST_CURSES, OwedDeed, State
from eonlog.games.eschaton.vocabulary import Verb
from eonlog.games.eschaton.zeal import top_cards
from eonlog.games.kit import Action, Answer, Prompt, Table

_OPTIONAL = (Verb.RECRUIT, Verb.PURGE)


def prompt(state: State) -> Prompt:
    owed = state.deeds[0]
    choices = _choices(state, owed)
    default = choices[-1] if owed.deed.verb in _OPTIONAL else choices[0]
    text = f"{state.cards.names[owed.card]}: {deed_text(state.cards, owed.deed)}"
    return Prompt(text, choices, Answer(default.id), state.turns_taken, f"deed-{state.deeds_done}")


def do_until_a_choice(table: Table[State]) -> None:
    while table.state.deeds:
        choices = _choices(table.state, table.state.deeds[0])
        if len(choices) > 1:
            return
        do_next(table, Answer(choices[0].id) if choices else None)


def do_next(table: Table[State], answer: Answer | None) -> None:
    owed = table.state.deeds[0]
    table.emit(DeedResolved(owed.seat, owed.card))
    if answer is None:
        _do_untargeted(table, owed)
    else:
        _do_targeted(table, owed, answer)
        # `purge 2` is owed as two like deeds, and one refusal answers both.
        while answer.action == "pass" and table.state.deeds[:1] == [owed]:
            table.emit(DeedResolved(owed.seat, owed.card))


def _choices(state: State, owed: OwedDeed) -> list[Action]:
    targets = list(_targets(state, owed))
    return [*targets, Action("pass", "Decline")] if targets and owed.deed.verb in _OPTIONAL else targets


def _targets(state: State, owed: OwedDeed) -> Iterator[Action]:
    seat, cult, names, verb = owed.seat, state.cults[owed.seat], state.cards.names, owed.deed.verb
    rivals = [rival for rival in range(state.setup.seats) if rival != seat]
    match verb:
        case Verb.SUMMON if cult.pool:
            for territory in state.cubes:
                yield Action(f"summon:{territory}", f"Summon to {names[territory]}")
        case Verb.SMITE | Verb.CONVERT:
            for territory, cubes in state.cubes.items():
                for rival in rivals:
                    if cubes[rival] and (verb is Verb.SMITE or (cubes[seat] and cult.pool)):
                        label = f"{verb.title()} {powers.whose(seat, rival)} cubes in {names[territory]}"
                        yield Action(f"{verb}:{territory}:{rival}", label)
        case Verb.PLAGUE:
            yield from powers.plague_actions(state)
        case Verb.CURSE:
            yield from powers.curse_actions(state, seat, rivals)
        case Verb.DISPEL:
            yield from powers.dispel_actions(state, seat, cursed=[seat], enchanted=rivals)
        case Verb.RECRUIT:
            for card, cultist in state.cards.cultist.items():
                if state.conclave[card] and cultist.cost <= owed.deed.amount:
                    yield Action(f"recruit:{card}", f"Recruit {cultist.name} for free")
        case Verb.PURGE:
            for card in sorted(set(cult.discard)):
                yield Action(f"purge:{card}", f"Sacrifice {names[card]} from your discard pile")


def _do_targeted(table: Table[State], owed: OwedDeed, answer: Answer) -> None:
    state, seat, amount = table.state, owed.seat, owed.deed.amount
    pool = state.cults[seat].pool
    match answer.action.split(":"):
        case ["summon", territory]:
            table.emit(CubesPlaced(seat, territory, min(amount, pool)))
        case ["smite", territory, rival]:
            table.emit(CubesSmitten(seat, territory, int(rival), min(amount, state.cubes[territory][int(rival)])))
            powers.end_plague_if_empty(table, territory)
        case ["convert", territory, rival]:
            cubes = min(amount, pool, state.cubes[territory][int(rival)])
            table.emit(CubesConverted(seat, territory, int(rival), cubes))
        case ["recruit", card]:
            table.emit(CultistRecruited(seat, card, cost=0))
        case ["purge", card]:
            table.emit(CardPurged(seat, card))
        case ["plague" | "curse" | "dispel", *_]:
            powers.cast(table, seat, answer, cost=0)


def _do_untargeted(table: Table[State], owed: OwedDeed) -> None:
    """A deed that needs a target and has none does nothing."""
    state, seat, amount = table.state, owed.seat, owed.deed.amount
    cult = state.cults[seat]
    match owed.deed.verb:
        case Verb.MUSTER if cult.pool:
            table.emit(CubesPlaced(seat, state.cards.citadel_id, min(amount, cult.pool)))
        case Verb.WITHER:
            _wither(table, owed)
        case Verb.SUFFER:
            for _ in range(min(amount, MOST_CURSES - cult.curses)):
                table.emit(CurseLaid(seat, seat, cost=0))
        case Verb.CLEANSE:
            for _ in range(min(amount, cult.curses)):
                table.emit(CurseDispelled(seat, seat, cost=0))
        case Verb.GIFT if state.arcana:
            table.emit(ArcanaGifted(seat, tuple(sorted(state.arcana[:amount]))))
        case Verb.FORGET if cult.deck or cult.discard:
            table.emit(CardsForgotten(seat, top_cards(table, seat, amount)))


def _wither(table: Table[State], owed: OwedDeed) -> None:
    """Every cube of the cult is as likely to be lost as any other."""
    doomed = table.shuffle(Counter(table.state.garrisons(owed.seat)).elements())[: owed.deed.amount]
    for territory, cubes in sorted(Counter(doomed).items()):
        table.emit(CubesLost(owed.seat, territory, cubes, owed.card))
        powers.end_plague_if_empty(table, territory)
