"""`eonlog matches`."""

import heapq
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby, islice
from typing import Any

import click

from eonlog.cli.columns import in_columns
from eonlog.cli.remote import api_options, open_client
from eonlog.cli.terminal.narration import seat_name, short_time, winners_in
from eonlog.cli.times import read_time
from eonlog.client import Client, EonlogError, Forbidden, Unauthenticated
from eonlog.output import json_option, notice, plain, print_json

_PLAYER_ID = re.compile("p_[a-z0-9]+")
_PAGE = 200


@click.command()
@click.option("--game", help="Only this game's.")
@click.option(
    "--status", type=click.Choice(["open", "running", "paused", "finished"]), help="Only those in this state."
)
@click.option("--player", metavar="ID|NAME", help="Only those in which this player sits.")
@click.option("--since", metavar="TIME", callback=read_time, help="Created then or later: 2027-01-31T18:00, or 2h.")
@click.option("--until", metavar="TIME", callback=read_time, help="Created before then.")
@click.option("--ended-since", metavar="TIME", callback=read_time, help="Ended then or later.")
@click.option("--ended-until", metavar="TIME", callback=read_time, help="Ended before then.")
@click.option("--stuck", is_flag=True, help="Only those that are held, or whose job keeps failing. For staff.")
@click.option("--limit", type=click.IntRange(0), default=50, show_default=True, help="The most to list; 0 for all.")
@json_option
@api_options
def matches(
    player: str | None,
    stuck: bool,
    limit: int,
    as_json: bool,
    url: str,
    token: str | None,
    invite: str | None,
    **wanted: Any,
) -> None:
    """List matches, newest first; with --ended-since or --ended-until, the last to end first. Times are in UTC."""
    time = "ended_at" if wanted["ended_since"] or wanted["ended_until"] else "created_at"
    with open_client(url, token, invite) as client:
        candidates, namesakes = _candidates(client, player, stuck, time, wanted)
        fitting = (match for match in candidates if _fits(match, player, **wanted))
        found = list(islice(fitting, limit + 1 if limit else None))
    listed = found[: limit or None]
    if len(namesakes) > 1:
        notice(
            plain(f"{len(namesakes)} accounts are called {player}: {', '.join(namesakes)}. --player ID chooses one.")
        )
    if as_json:
        print_json({"items": listed, "more": len(found) > len(listed)} | ({"players": namesakes} if player else {}))
        return
    if not listed:
        notice("No match fits.")
        return
    heading = ["MATCH", "GAME", "STATUS", time.removesuffix("_at").upper(), "SEATS", "NOTES"]
    rows = [heading, *(_row(match, time, namesakes if len(namesakes) > 1 else []) for match in listed)]
    click.echo("\n".join(in_columns(rows)))
    if len(found) > len(listed):
        notice(f"These are the newest {limit}. --limit 0 lists them all.")


def _candidates(
    client: Client, player: str | None, stuck: bool, time: str, wanted: dict[str, Any]
) -> tuple[Iterable[dict[str, Any]], list[str]]:
    """Matches that may fit, in order, and the ids of the accounts that `player` may mean."""
    query = {name: value.isoformat() if isinstance(value, datetime) else value for name, value in wanted.items()}

    def search(account: str | None = None) -> Iterator[dict[str, Any]]:
        return client.items("/v1/matches", player=account, limit=_PAGE, **query)

    accounts = _accounts_called(client, player) if player else []
    if stuck:
        return _stuck(client), accounts or []
    if not player:
        return search(), []
    if accounts is None:  # To the last page, since a namesake may have played long ago.
        found = [match for match in search() if _seated(match, player)]
        return found, sorted({account for match in found for account in _seated(match, player)})
    merged = heapq.merge(*map(search, accounts), key=lambda match: (match[time], match["id"]), reverse=True)
    return (next(copies) for _, copies in groupby(merged, key=lambda match: match["id"])), accounts


def _accounts_called(client: Client, player: str) -> list[str] | None:
    """None if this caller may not search accounts."""
    if _PLAYER_ID.fullmatch(player):
        return [player]
    try:
        found = list(client.items("/v1/players", name=player, limit=_PAGE))
    except (Unauthenticated, Forbidden):
        return None
    return sorted(account["id"] for account in found if account["name"].casefold() == player.casefold())


def _seated(match: dict[str, Any], player: str) -> list[str]:
    """The ids of its players who have that id or name."""
    players = [seat["player"] for seat in match["seats"] if seat["player"]]
    return [each["id"] for each in players if player.casefold() in (each["id"], (each["name"] or "").casefold())]


def _stuck(client: Client) -> list[dict[str, Any]]:
    found = []
    for entry in client.get("/v1/status")["stuck"]:
        try:
            match = client.get(f"/v1/matches/{entry['match']}")
        except EonlogError:  # That it cannot be read may be the very reason why it is stuck.
            match = {"id": entry["match"]}
        found.append({name: match[name] for name in match if name not in ("view", "prompt")} | {"stuck": entry})
    return sorted(found, key=lambda match: match.get("created_at", ""), reverse=True)


def _fits(
    match: dict[str, Any], player: str | None, game: str | None, status: str | None, **times: datetime | None
) -> bool:
    if "seats" not in match:
        return True
    return (
        game in (None, match["game"])
        and status in (None, match["status"])
        and (not player or bool(_seated(match, player)))
        and _is_within(match["created_at"], times["since"], times["until"])
        and _is_within(match.get("ended_at"), times["ended_since"], times["ended_until"])
    )


def _is_within(timestamp: str | None, since: datetime | None, until: datetime | None) -> bool:
    if timestamp is None:
        return not (since or until)
    time = datetime.fromisoformat(timestamp)
    return not (since and time < since) and not (until and time >= until)


def _seat_label(seat: dict[str, Any], namesakes: list[str], *, has_accounts: bool) -> str:
    if seat["player"] and seat["player"]["id"] in namesakes:
        return f"{seat['player']['name']} ({seat['player']['id']})"
    if seat["player"] or seat["bot"]:
        return seat_name(seat, has_accounts=has_accounts)
    return f"(for {seat['reserved_name'] or seat['reserved_for']})" if "reserved_for" in seat else "(open)"


def _row(match: dict[str, Any], time: str, namesakes: list[str]) -> list[str]:
    notes = []
    if (stuck := match.get("stuck")) and stuck.get("held"):
        notes.append(f"held since {short_time(stuck['since'])}: {stuck['error']} during {stuck['during']}")
    elif match.get("held"):
        notes.append("held")
    elif stuck:
        notes.append(f"stuck since {short_time(stuck['since'])} in the {stuck['lane']} lane: {stuck['error']}")
    if "seats" not in match:
        return [plain(cell) for cell in (match["id"], "?", "unreadable", "?", "?", *notes)]
    names = [_seat_label(seat, namesakes, has_accounts=not match.get("imported")) for seat in match["seats"]]
    if outcome := match["outcome"]:
        winners = ", ".join(names[seat] for seat in winners_in(match))
        notes.append(f"{outcome['reason']}: {f'won by {winners}' if winners else 'no winner'}")
    if rulings := match.get("rulings"):
        notes.append(f"{'voided' if match['voided'] else 'by a ruling'}: {rulings[-1]['reason']}")
    if match["visibility"] == "private":
        notes.append("private")
    if "parent" in match:
        notes.append(f"fork of {match['parent']['match']}")
    if match.get("imported"):
        notes.append("imported")
    if match["title"]:
        notes.append(f'"{match["title"]}"')
    cells = match["id"], match["game"], match["status"], short_time(match[time]), ", ".join(names)
    return [plain(cell) for cell in (*cells, "; ".join(notes))]
