"""What people are shown: the declaration, views, drawings, narration and scores."""

import re
from collections.abc import Collection

import msgspec

from eonlog.games.kit.cloning import clone
from eonlog.games.kit.conformance.failure import Check
from eonlog.games.kit.conformance.sharing import shared_part
from eonlog.games.kit.conformance.trial import Trial, as_stored
from eonlog.games.kit.game import ALL, PUBLIC, LayeredView, Viewer

_WIDEST_DRAWING = 100


def check_declaration(trial: Trial) -> None:
    game, spot = trial.game, trial.spot(0)
    with spot.running(Check.DECLARATION, "the schema of the view or of the options, or the catalogue,"):
        msgspec.json.schema(game.view_type)
        msgspec.json.schema(game.options)
        entries = as_stored(trial.pack.catalogue)
    for entry in entries:
        if not all(entry.get(key) for key in ("id", "name", "kind")):
            raise spot.failure(Check.DECLARATION, f"a catalogue entry lacks its id, name or kind: {entry}")
    for names in ([kind.stored_as for kind in game.effects], [entry["id"] for entry in entries]):
        if len(set(names)) != len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise spot.failure(Check.DECLARATION, f"two effects or catalogue entries are called {twice}")


def check_narration(trial: Trial, sampled: Collection[int]) -> None:
    """Every effect is told in public and in secret, which is all that viewers differ in; some, to every viewer."""
    for index, position in enumerate(trial.positions):
        spot = trial.spot(index)
        for effect in position.effects:
            viewers = [PUBLIC, ALL] if "secret" in effect else [PUBLIC]
            with spot.running(Check.NARRATION, f"telling {effect['type']}"):
                for viewer in [*trial.viewers, ALL] if index in sampled else viewers:
                    if not trial.game.narrate(effect, viewer, trial.words).strip():
                        raise spot.failure(Check.NARRATION, f"{effect['type']} has no sentence for {viewer}")


def check_views(trial: Trial, index: int, viewers: Collection[Viewer]) -> None:
    game, spot, kept = trial.game, trial.spot(index), trial.positions[index].state
    state = clone(kept)
    views = []
    for viewer in viewers:
        with spot.running(Check.VIEW, f"the view for {viewer}, as JSON and as its view_type,"):
            views.append(game.view(state, viewer))
            sent = as_stored(views[-1])
            typed = as_stored(msgspec.to_builtins(msgspec.convert(sent, game.view_type, str_keys=True), str_keys=True))
        spot.require_equal(Check.VIEW, "the view has more than its view_type", sent, typed)
        if game.draw:
            with spot.running(Check.DRAW, f"drawing the view for {viewer}"):
                widest = max(game.draw(sent, trial.setup.pack, trial.words).splitlines(), key=len)
            if len(widest) > _WIDEST_DRAWING:
                raise spot.failure(Check.DRAW, f"a line is over {_WIDEST_DRAWING} columns wide: {widest!r}")
    if isinstance(game.view, LayeredView):
        shared = game.view.public(state)
        for viewer in viewers:
            game.view.reveal(shared, state, viewer)
        spot.require_equal(Check.PURITY, "reveal changed the public view", game.view.public(state), shared)
    spot.require_equal(Check.PURITY, "a view changed the state", kept, state)
    if path := shared_part(views, state):
        raise spot.failure(Check.PURITY, f"one of the views shares {path} with the state")


def check_score(trial: Trial, index: int) -> None:
    spot, kept, seats = trial.spot(index), trial.positions[index].state, trial.setup.seats
    state = clone(kept)
    for contenders in (list(range(seats)), [trial.random.randrange(seats)], []):
        with spot.running(Check.SCORE, f"score, for the contenders {contenders},"):
            result = trial.game.score(state, contenders)
            breakdown = as_stored([dict(each) for each in result.breakdown])
        if len(result.scores) != seats or any(type(score) is not int for score in result.scores):
            raise spot.failure(Check.SCORE, f"the scores are not one integer a seat: {result.scores}")
        totals = [sum(each.values()) for each in breakdown]
        spot.require_equal(Check.SCORE, "the scores and their breakdowns' sums differ", list(result.scores), totals)
        for name, points in (item for each in breakdown for item in each.items()):
            if not re.fullmatch(r"[a-z0-9_]+", name) or type(points) is not int:
                raise spot.failure(Check.SCORE, f"{name!r}: {points!r} is not an integer under a snake_case key")
        if not set(result.winners) <= set(contenders) or len(set(result.winners)) != len(result.winners):
            raise spot.failure(Check.SCORE, f"the winners {result.winners} are not among the contenders {contenders}")
    spot.require_equal(Check.PURITY, "score changed the state", kept, state)
