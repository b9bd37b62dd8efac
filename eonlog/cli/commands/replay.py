"""`eonlog replay`."""

import sys
from collections.abc import Iterator
from contextlib import suppress

import click

from eonlog.cli.match_sources import MatchSource, Shown, eyes_option, open_source
from eonlog.cli.remote import api_options
from eonlog.cli.terminal.narration import event_lines, outline, ruling_lines, seat_name, short_time, winners_in
from eonlog.games.kit import Words
from eonlog.games.registry import GAMES_ON_DEMAND
from eonlog.output import Unusable, json_option, plain, print_json


@click.command()
@click.argument("source", metavar="FILE|MATCH")
@click.option("--at", type=int, metavar="SEQ", help="The position after this event.  [default: the last]")
@eyes_option
@click.option("--step/--no-step", default=None, help="Step by key.  [default: in a terminal, unless --at is given]")
@json_option
@api_options
def replay(
    source: str,
    at: int | None,
    eyes: str | None,
    step: bool | None,
    as_json: bool,
    url: str,
    token: str | None,
    invite: str | None,
) -> None:
    """Draw the table at any moment of a match, through anyone's eyes."""
    in_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    if step and (as_json or not in_terminal):
        raise Unusable("--step needs a terminal, and does not go with --json. Choose a position with --at.")
    with open_source(source, url, token, invite) as opened:
        match = opened.match(at, eyes)
        if as_json:
            print_json(match)
            return
        scenes = _Scenes(opened, match)
        if step or (step is None and in_terminal and at is None):
            own = "public" if match["you"] is None else str(match["you"])
            viewers = ["public", *(str(seat["seat"]) for seat in match["seats"]), "all"]
            from eonlog.cli.terminal.stepping import Stepper  # Here, since it loads rich.

            stepper = Stepper(scenes.at, lambda: opened.match(None, None)["seq"], viewers, match["seq"], eyes or own)
            click.echo(stepper.run())
        else:
            click.echo(scenes.of(match, eyes))


class _Scenes:
    """One position as text: who plays, the event that led to it, the table, and what comes next."""

    def __init__(self, source: MatchSource, match: Shown) -> None:
        self._source = source
        self._has_accounts = source.has_accounts and not match.get("imported")
        self._game = GAMES_ON_DEMAND.get(match["game"])
        self._pack = source.pack(self._game) if self._game and self._game.draw else None

    def at(self, seq: int, eyes: str) -> str:
        return self.of(self._source.match(seq, eyes), eyes)

    def of(self, match: Shown, eyes: str | None) -> str:
        event = self._source.event(match["seq"], eyes)
        names = [seat_name(seat, has_accounts=self._has_accounts) for seat in match["seats"]]
        blocks = [
            self._heading(match, eyes, names),
            event_lines(event),
            self._table(match, names),
            _standing(match, names),
        ]
        return "\n\n".join(filter(None, ("\n".join(block) for block in blocks)))

    def _heading(self, match: Shown, eyes: str | None, names: list[str]) -> Iterator[str]:
        viewer = "everything" if eyes == "all" else "the public view"
        if match["you"] is not None:
            viewer = f"seat {match['you']}'s view"
        facts = [self._game.title if self._game else match["game"], match["id"], f"event {match['seq']}"]
        facts += filter(None, [match["status"], match["phase"], match.get("imported") and "imported", viewer])
        yield plain(" | ".join(facts))
        yield plain("Seats: " + ", ".join(map(_holder, match["seats"], names)))
        if parent := match.get("parent"):
            yield plain(f"A fork of {parent['match']} at event {parent['seq']}")

    def _table(self, match: Shown, names: list[str]) -> list[str]:
        if match["view"] is None:
            return ["Nothing has been dealt."]
        if self._game and self._game.draw and self._pack:
            # A newer server, or another version of a plug-in, may give a view that this drawing does not know.
            with suppress(LookupError, TypeError, ValueError):
                words = Words(names, self._pack.card_names)
                return [plain(self._game.draw(match["view"], self._pack.contents, words), keep="\n")]
        return list(outline(match["view"]))


def _holder(seat: Shown, name: str) -> str:
    notes = [seat["player"]["id"]] if seat["player"] else [seat["bot"] or "open"]
    if seat["player"] and seat["bot"]:
        notes.append("resigned" if seat.get("resigned") else "a bot stands in")
    return f"{name} ({', '.join(notes)})"


def _standing(match: Shown, names: list[str]) -> Iterator[str]:
    for waiting in match["waiting_for"]:
        until = f" until {short_time(waiting['deadline'])}" if waiting["deadline"] else ""
        yield f"Waiting for {names[waiting['seat']]}{until}"
    if prompt := match["prompt"]:
        yield plain(f"Asked: {prompt['text']}")
        yield from (plain(f"  {action['id']}: {action['label']}") for action in prompt["actions"])
    if outcome := match["outcome"]:
        yield plain(f"Ended ({outcome['reason']})")
        yield from ruling_lines(match, names)
        for seat, (name, score) in enumerate(zip(names, outcome["scores"], strict=False)):
            yield plain(f"  {name}: {score}{', wins' if seat in winners_in(match) else ''}")
