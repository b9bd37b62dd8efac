"""Age of EON, by Zion Wu: a duel of demigods over three Lands."""

from pathlib import Path

from eonlog.games.age_of_eon import battle_effects, battles, match_effects, opening, phases
from eonlog.games.age_of_eon.bot import standard_bot
from eonlog.games.age_of_eon.card_use import CARD_USE
from eonlog.games.age_of_eon.cards import Cards
from eonlog.games.age_of_eon.catalogue import catalogue
from eonlog.games.age_of_eon.conformance import census, mask
from eonlog.games.age_of_eon.drawing import draw
from eonlog.games.age_of_eon.expert import expert_bot
from eonlog.games.age_of_eon.pack_check import check
from eonlog.games.age_of_eon.sampling import sample_state
from eonlog.games.age_of_eon.state import RULES, State
from eonlog.games.age_of_eon.view import AgeOfEonView, view
from eonlog.games.kit import Clock, Game, PackFormat, effects_in

GAME: Game[State] = Game(
    id="age-of-eon",
    title="Age of EON",
    summary="A duel of demigods. Outscore your rival on three Lands, battle after battle, until all of theirs fall.",
    rules=RULES,
    seats=range(2, 3),
    clock=Clock(seconds=120, bank=600),
    pack=PackFormat(Cards, Path(__file__).parent / "pack", check, catalogue),
    effects=effects_in(match_effects, battle_effects),
    new_state=State,
    set_up=opening.toss_for_first_pick,
    prompt=phases.prompt,
    decide=phases.decide,
    resolve=phases.resolve,
    phase=lambda state: str(state.phase),
    ending=phases.ending,
    score=battles.score,
    view=view,
    view_type=AgeOfEonView,
    draw=draw,
    bots={"standard": standard_bot, "expert": expert_bot},
    stand_in="standard",
    sample_state=sample_state,
    card_use=CARD_USE,
    length=lambda state: {"battles": state.battle},
    mask=mask,
    census=census,
)
