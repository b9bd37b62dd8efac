"""A whole table that agrees with one seat's sight. The rivals' hands and the deck are dealt from the unseen cards."""

from collections import Counter
from itertools import islice
from random import Random

from eonlog.games.eons import fusion, orbits
from eonlog.games.eons.cards import Cosmos
from eonlog.games.eons.cubes import tidy
from eonlog.games.eons.state import RULES, Architect, Body, Options, Phase, State, census, new_state
from eonlog.games.eons.view import BodyView, SeatView, View
from eonlog.games.kit import Prompt, Setup, Sight


def sample_state(sight: Sight[View, Cosmos], random: Random) -> State:
    view, pack, prompt = sight.view, sight.pack, sight.prompt
    usual = next(row.entropy for row in pack.entropy if row.seats == len(view["seats"]))
    state = new_state(Setup(len(view["seats"]), pack, Options(view["starting_entropy"] - usual), RULES))
    every_card, state.deck = Counter(state.deck), []
    state.architects = [_architect(seat, pack) for seat in view["seats"]]
    state.stockpile, state.destroyed = tidy(view["stockpile"]), tidy(view["destroyed"])
    state.discards = list(Counter(view["discards"]).elements())
    state.entropy, state.eon, state.turn = view["entropy"], view["eon"], prompt.turn
    state.phase, state.order = Phase(view["phase"]), list(view["order"])
    # A later body may be gone, but a new one only needs an id that is not in play.
    numbers = (int(body.rpartition("-")[2]) for architect in state.architects for body in architect.bodies)
    state.bodies_created = max(numbers, default=0)
    _resume_phase(state, sight)

    unseen = list((every_card - Counter(census(state))).elements())
    random.shuffle(unseen)
    pile = iter(unseen)
    for architect, seat in zip(state.architects, view["seats"], strict=True):
        if seat["hand"] is None:
            architect.hand = sorted(islice(pile, seat["hand_size"]))
    state.deck = list(pile)
    return state


def _architect(seat: SeatView, pack: Cosmos) -> Architect:
    return Architect(
        hand=list(seat["hand"] or ()),
        pool=dict(seat["pool"]),
        essence=seat["essence"],
        points=seat["points"],
        bodies={body["id"]: _body(body, pack) for body in seat["bodies"]},
        focus=seat["focus"],
        focus_moved=seat["focus_moved"],
    )


def _body(body: BodyView, pack: Cosmos) -> Body:
    attachments = [pack.card[card] for card in body["attachments"]]
    return Body(
        body["id"], pack.card[body["card"]], dict(body["fuel"]), dict(body["fresh"]), body["must_fuse"], attachments
    )


def _resume_phase(state: State, sight: Sight[View, Cosmos]) -> None:
    seat, prompt = sight.seat, sight.prompt
    if prompt.action("withhold"):
        state.refocusing = seat
    match state.phase:
        case Phase.CREATE:
            place = state.order.index(seat)
            circle = state.order[place:] + state.order[:place]
            state.queue = [each for each in circle if not sight.view["seats"][each]["passed"]]
            state.card_played = prompt.action("pass") is None
        case Phase.ACCOUNT:
            _recall_orbits(state, sight)
        case Phase.PLAN:
            state.queue = state.order[state.order.index(seat) :]
        case Phase.FUSION:
            _recall_narrowing(state, seat, prompt)
        case Phase.PURCHASE:
            state.queue = state.order[state.order.index(seat) :: -1]


def _recall_orbits(state: State, sight: Sight[View, Cosmos]) -> None:
    """A rival whose rogues are the default ones may have chosen them or not. It is taken to be still choosing."""
    for seat, (architect, shown) in enumerate(zip(state.architects, sight.view["seats"], strict=True)):
        rogues = {body["id"] for body in shown["bodies"] if body["rogue"]}
        if rogues != set(orbits.rogues(architect)) or (seat == sight.seat and not sight.prompt.action("orbit")):
            architect.chosen_orbits = [body.id for body in orbits.needing_orbit(architect) if body.id not in rogues]


def _recall_narrowing(state: State, seat: int, prompt: Prompt) -> None:
    """Narrow each long list of reactions as its owner has done, until it is the prompt's."""
    for star in fusion.unfused(state, seat):
        offered = [action for action in prompt.actions if action.id in (f"narrow:{star.id}", f"fuse:{star.id}")]
        choices = fusion.possible(state, seat, star)
        if not offered or len(choices) <= fusion.MOST_LISTED:
            continue
        # The default comes last, and is listed even where it was narrowed away.
        first = next(offered[-1].answers()).one("reaction")
        listed = next(reaction for reaction in choices if reaction.id == first)
        for recipe in state.pack.recipes:
            if fusion.ways_to_fuse(state, star, choices) == offered:
                break
            state.narrowed.setdefault(star.id, {})[recipe.id] = listed.times(recipe.id)
