"""A match and its events as one viewer may see them. The API and the offline commands show exactly these."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, TypeAlias

from eonlog.events.records import Record
from eonlog.games.kit import Viewer, Words
from eonlog.referee.match import Match, Seat, Status
from eonlog.referee.replay import ANSWERS, narrate_effect

Names: TypeAlias = Mapping[str, str | None]
"""Players' names by id. They are in no log; a player who is erased or unknown has none."""


@lru_cache(maxsize=1024)
def _second(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S")


def timestamp(milliseconds: int | None) -> str | None:
    return None if milliseconds is None else f"{_second(milliseconds // 1000)}.{milliseconds % 1000:03}Z"


def describe_match(match: Match, viewer: Viewer, names: Names) -> dict[str, Any]:
    known: tuple[Names, dict[str, Any]] | None = match.memo.get("for everyone")
    if known is None or known[0] != names:
        known = match.memo["for everyone"] = dict(names), _describe_for_everyone(match, _local(match, names))
    return known[1] | {
        "you": viewer.seat,
        "view": None if match.state is None else match.terms.game.view(match.state, viewer),
        "prompt": None if viewer.seat is None else describe_prompt(match, viewer.seat),
    }


def _describe_for_everyone(match: Match, names: Names) -> dict[str, Any]:
    terms = match.terms
    described = {
        "id": terms.id,
        **_public_terms(match),
        "created_at": timestamp(terms.created_at),
        "status": match.status.value,
        "seq": match.seq,
        "seats": [name_seat(_describe_seat(number, seat), names) for number, seat in enumerate(match.seats)],
        "phase": None if match.state is None else terms.game.phase(match.state),
        "waiting_for": [{"seat": seat, "deadline": timestamp(match.deadline(seat))} for seat in match.waiting_for()],
        "outcome": match.outcome,
    }
    if terms.clock and terms.clock.bank:
        described["banks"] = [seat.timer.bank // 1000 for seat in match.seats]
    return described


def describe_prompt(match: Match, seat: int) -> dict[str, Any] | None:
    question = match.seats[seat].question
    prompt = match.prompt(seat)
    if question is None or prompt is None or (match.seats[seat].player and match.seats[seat].bot):
        return None
    described: dict[str, Any] = {
        "id": question.id,
        "text": prompt.text,
        "deadline": timestamp(match.deadline(seat)),
        "actions": [action.describe() for action in prompt.actions],
        "default": prompt.default and prompt.default.describe(),
    }
    if prompt.optional:
        described["optional"] = True
    return described


def describe_event(match: Match, record: Record, viewer: Viewer, names: Names) -> dict[str, Any]:
    """`match` is any position of the record's match; its seats give the names."""
    event, names = record.event, _local(match, names)
    words = words_of(match, names)
    if event["type"] in ("player_joined", "player_left"):  # The seat may have changed hands since.
        seat_names = list(words.seat_names)
        seat_names[event["seat"]] = names.get(event["data"]["player"]) or f"Seat {event['seat']}"
        words = Words(seat_names, words.card_names)
    described = {
        "seq": record.seq,
        "at": timestamp(event["at"]),
        "type": event["type"],
        "seat": event["seat"],
        "hash": record.hash,
        "key": record.key,
        "sig": record.sig,
        "effects": [_describe_effect(match, effect, viewer, words) for effect in event["effects"]],
    }
    if event["type"] not in ANSWERS or viewer.sees(event["seat"]):
        described["data"] = event["data"]
    return described


def words_of(match: Match, names: Names) -> Words:
    names = _local(match, names)
    seat_names = [
        names.get(seat.player or "") or f"{'Bot' if seat.bot and not seat.player else 'Seat'} {number}"
        for number, seat in enumerate(match.seats)
    ]
    return Words(seat_names, match.terms.pack.card_names)


def summarize(match: Match) -> dict[str, Any]:
    """What the `changes` feed and the lobby hold of a match. It has no secret and no name."""
    return {
        "id": match.id,
        **_public_terms(match),
        "creator": match.terms.creator,
        "created_at": match.terms.created_at,
        "status": match.status.value,
        "seats": [_summarize_seat(match, number) for number in range(len(match.seats))],
        "outcome": match.outcome,
        "end": {"seq": match.seq, "hash": match.hash, "at": match.at} if match.status is Status.FINISHED else None,
    }


def name_seat(seat: dict[str, Any], names: Names) -> dict[str, Any]:
    if "foreign_player" in seat:
        shown = {name: value for name, value in seat.items() if name != "foreign_player"}
        return shown | {"player": {"id": seat["foreign_player"], "name": None}}
    player = seat["player"]
    return seat | {"player": {"id": player, "name": names.get(player)}} if player else seat


def _public_terms(match: Match) -> dict[str, Any]:
    data = match.terms.data
    shown = ("game", "rules", "commitment", "options", "pack", "pack_hash", "clock", "visibility", "parent")
    terms = {name: data[name] for name in shown if name in data}
    return terms | {"imported": True} if match.terms.imported else terms


def _local(match: Match, names: Names) -> Names:
    """An imported match's players are not ours, even where an id is the same."""
    return {} if match.terms.imported else names


def _summarize_seat(match: Match, number: int) -> dict[str, Any]:
    """`player` is always a local account, so no read model can credit an imported match to one."""
    seat = _describe_seat(number, match.seats[number])
    if match.terms.imported and seat["player"]:
        return seat | {"player": None, "foreign_player": seat["player"]}
    return seat


def _describe_seat(number: int, seat: Seat) -> dict[str, Any]:
    described: dict[str, Any] = {"seat": number, "player": seat.player, "bot": seat.bot}
    if seat.resigned:
        described["resigned"] = True
    return described


def _describe_effect(match: Match, effect: dict[str, Any], viewer: Viewer, words: Words) -> dict[str, Any]:
    text = narrate_effect(match.terms.game, effect, viewer, words)
    described = {"type": effect["type"], "text": text, "public": effect["public"]}
    if viewer.sees_secret_of(effect):
        described["secret"] = effect["secret"]
    return described
