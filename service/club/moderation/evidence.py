"""A report's copy of the talk that it is about. The server makes it, so no reporter can invent it."""

from collections.abc import Iterator, Sequence

import msgspec

from eonlog.events.redis.connection import Command, Redis
from eonlog.events.redis.redis_keys import TABLES
from eonlog.service.club.talk import Said

REPORTED_TALK = TABLES["reported-talk"]
"""Hash: by `REPORT SPEAKER`, so that erasing a bystander is one deletion."""

MOST_QUOTED = 20
MOST_OF_REPORTED = 60
MOST_COPIED = 100


def choose(talk: Sequence[Said], reported: str, complaint: str) -> list[Said]:
    """The reported player's newest messages, and those nearest to them.

    Some that the complaint quotes go first, so that a flood of later ones cannot push them out.
    """
    newest = [each for each in reversed(talk) if each.player == reported]
    quoted = sorted((each for each in newest if each.text in complaint), key=lambda each: -len(each.text))
    chosen = [*dict.fromkeys(each.seq for each in (*quoted[:MOST_QUOTED], *newest))][:MOST_OF_REPORTED]
    if not chosen:
        return []
    nearest = sorted(talk, key=lambda each: min(abs(each.seq - seq) for seq in chosen))
    return sorted(nearest[:MOST_COPIED])


def storing(report_id: str, copy: Sequence[Said]) -> Iterator[Command]:
    for speaker in speakers_in(copy):
        row = msgspec.json.encode([each for each in copy if each.player == speaker])
        yield "HSETNX", REPORTED_TALK, _field(report_id, speaker), row


def dropping(report_id: str, speakers: Sequence[str]) -> list[Command]:
    return [("HDEL", REPORTED_TALK, _field(report_id, speaker)) for speaker in speakers]


def read(redis: Redis, report_id: str, speakers: Sequence[str]) -> list[Said]:
    rows = redis.hmget(REPORTED_TALK, [_field(report_id, speaker) for speaker in speakers]) if speakers else []
    return sorted(each for row in rows if row for each in msgspec.json.decode(row, type=list[Said]))


def speakers_in(copy: Sequence[Said]) -> list[str]:
    return sorted({each.player for each in copy})


def _field(report_id: str, speaker: str) -> str:
    return f"{report_id} {speaker}"
