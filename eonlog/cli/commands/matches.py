"""`eonlog matches`."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

import click
from rich.cells import cell_len

from eonlog.cli.remote import api_options, open_client
from eonlog.cli.terminal.narration import seat_name, short_time
from eonlog.client import Client, EonlogError
from eonlog.output import json_option, notice, plain, print_json

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_PLAYER_ID = re.compile("p_[a-z0-9]+")
_PAGE = 200


def _read_time(_: click.Context, __: click.Parameter, text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        if age := re.fullmatch(r"(\d+) ?([smhdw])", text.strip()):
            return datetime.now(UTC) - timedelta(**{_UNITS[age[2]]: int(age[1])})
        time = datetime.fromisoformat(text.strip())
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise click.BadParameter("Give an age such as 90m or 7d, or a time such as 2027-01-31T18:00.") from None


@click.command()
@click.option("--game", help="Only this game's.")
@click.option("--status", type=click.Choice(["open", "running", "paused", "finished"]))
@click.option("--player", metavar="ID|NAME", help="Only those in which this player sits.")
@click.option("--since", metavar="TIME", callback=_read_time, help="Created then or later: 2027-01-31T18:00, or 2h.")
@click.option("--until", metavar="TIME", callback=_read_time, help="Created before then.")
@click.option("--stuck", is_flag=True, help="Only those whose job keeps failing. For operators and auditors.")
@click.option("--limit", type=click.IntRange(0), default=50, show_default=True, help="The most to list; 0 for all.")
@json_option
@api_options
def matches(
    stuck: bool, limit: int, as_json: bool, url: str, token: str | None, invite: str | None, **wanted: Any
) -> None:
    """List matches, newest first. Times are in UTC."""
    with open_client(url, token, invite) as client:
        candidates = _stuck(client) if stuck else _search(client, **wanted)
        found = list(islice((match for match in candidates if _fits(match, **wanted)), limit + 1 if limit else None))
    listed = found[: limit or None]
    if as_json:
        print_json({"items": listed, "more": len(found) > len(listed)})
        return
    if not listed:
        notice("No match fits.")
        return
    rows = [["MATCH", "GAME", "STATUS", "CREATED", "SEATS", "NOTES"], *map(_row, listed)]
    widths = [min(40, max(map(cell_len, column))) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        click.echo("  ".join(cells).rstrip())
    if len(found) > len(listed):
        notice(f"These are the newest {limit}. --limit 0 lists them all.")


def _search(
    client: Client, player: str | None, since: datetime | None, until: datetime | None, **exact: str | None
) -> Iterator[dict[str, Any]]:
    times = {"since": since and since.isoformat(), "until": until and until.isoformat()}
    # The service searches by id. A name is looked for here, page by page.
    by_id = player if player and _PLAYER_ID.fullmatch(player) else None
    return client.items("/v1/matches", player=by_id, limit=_PAGE, **times, **exact)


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
    match: dict[str, Any],
    game: str | None,
    status: str | None,
    player: str | None,
    since: datetime | None,
    until: datetime | None,
) -> bool:
    if "seats" not in match:
        return True
    created = datetime.fromisoformat(match["created_at"])
    players = [seat["player"] for seat in match["seats"] if seat["player"]]
    known_as = {word.casefold() for each in players for word in (each["id"], each["name"] or "")}
    return (
        game in (None, match["game"])
        and status in (None, match["status"])
        and (not player or player.casefold() in known_as)
        and not (since and created < since)
        and not (until and created >= until)
    )


def _row(match: dict[str, Any]) -> list[str]:
    notes = []
    if stuck := match.get("stuck"):
        notes.append(f"stuck since {short_time(stuck['since'])} in the {stuck['lane']} lane: {stuck['error']}")
    if "seats" not in match:
        return [plain(cell) for cell in (match["id"], "?", "unreadable", "?", "?", *notes)]
    names = [seat_name(seat) if seat["player"] or seat["bot"] else "(open)" for seat in match["seats"]]
    if outcome := match["outcome"]:
        winners = ", ".join(names[seat] for seat in outcome["winners"])
        notes.append(f"{outcome['reason']}: {f'won by {winners}' if winners else 'no winner'}")
    if match["visibility"] == "private":
        notes.append("private")
    if "parent" in match:
        notes.append(f"fork of {match['parent']['match']}")
    if match.get("imported"):
        notes.append("imported")
    cells = match["id"], match["game"], match["status"], short_time(match["created_at"]), ", ".join(names)
    return [plain(cell) for cell in (*cells, "; ".join(notes))]
