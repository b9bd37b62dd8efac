"""Tables laid out for a test. Cards are given as slugs with spaces between."""

from dataclasses import replace

from eonlog.games.epoch import GAME
from eonlog.games.kit import PUBLIC, Sandbox, Viewer, Words


def trading(*hands, rules=GAME.rules):
    """A first Trade phase in which the seats hold exactly these cards."""
    match = Sandbox(replace(GAME, rules=rules), len(hands))
    hold(match, *hands)
    return match


def melding(*hands):
    match = trading(*hands)
    close_trading(match)
    return match


def hold(match, *hands):
    """Give the seats these hands, and put every other card into the deck."""
    state = match.state
    held = " ".join(hands).split()
    assert set(held) <= set(state.cards.deck)
    assert len(set(held)) == len(held)
    for each, cards in zip(state.seats, hands, strict=True):
        each.hand = sorted(cards.split())
    state.deck, state.discards = [card for card in state.cards.deck if card not in held], []


def play_defaults(match):
    while waiting := match.waiting_for():
        default = match.prompt(waiting[0]).default
        match.act(waiting[0], default.action, **default.args)


def close_trading(match):
    play_defaults(match)
    match.resolve()


def play_turn(match, *melds):
    """From one Trade phase to the next. Each seat melds its cards, Age first, or passes for ""."""
    hold(match, *melds)
    close_trading(match)
    for seat, meld in enumerate(melds):
        if meld:
            age, *advances = meld.split()
            match.act(seat, f"meld:{age}", advances=advances)
    return match.resolve()


def offer(match, seat, to, give, want="", **want_any):
    return match.act(seat, "offer", to=str(to), give=give.split(), want=want.split(), want_any=want_any)


def hand(match, seat):
    return match.view(Viewer(seat))["seats"][seat]["hand"]


def record(match, seat):
    return match.view(PUBLIC)["seats"][seat]


def action_ids(match, seat):
    prompt = match.prompt(seat)
    return [action.id for action in prompt.actions] if prompt else []


def words(match):
    return Words(["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"], match.pack.card_names)


def told(match, effects, viewer):
    return [GAME.narrate(effect, viewer, words(match)) for effect in effects]
