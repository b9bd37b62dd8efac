"""Eschaton: cults build decks and fight over a map until Armageddon."""

from pathlib import Path

from eonlog.games.eschaton import bot, expert, favor, rounds, turns, view
from eonlog.games.eschaton.card_use import CARD_USE
from eonlog.games.eschaton.cards import Cards
from eonlog.games.eschaton.catalogue import catalogue
from eonlog.games.eschaton.checks import check
from eonlog.games.eschaton.drawing import draw
from eonlog.games.eschaton.effects import afflictions, decks, pacing, realm
from eonlog.games.eschaton.sampling import sample_state
from eonlog.games.eschaton.state import SEATS, Options, Phase, State
from eonlog.games.kit import Clock, Ending, Game, PackFormat, effects_in

GAME: Game[State] = Game(
    id="eschaton",
    title="Eschaton",
    summary="Build a cult's deck, seize territories and fulfil Omens to hold the most Favor when the world ends.",
    rules=2,
    seats=SEATS,
    clock=Clock(seconds=180, bank=600),
    options=Options,
    pack=PackFormat(Cards, Path(__file__).parent / "pack", check, catalogue),
    refuse_setup=rounds.refuse_setup,
    effects=effects_in(pacing, decks, realm, afflictions),
    new_state=State.new,
    set_up=rounds.set_up,
    prompt=turns.prompt,
    decide=turns.decide,
    resolve=rounds.resolve,
    phase=lambda state: str(state.phase),
    ending=lambda state: Ending.RULES if state.phase is Phase.ARMAGEDDON else None,
    score=favor.score,
    view=view.view,
    view_type=view.EschatonView,
    draw=draw,
    card_use=CARD_USE,
    # Nobody plays in the round that Armageddon opens.
    length=lambda state: {"rounds": state.round - (state.phase is Phase.ARMAGEDDON)},
    bots={"standard": bot.standard, "expert": expert.expert},
    stand_in="standard",
    sample_state=sample_state,
    mask=view.mask,
    census=view.census,
)
