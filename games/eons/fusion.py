"""FUSION, low to high: each star fuses or dies, in the order that its owner chooses."""

from eonlog.games.eons import focus
from eonlog.games.eons.chart import Reaction, reactions
from eonlog.games.eons.cubes import Heap, add, amounts, covers
from eonlog.games.eons.effects import ReactionsNarrowed, ResourcesTaken, StarDied, StarFused
from eonlog.games.eons.entropy import lose_body
from eonlog.games.eons.state import Board, Body, State
from eonlog.games.kit import Action, Answer, One, Prompt, plural

MOST_LISTED = 200
"""Of one star's reactions. A well-fed star has thousands, and the rest are reached by narrowing the list."""


def unfused(state: State, seat: int) -> list[Body]:
    return [body for body in state.architects[seat].bodies.values() if body.must_fuse]


def fusing_seat(state: State) -> int | None:
    return next((seat for seat in reversed(state.order) if unfused(state, seat)), None)


def possible(state: State, seat: int, star: Body) -> list[Reaction]:
    allowed = reactions(state.pack.recipes, star.fuel, state.architects[seat].essence)
    return [reaction for reaction in allowed if reaction.fits(state.stockpile)]


def prompt(state: State, seat: int) -> Prompt | None:
    if fusing_seat(state) != seat:
        return None
    stars = unfused(state, seat)
    actions, defaults = [], []
    for star in stars:
        choices = possible(state, seat, star)
        free = [each for each in choices if not each.essence]
        if choices:
            actions += ways_to_fuse(state, star, choices)
        # A star may not refuse to fuse, but nobody has to spend Essence on it.
        if free:
            defaults.append(Answer(f"fuse:{star.id}", {"reaction": free[0].id}))
        else:
            actions.append(Action(f"burn-out:{star.id}", f"Let {focus.label(star)} burn out"))
            defaults.append(Answer(f"burn-out:{star.id}"))
    return Prompt("Fuse your stars, one at a time", actions, defaults[0], state.turn, f"fuse:{len(stars)}")


def ways_to_fuse(state: State, star: Body, choices: list[Reaction]) -> list[Action]:
    """Too long a list is thinned evenly, and comes with an action that narrows it. The default is always listed."""
    default = [each for each in choices if not each.essence][:1]
    for recipe, times in state.narrowed.get(star.id, {}).items():
        choices = [each for each in choices if each.times(recipe) == times]
    actions = []
    if len(choices) > MOST_LISTED:
        actions.append(narrowing(state, star, choices))
        choices = choices[:: 1 + len(choices) // MOST_LISTED]
    labels = {each.id: f"{amounts(each.spent, each.essence)} into {amounts(each.made)}" for each in choices + default}
    return [*actions, Action(f"fuse:{star.id}", f"Fuse {focus.label(star)}", [One("reaction", list(labels), labels)])]


def narrowing(state: State, star: Body, choices: list[Reaction]) -> Action:
    """By the first recipe in which the reactions differ, so that a star is narrowed at most once for each recipe."""
    spreads = ((recipe, {each.times(recipe.id) for each in choices}) for recipe in state.pack.recipes)
    recipe, spread = next((recipe, spread) for recipe, spread in spreads if len(spread) > 1)
    labels = {f"{recipe.id}:{times}": f"{recipe.name} {plural(times, 'time')}" for times in sorted(spread)}
    label = f"List more of the {len(choices)} reactions of {focus.label(star)}"
    return Action(f"narrow:{star.id}", label, [One("recipe", list(labels), labels)])


def decide(table: Board, seat: int, answer: Answer) -> None:
    star = table.state.architects[seat].bodies[answer.subject]
    if answer.verb == "fuse":
        chosen = answer.one("reaction")
        fuse(table, seat, star, next(each for each in possible(table.state, seat, star) if each.id == chosen))
    elif answer.verb == "narrow":
        recipe, times = answer.one("recipe").split(":")
        table.emit(ReactionsNarrowed(seat, star.id, recipe, int(times)))
    else:
        burn_out(table, seat, star)


def fuse(table: Board, seat: int, star: Body, reaction: Reaction) -> None:
    table.emit(StarFused(seat, star.id, reaction.spent, reaction.made, reaction.essence))


def burn_out(table: Board, seat: int, star: Body) -> None:
    """A natural death pays the owner a uranium, while the stockpile has one."""
    focus_before = table.state.architects[seat].focus
    lose_body(table, StarDied(seat, star.id))
    if table.state.stockpile.get("uranium"):
        table.emit(ResourcesTaken(seat, {"uranium": 1}, 0))
    focus.offer_if_lost(table, seat, focus_before)


def advance(table: Board) -> None:
    """Resolve stars until an owner has a real choice."""
    state = table.state
    while state.refocusing is None and (seat := fusing_seat(state)) is not None:
        star = forced_star(state, seat)
        if star is None:
            return
        if choices := possible(state, seat, star):
            fuse(table, seat, star, choices[0])
        else:
            burn_out(table, seat, star)


def forced_star(state: State, seat: int) -> Body | None:
    """A star whose fate is fixed, and whose place in its owner's order changes nothing."""
    stars = unfused(state, seat)
    if empty := [star for star in stars if not star.fuel]:
        return empty[0]
    if len(stars) == 1:
        return stars[0] if no_choice(possible(state, seat, stars[0])) else None
    if all_doomed(state, seat, stars):
        return stars[0]
    needed: Heap = {}
    for star in stars:
        allowed = reactions(state.pack.recipes, star.fuel, state.architects[seat].essence)
        if not no_choice(allowed):
            return None
        for reaction in allowed:
            add(needed, reaction.made)
    return stars[0] if covers(state.stockpile, needed) else None


def all_doomed(state: State, seat: int, stars: list[Body]) -> bool:
    """Whether no star could fuse even if all the others died first and gave their cubes back."""
    for star in stars:
        stockpile = dict(state.stockpile)
        for other in stars:
            if other is not star:
                add(stockpile, other.fuel)
        allowed = reactions(state.pack.recipes, star.fuel, state.architects[seat].essence)
        if any(reaction.fits(stockpile) for reaction in allowed):
            return False
    return True


def no_choice(choices: list[Reaction]) -> bool:
    return not choices or (len(choices) == 1 and not choices[0].essence)
