"""What is typed at the terminal to propose something to the other players, or to answer them."""

from collections.abc import Callable

from eonlog.cli.terminal.screen import seat_names
from eonlog.client import Client, Match
from eonlog.games.kit import joined, plural

HELP = """  undo       propose to take your last move back       pause     propose a pause; "resume" ends it
  call-off   propose to end with no result             agree     accept a proposal; or "refuse"
  fill       give your match's free seats to bots      withdraw  drop your own proposal"""

COMMANDS: dict[str, Callable[[Client, Match], Match]] = {
    "undo": lambda client, match: client.propose(match, "take_back"),
    "pause": lambda client, match: client.propose(match, "pause"),
    "call-off": lambda client, match: client.propose(match, "call_off"),
    "agree": lambda client, match: client.reply(match, accept=True),
    "refuse": lambda client, match: client.reply(match, accept=False),
    "withdraw": lambda client, match: client.reply(match, accept=False),
    "resume": Client.resume,
    "fill": lambda client, match: client.fill(match, _usual_bot(client, match)),
}

_WISHES = {"take_back": "to take a move back", "pause": "a pause", "call_off": "to call the match off"}


def describe_proposal(match: Match) -> str | None:
    """What the open proposal would do, and what this player can type about it."""
    if not (proposal := match["proposal"]):
        return None
    names = seat_names(match)
    sentences = [f"{names[proposal['seat']]} proposes {_WISHES[proposal['kind']]}."]
    if "undoes" in proposal:
        sentences.append(f"It would undo {plural(len(proposal['undoes']), 'step')}, back to event {proposal['to']}.")
        sentences.append(f"{'Cards were' if proposal['cards_seen'] else 'No card was'} drawn or shown since.")
    if match["you"] in proposal["waiting_for"]:
        return " ".join([*sentences, 'Type "agree" or "refuse".'])
    return " ".join([*sentences, f"It waits for {joined(names[seat] for seat in proposal['waiting_for'])}."])


def _usual_bot(client: Client, match: Match) -> str:
    levels: list[str] = client.game(match["game"])["bots"]
    return "standard" if "standard" in levels else levels[-1]
