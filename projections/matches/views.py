"""A match and its events as one viewer may see them. The API and the offline commands show exactly these."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from eonlog.events.records import Record
from eonlog.games.kit import LayeredView, Viewer, Words
from eonlog.projections.matches.names import Names as Names
from eonlog.projections.matches.names import describe_players, label_of
from eonlog.referee.commands import STRIKES_FOR_A_STAND_IN
from eonlog.referee.event_types import MATCH_EVENTS
from eonlog.referee.match import Match, PlayerKey, Proposal, Status, Timeout
from eonlog.referee.proposals import pause_runs_out_at, pauses_are_spent, undoing
from eonlog.referee.replay import narrate_effect


@lru_cache(maxsize=1024)
def _second(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()[:19]


def timestamp(milliseconds: int | None) -> str | None:
    return None if milliseconds is None else f"{_second(milliseconds // 1000)}.{milliseconds % 1000:03}Z"


@dataclass(slots=True)
class Roster:
    """What is shown of a match's terms and seats. It serves every position until a seat or a name changes."""

    holders: list[tuple[str | None, str | None, bool, PlayerKey | None]]
    names: Names
    labels: Names
    """The names, each with its tag if it has one."""
    described: dict[str, Any]
    words: Words


def roster_of(match: Match, names: Names) -> Roster:
    terms, holders = match.terms, [(seat.player, seat.bot, seat.resigned, seat.key) for seat in match.seats]
    if terms.imported:  # An imported match's players are not ours, even where an id is the same.
        names = {}
    roster: Roster | None = terms.memo.get(Roster)
    if roster is None or roster.holders != holders or roster.names != names:
        players = describe_players(names)
        labels = {player: label_of(shown) for player, shown in players.items()}
        described = {
            "id": terms.id,
            **_public_terms(match),
            "creator": terms.creator,
            "title": None,
            "winners": None,
            "voided": False,
            "rulings": [],
            "created_at": timestamp(terms.created_at),
            "seats": [name_seat(_describe_seat(match, number), players) for number in range(len(match.seats))],
        }
        seat_names = [_seat_name(number, player, bot, labels) for number, (player, bot, *_) in enumerate(holders)]
        roster = terms.memo[Roster] = Roster(
            holders, dict(names), labels, described, Words(seat_names, terms.pack.card_names)
        )
    return roster


def _seat_name(number: int, player: str | None, bot: str | None, labels: Names) -> str:
    if player is None:
        return f"{'Bot' if bot else 'Seat'} {number}"
    return labels.get(player, f"Seat {number}") or f"Erased player {number}"


def describe_match(match: Match, viewer: Viewer, names: Names) -> dict[str, Any]:
    return describe_for_everyone(match, roster_of(match, names)) | describe_for_viewer(match, viewer)


def describe_for_everyone(match: Match, roster: Roster) -> dict[str, Any]:
    terms = match.terms
    described = roster.described | {
        "status": str(match.status),
        "seq": match.seq,
        "hash": match.hash,
        "phase": None if match.state is None else terms.game.phase(match.state),
        "waiting_for": [
            {"seat": seat, "deadline": timestamp(match.shown_deadline(seat))} for seat in match.waiting_for()
        ],
        "outcome": match.outcome,
        "looks": len(match.looks),
        "proposal": match.proposal and _describe_proposal(match, match.proposal),
    }
    if match.outcome:  # As the log has it. The service lays any rulings over this.
        described["winners"] = match.outcome["winners"]
    if match.status is Status.PAUSED:
        described["paused_by"] = "players" if match.pause_is_agreed else "operator"
        if until := pause_runs_out_at(match):
            described["paused_until"] = timestamp(until - match.ahead)
    if pauses_are_spent(match):
        described["pauses_spent"] = True
    if match.hold or match.rewinds:
        described |= _describe_mishaps(match)
    if terms.clock and terms.clock.bank:
        described["banks"] = [seat.timer.bank // 1000 for seat in match.seats]
    return described


def _describe_mishaps(match: Match) -> dict[str, Any]:
    described: dict[str, Any] = {"rated": match.rated} | ({"held": True} if match.hold else {})
    if match.rewinds:
        described["rewinds"] = [rewind._asdict() | {"at": timestamp(rewind.at)} for rewind in match.rewinds]
    return described


def _describe_proposal(match: Match, proposal: Proposal) -> dict[str, Any]:
    described = {
        "id": proposal.id,
        "kind": proposal.kind.value,
        "seat": proposal.seat,
        "waiting_for": list(proposal.waiting_for),
    }
    if proposal.to is None:
        return described
    undone = undoing(match, proposal.to)
    return described | {"to": proposal.to, "undoes": undone.events, "cards_seen": undone.cards_seen}


def describe_looks(match: Match) -> list[dict[str, Any]]:
    return [
        {"match": match.id, "seq": seq, "account": account, "at": timestamp(at)} for seq, at, account in match.looks
    ]


def describe_for_viewer(match: Match, viewer: Viewer) -> dict[str, Any]:
    return {
        "you": viewer.seat,
        "view": None if match.state is None else _view_of(match, viewer),
        "prompt": None if viewer.seat is None else describe_prompt(match, viewer.seat),
    }


_last_shown: tuple[Match | None, str, Any] = None, "", None
"""A position and its public view. One is enough, since the viewers of a new position are served one after another."""


def _view_of(match: Match, viewer: Viewer) -> Any:
    global _last_shown
    view = match.terms.game.view
    if not isinstance(view, LayeredView):
        return view(match.state, viewer)
    shown, shown_hash, public = _last_shown
    if shown is not match or shown_hash != match.hash:  # A match may be moved on in place.
        _last_shown = match, match.hash, (public := view.public(match.state))
    return view.reveal(public, match.state, viewer)


def describe_prompt(match: Match, seat: int) -> dict[str, Any] | None:
    place = match.seats[seat]
    if place.question is None or (place.player and place.bot) or (prompt := match.prompt(seat)) is None:
        return None
    described: dict[str, Any] = {
        "id": place.question.id,
        "text": prompt.text,
        "deadline": timestamp(match.shown_deadline(seat)),
        "actions": [action.describe() for action in prompt.actions],
        "default": prompt.default and prompt.default.describe(),
        "turn": prompt.turn,
        "decision": prompt.decision,
    }
    if prompt.lapses:
        described["lapses"] = True
    if prompt.optional:
        described["optional"] = True
    return described


def describe_event(match: Match, record: Record, viewer: Viewer, names: Names) -> dict[str, Any]:
    """An event as one viewer sees it. `match` is at the record or any later position; its seats give the names."""
    return Telling(match, record, roster_of(match, names)).to(viewer)


class Telling:
    """One event, for any number of viewers. An effect that has no secret is narrated once for them all."""

    def __init__(self, match: Match, record: Record, roster: Roster) -> None:
        self._game, self._words = match.terms.game, roster.words
        self._event = event = record.event
        # A log is replayed before it is told, and replay refuses a type that it does not know.
        self._kind = MATCH_EVENTS[event["type"]]
        if self._kind.names_player:
            seat_names = list(roster.words.seat_names)
            seat_names[event["seat"]] = _seat_name(event["seat"], event["data"]["player"], None, roster.labels)
            self._words = Words(seat_names, roster.words.card_names)
        self._heading = {
            "seq": record.seq,
            "at": timestamp(event["at"]),
            "type": event["type"],
            "seat": event["seat"],
            "hash": record.hash,
            "key": record.key,
            "sig": record.sig,
        }
        if timeout := match.timeouts.get(record.seq):
            self._heading["timeout"] = _describe_timeout(timeout)
        self._open_effects: dict[int, dict[str, Any]] = {}

    def to(self, viewer: Viewer) -> dict[str, Any]:
        event, effects = self._event, []
        for number, effect in enumerate(event["effects"]):
            told = self._open_effects.get(number)
            if told is None:
                text = narrate_effect(self._game, effect, viewer, self._words)
                told = {"type": effect["type"], "public": effect["public"], "text": text}
                if "secret" not in effect:
                    self._open_effects[number] = told
                elif viewer.sees_secret_of(effect):
                    told["secret"] = effect["secret"]
            effects.append(told)
        described = self._heading | {"effects": effects}
        if not self._kind.secret_data or viewer.sees(event["seat"]):
            described["data"] = event["data"]
        return described


def _describe_timeout(timeout: Timeout) -> dict[str, Any]:
    """Explains a timeout.

    It gives nothing away: all of it was public at the time, in `waiting_for`, `banks` and the effects.
    """
    deadline, bank = timestamp(timeout.deadline) or "", timeout.bank / 1000
    spent = f"after the last {bank:,.10g} s of the bank" if bank else "with nothing in the bank"
    if timeout.may_lapse:
        rest = "for a decision that may lapse. It spends no bank and is no strike"
    elif timeout.strike:
        rest = f"{spent}. It is strike {timeout.strikes} of {STRIKES_FOR_A_STAND_IN}"
    else:
        rest = f"{spent}. It is no further strike, since this turn has had one"
    text = f"The deadline was {deadline[:-1].replace('T', ' ')} UTC, {rest}."
    return {"deadline": deadline, "bank": bank, "strike": timeout.strike, "strikes": timeout.strikes, "text": text}


def summarize(match: Match) -> dict[str, Any]:
    """A match's summary, as the match index holds it. It has no secret and no name."""
    return {
        "id": match.id,
        **_public_terms(match),
        "rated": match.rated,
        **({"held": True} if match.hold else {}),
        "creator": match.terms.creator,
        **({"title_of": match.terms.title_of} if match.terms.title_of else {}),
        "created_at": match.terms.created_at,
        "status": match.status.value,
        "seats": [_summarize_seat(match, number) for number in range(len(match.seats))],
        "outcome": match.outcome,
        "end": {"seq": match.seq, "hash": match.hash, "at": match.at} if match.status is Status.FINISHED else None,
    }


def name_seat(seat: dict[str, Any], players: Mapping[str, dict[str, Any]]) -> dict[str, Any]:
    """A seat with its player's name added. `players` are from `describe_players`."""
    if "foreign_player" in seat:
        shown = {name: value for name, value in seat.items() if name != "foreign_player"}
        return shown | {"player": {"id": seat["foreign_player"], "name": None}}
    if "reserved_for" in seat:
        seat = seat | {"reserved_name": label_of(players.get(seat["reserved_for"], {"name": None}))}
    player = seat["player"]
    return seat | {"player": players.get(player) or {"id": player, "name": None}} if player else seat


def _public_terms(match: Match) -> dict[str, Any]:
    data = match.terms.data
    shown = ("game", "rules", "commitment", "options", "pack", "pack_hash", "clock", "visibility", "parent")
    terms = {name: data[name] for name in shown if name in data}
    terms |= {"referee": match.terms.referee, "rated": match.terms.rated, "takebacks": match.terms.takebacks}
    if not match.terms.imported:
        terms |= {name: data[name] for name in ("tournament", "rematch_of", "strict") if name in data}
    return terms | {"imported": True} if match.terms.imported else terms


def _summarize_seat(match: Match, number: int) -> dict[str, Any]:
    """A seat for a summary. `player` is always a local account, so no read model credits an imported match to one."""
    seat = _describe_seat(match, number)
    if match.terms.imported and seat["player"]:
        return seat | {"player": None, "foreign_player": seat["player"]}
    return seat


def _describe_seat(match: Match, number: int) -> dict[str, Any]:
    seat = match.seats[number]
    described: dict[str, Any] = {"seat": number, "player": seat.player, "bot": seat.bot}
    if player := match.terms.reserved.get(number):
        described["reserved_for"] = player
    if seat.resigned:
        described["resigned"] = True
    if seat.key:
        described |= seat.key._asdict()
    return described
