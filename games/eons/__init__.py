"""Eons, by GamerNation Studios: architects build stars and planets until entropy ends the universe."""

from pathlib import Path

from eonlog.games.eons import account, cycle, effects, view
from eonlog.games.eons.bot import expert_bot, standard_bot
from eonlog.games.eons.card_use import CARD_USE
from eonlog.games.eons.cards import Cosmos
from eonlog.games.eons.catalogue import catalogue
from eonlog.games.eons.checks import check
from eonlog.games.eons.drawing import draw
from eonlog.games.eons.sampling import sample_state
from eonlog.games.eons.state import RULES, SEATS, Options, State, census, new_state
from eonlog.games.kit import Clock, Game, PackFormat, effects_in

GAME: Game[State] = Game(
    id="eons",
    title="Eons",
    summary="Build stars and planets, fuse the elements for more, and be ahead when entropy ends the universe.",
    rules=RULES,
    seats=SEATS,
    clock=Clock(seconds=120, bank=900),
    options=Options,
    pack=PackFormat(Cosmos, Path(__file__).parent / "pack", check, catalogue),
    effects=effects_in(effects),
    new_state=new_state,
    set_up=cycle.set_up,
    prompt=cycle.prompt,
    decide=cycle.decide,
    resolve=cycle.resolve,
    phase=lambda state: state.phase.value,
    ending=lambda state: state.ending,
    score=account.score,
    view=view.view,
    view_type=view.View,
    draw=draw,
    bots={"standard": standard_bot, "expert": expert_bot},
    stand_in="standard",
    sample_state=sample_state,
    card_use=CARD_USE,
    length=lambda state: {"eons": state.eon},
    mask=view.mask,
    census=census,
)
