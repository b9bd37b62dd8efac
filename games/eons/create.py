"""CREATE, high to low: one card a turn, round and round until all have passed."""

from eonlog.games.eons import focus
from eonlog.games.eons.cards import ATTACHMENTS, BODIES, Card, Impact, Kind, Play, Target, Whose
from eonlog.games.eons.cubes import Heap, covers, tidy
from eonlog.games.eons.effects import (
    BodyCreated,
    BodyDestroyed,
    CardAttached,
    CardPlayed,
    FocusMoved,
    PlanetSterilized,
    ResourcesTaken,
    SeatPassed,
    StarSiphoned,
    TurnEnded,
)
from eonlog.games.eons.entropy import lose_body
from eonlog.games.eons.state import Architect, Board, Body, State
from eonlog.games.kit import Action, Answer, One, Prompt


def prompt(state: State, seat: int) -> Prompt | None:
    if not state.queue or state.queue[0] != seat:
        return None
    architect = state.architects[seat]
    focus_moves = focus.moves(architect) if may_move_focus(architect) else []
    if state.card_played:
        actions = [*focus_moves, Action("end-turn", "End your turn")]
        return Prompt("Move your Focus, or end your turn", actions, Answer("end-turn"), state.turn, "focus")
    plays = [play for card in dict.fromkeys(architect.hand) for play in state.pack.plays_of[card]]
    actions = [action for play in plays if (action := offer(state, seat, play))]
    actions += [*focus_moves, Action("pass", "Pass for the rest of this Create phase")]
    text = "Play a card, move your Focus, or pass" if focus_moves else "Play a card, or pass"
    return Prompt(text, actions, Answer("pass"), state.turn, "create")


def offer(state: State, seat: int, play: Play) -> Action | None:
    """The action for a play, if the seat can pay for it and it has a target where it needs one."""
    architect, terms = state.architects[seat], play.terms
    if terms.essence > architect.essence or not covers(architect.pool, terms.cubes):
        return None
    aims = targets(state, seat, play)
    if terms.target is not Target.NONE and not aims:
        return None
    if terms.every or not aims:
        return Action(play.action, play.label)
    labels = {body.id: ("Your " if owner == seat else "A rival's ") + focus.label(body) for owner, body in aims}
    return Action(play.action, play.label, [One("target", list(labels), labels)])


def targets(state: State, seat: int, play: Play) -> list[tuple[int, Body]]:
    """Owners and bodies. A rival's Focus shields its body from every card."""
    if play.terms.target is Target.NONE:
        return []
    return [
        (owner, body)
        for owner, architect in enumerate(state.architects)
        if play.terms.whose is not (Whose.RIVAL if owner == seat else Whose.OWN)
        for body in architect.bodies.values()
        if (owner == seat or body.id != architect.focus) and suits(play, body.card, body.attachments, body.fuel)
    ]


def suits(play: Play, card: Card, attachments: list[Card], fuel: Heap) -> bool:
    """Whether a body, with what is on it, is of the sort that a play is aimed at."""
    target = play.terms.target
    if target is Target.STAR:
        return card.is_star and (play.terms.effect is not Impact.SIPHON or bool(fuel))
    if target is Target.NEBULA:
        return card.kind is Kind.NEBULA
    if card.kind is not Kind.PLANET or (target is Target.HABITABLE_PLANET and not card.habitable):
        return False
    if target is Target.LIVING_PLANET and not attachments:
        return False
    return all(attached.kind is not play.card.kind for attached in attachments)


def may_move_focus(architect: Architect) -> bool:
    return not architect.focus_moved and len(architect.bodies) > (architect.focus is not None)


def decide(table: Board, seat: int, answer: Answer) -> None:
    match answer.verb:
        case "play":
            play_card(table, seat, table.state.pack.play[answer.action], answer.args.get("target"))
        case "focus":
            table.emit(FocusMoved(seat, answer.subject, free=False))
        case "end-turn":
            table.emit(TurnEnded(seat))
        case _:
            table.emit(SeatPassed(seat))


def play_card(table: Board, seat: int, play: Play, target: str | None) -> None:
    state, card, terms = table.state, play.card, play.terms
    focus_before = state.architects[seat].focus
    table.emit(CardPlayed(seat, card.id, terms.essence, tidy(terms.returns.heap), tidy(terms.destroys.heap)))
    for owner, body in targets(state, seat, play):
        if terms.every or body.id == target:
            strike(table, seat, play, owner, body)
    if card.kind in BODIES:
        table.emit(BodyCreated(seat, card.id, f"{card.id}-{state.bodies_created + 1}", tidy(terms.fuel.heap)))
    gain = tidy({element: min(number, state.stockpile.get(element, 0)) for element, number in terms.gain.heap.items()})
    if gain or terms.gain_essence:
        table.emit(ResourcesTaken(seat, gain, terms.gain_essence))
    focus.offer_if_lost(table, seat, focus_before)


def strike(table: Board, seat: int, play: Play, owner: int, body: Body) -> None:
    if play.card.kind in ATTACHMENTS:
        table.emit(CardAttached(owner, body.id, play.card.id))
    elif play.terms.effect is Impact.DESTROY:
        lose_body(table, BodyDestroyed(owner, body.id))
    elif play.terms.effect is Impact.STERILIZE:
        table.emit(PlanetSterilized(owner, body.id, tuple(card.id for card in body.attachments)))
    elif play.terms.effect is Impact.SIPHON:
        table.emit(StarSiphoned(owner, body.id, seat, tidy(body.fuel)))


def advance(table: Board) -> None:
    """Go on until a seat has a choice. One that holds cards is always asked, as skipping it would show its hand."""
    state = table.state
    while state.queue:
        seat = state.queue[0]
        if may_move_focus(state.architects[seat]):
            return
        if state.card_played:
            table.emit(TurnEnded(seat))
        elif state.architects[seat].hand:
            return
        else:
            table.emit(SeatPassed(seat))
