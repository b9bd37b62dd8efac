"""Epoch: civilizations trade cards and meld Ages with Advances, all at the same time."""

from eonlog.games.epoch import discovery, effects, expert, turn
from eonlog.games.epoch.bot import standard_bot
from eonlog.games.epoch.card_use import CARD_USE
from eonlog.games.epoch.cards import PACK, SEATS
from eonlog.games.epoch.drawing import draw
from eonlog.games.epoch.sampling import sample_state
from eonlog.games.epoch.scoring import score
from eonlog.games.epoch.state import State, census, new_state
from eonlog.games.epoch.view import EpochView, mask, view
from eonlog.games.kit import Clock, Game, effects_in

GAME: Game[State] = Game(
    id="epoch",
    title="Epoch",
    summary="Trade cards, and lead a civilization through good and bad Ages to collect sets of Advances.",
    rules=2,
    seats=SEATS,
    clock=Clock(seconds=120, bank=600),
    pack=PACK,
    refuse_setup=lambda setup: setup.pack.too_few_for(setup.seats),
    effects=effects_in(effects),
    new_state=new_state,
    set_up=discovery.set_up,
    prompt=turn.prompt,
    decide=turn.decide,
    resolve=turn.resolve,
    phase=lambda state: state.phase.value,
    ending=lambda state: state.ending,
    score=score,
    view=view,
    view_type=EpochView,
    draw=draw,
    bots={"standard": standard_bot, "expert": expert.expert},
    stand_in="standard",
    sample_state=sample_state,
    card_use=CARD_USE,
    offers=(
        effects.OfferMade,
        effects.ChoiceOffered,
        effects.TableOfferMade,
        effects.TableOfferDeclined,
        effects.TableOfferWithdrawn,
        effects.OfferDeclined,
        effects.OfferWithdrawn,
        effects.CardsTraded,
    ),
    transfers={effects.CardsTraded: effects.CardsTraded.transfers},
    mask=mask,
    census=census,
)
