"""A turn: the reveal, Edicts and Auras, sacrifices, and the steps in their order."""

from collections.abc import Callable, Iterator

from eonlog.games.eschaton import aggression, deeds, divination, influence, powers, zeal
from eonlog.games.eschaton.attributes import Totals, left_to_spend
from eonlog.games.eschaton.effects.decks import AuraPlayed, CardSacrificed, EdictPlayed, HandRevealed
from eonlog.games.eschaton.effects.pacing import StepBegan, TerritoryBonusesFixed, TurnBegan, TurnEnded
from eonlog.games.eschaton.effects.realm import CubesPlaced
from eonlog.games.eschaton.state import FIRST_CUBES, STEP_STATS, STEPS, Phase, State, Step
from eonlog.games.eschaton.vocabulary import Stat
from eonlog.games.kit import Action, Answer, Integer, Prompt, Table, plural

_ACTIONS: dict[Step, Callable[[State, Totals], Iterator[Action]]] = {
    Step.ZEAL: zeal.actions,
    Step.DIVINATION: divination.actions,
    Step.INFLUENCE: influence.actions,
    Step.AGGRESSION: aggression.actions,
    Step.SACRIFICE: lambda state, left: iter(()),
}


def begin(table: Table[State], seat: int) -> None:
    state = table.state
    table.emit(TurnBegan(seat))
    if state.round == 1:
        table.emit(CubesPlaced(seat, state.cards.citadel_id, FIRST_CUBES))
    powers.suffer_plagues(table, seat)
    if strongholds := tuple(each for each in state.dominated(seat) if state.cards.territory[each].bonus):
        table.emit(TerritoryBonusesFixed(seat, strongholds))
    table.emit(HandRevealed(seat, tuple(state.cults[seat].hand)))


def prompt(state: State, seat: int) -> Prompt | None:
    if state.deeds:
        return deeds.prompt(state) if state.deeds[0].seat == seat else None
    turn = state.turn
    if turn is None or turn.seat != seat:
        return None
    names, left = state.cards.names, left_to_spend(state)
    if turn.divined:
        most, keep, default = divination.keeping(state, left)
        return Prompt(f"Keep up to {plural(most, 'card')}", [keep], default, state.turns_taken, "keep")
    sacrifices = [Action(f"sacrifice:{card}", f"Sacrifice {names[card]}") for card in dict.fromkeys(turn.unused)]
    if plays := [Action(f"play:{card}", f"Play {names[card]}") for card in _unplayed(state)]:
        text, decision = "Play or sacrifice each Edict and Aura", f"play-{turn.revealed}-{len(plays)}"
        return Prompt(text, plays + sacrifices, Answer(plays[0].id), state.turns_taken, decision)
    actions = list(_ACTIONS[turn.step](state, left))
    if turn.step in (Step.AGGRESSION, Step.SACRIFICE):
        close = Action("end-turn", "End your turn")
    else:
        close = Action("pass", f"Finish with {turn.step.title()}")
    default = _draw_all(actions[0]) if actions and turn.step in (Step.ZEAL, Step.DIVINATION) else Answer(close.id)
    decision = f"{turn.step}-{turn.revealed}"
    return Prompt(_question(turn.step, left), [*actions, *sacrifices, close], default, state.turns_taken, decision)


def _draw_all(action: Action) -> Answer:
    return Answer(action.id, {each.name: each.max for each in action.fields if isinstance(each, Integer)})


def _question(step: Step, left: Totals) -> str:
    match step:
        case Step.ZEAL:
            return f"You have {left[Stat.ZEAL]} Zeal: draw more cards, or move on"
        case Step.DIVINATION:
            return f"You have {left[Stat.DIVINATION]} Divination: draw from the Arcana deck, or move on"
        case Step.INFLUENCE:
            inspire = f" and {left[Stat.INSPIRE]} Inspire" if left[Stat.INSPIRE] else ""
            return f"You have {left[Stat.INFLUENCE]} Influence{inspire}: recruit cultists, use powers, or move on"
        case Step.AGGRESSION:
            return f"You have {left[Stat.AGGRESSION]} Aggression: Bolster, then Advance, then Slaughter"
        case Step.SACRIFICE:
            return "Sacrifice cards that you did not use, or end your turn"


def _unplayed(state: State) -> list[str]:
    cards = state.cards
    return [card for card in dict.fromkeys(state.playing.unused) if card in cards.edict or card in cards.aura]


def _play(table: Table[State], seat: int, answer: Answer) -> None:
    card = answer.subject
    table.emit(AuraPlayed(seat, card) if card in table.state.cards.aura else EdictPlayed(seat, card))


_RULES: dict[str, Callable[[Table[State], int, Answer], object]] = {
    "play": _play,
    "sacrifice": lambda table, seat, answer: table.emit(CardSacrificed(seat, answer.subject)),
    "draw": zeal.draw,
    "divine": divination.divine,
    "keep": divination.keep,
    "recruit": influence.recruit,
    "march": influence.march,
    "plague": influence.buy_power,
    "curse": influence.buy_power,
    "dispel": influence.buy_power,
    "bolster": aggression.bolster,
    "advance": aggression.advance,
    "slaughter": aggression.slaughter,
    "pass": lambda table, seat, answer: _find_step(table, skip=1),
    "end-turn": lambda table, seat, answer: _end(table),
}


def decide(table: Table[State], seat: int, answer: Answer) -> None:
    if table.state.deeds:
        deeds.do_next(table, answer)
    else:
        _RULES[answer.verb](table, seat, answer)
    play_on(table)


def play_on(table: Table[State]) -> None:
    """Go on until a seat has a choice, or the round's turns are over."""
    state = table.state
    deeds.do_until_a_choice(table)
    while state.turn and not (state.deeds or state.turn.divined or _unplayed(state)):
        if _find_step(table):
            return


def _find_step(table: Table[State], skip: int = 0) -> Step | None:
    """Move to the first step that offers a choice, or end the turn if none does."""
    state, turn = table.state, table.state.playing
    left = left_to_spend(state)
    for step in STEPS[STEPS.index(turn.step) + skip :]:
        if _offers_a_choice(state, step, left):
            if step is not turn.step:
                table.emit(StepBegan(turn.seat, step))
            return step
    _end(table)
    return None


def _offers_a_choice(state: State, step: Step, left: Totals) -> bool:
    if step is Step.SACRIFICE:
        return bool(state.playing.unused)
    return any(_ACTIONS[step](state, left)) or _pair_could_open(state, step, left)


def _pair_could_open(state: State, step: Step, left: Totals) -> bool:
    """Whether sacrificing Relics now would make a pair whose bonus gives this step something to do."""
    turn, hoped = state.playing, left.copy()
    for relic, row in state.cards.relic.items():
        if relic in turn.unused:
            pairs = (state.cults[turn.seat].pyre.count(relic) % 2 + turn.unused.count(relic)) // 2
            for bonus in row.pair:
                if bonus.stat in STEP_STATS[step] and bonus.amount > 0:
                    hoped[bonus.stat] += bonus.amount * pairs
    return hoped != left and any(_ACTIONS[step](state, hoped))


def _end(table: Table[State]) -> None:
    state, turn = table.state, table.state.playing
    table.emit(TurnEnded(turn.seat, len(turn.used) + len(turn.unused)))
    if state.phase is Phase.TURNS:
        begin(table, (turn.seat + 1) % state.setup.seats)
