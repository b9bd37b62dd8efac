"""A pack's last check, behind its game's own: it is played."""

from typing import Any

from eonlog.games.kit.game import Game, Setup
from eonlog.games.kit.packs.findings import Findings
from eonlog.games.kit.packs.manifest import MANIFEST
from eonlog.games.kit.packs.pack import Pack
from eonlog.games.kit.sandbox import Sandbox
from eonlog.games.kit.search import hurried


def prove(game: Game[Any], pack: Pack[Any]) -> tuple[list[int], Findings]:
    """The seat counts that the pack can be played with. Bots play a match at the fewest and at the most."""
    findings = Findings()
    refusals = {
        seats: game.refuse_setup(Setup(seats, pack.contents, game.options(), game.rules)) for seats in game.seats
    }
    playable = [seats for seats, refusal in refusals.items() if not refusal]
    for seats, refusal in refusals.items():
        if refusal:
            (findings.note if playable else findings.fault)(MANIFEST, f"Not for {seats} seats. {refusal}")
    levels = list(game.bot_levels)
    for seats in sorted({*playable[:1], *playable[-1:]}):
        try:
            pack.catalogue  # noqa: B018 (it must fail here, not in a request)
            Sandbox(hurried(game), seats, pack=pack).play_out([levels[seat % len(levels)] for seat in range(seats)])
        except Exception as error:
            findings.fault(MANIFEST, f"A trial match of {seats} seats failed: {type(error).__name__}: {error}")
    return playable, findings
