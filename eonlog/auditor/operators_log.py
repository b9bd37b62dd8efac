"""The audit's check of the operators' log: all that is new, and one page of the rest in turn."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from eonlog.auditor import fetching
from eonlog.auditor.fetching import LogRecord
from eonlog.auditor.state import Fault, State
from eonlog.client import Client
from eonlog.events.canonical import NotCanonical, digest
from eonlog.events.records import NO_EVENTS, Head, signed_text
from eonlog.events.redis.redis_keys import OPERATORS_LOG
from eonlog.events.signing.signatures import is_signed
from eonlog.projections.rulings import RULING_EVENTS
from eonlog.referee.verification.seals import by_id


@dataclass(frozen=True)
class Stretch:
    after: int
    records: Sequence[LogRecord]


@dataclass(frozen=True)
class Reading:
    newest: Stretch
    """From the saved head to the end, or else the whole log."""
    older: Stretch = Stretch(0, ())


def read(client: Client, state: State, everything: bool) -> Reading:
    saved = state.operators_log
    if saved.seq > 1 and state.imported_keys is not None and state.rulings is not None and not everything:
        newest = Stretch(saved.seq - 1, fetching.operators_log(client, saved.seq - 1))
        if newest.records and newest.records[0].hash == saved.hash:
            after = state.operators_log_recheck_from % saved.seq
            count = min(fetching.PAGE, saved.seq - after)
            return Reading(newest, Stretch(after, fetching.operators_log(client, after, count)))
    return Reading(Stretch(0, fetching.operators_log(client, 0)))


def check(reading: Reading, state: State, take_in: Callable[[list[LogRecord]], None]) -> str | None:
    """Records the log's flaws and its new head. Says so, if the log no longer holds the saved head.

    `take_in` is given the sound events that no earlier run has read, or all of them if the whole log was read.
    """
    newest, older, saved = reading.newest, reading.older, state.operators_log
    imported = set(state.imported_keys or ()) if newest.after else set()
    rulings = {each.seq: each for each in state.rulings or ()} if newest.after else {}
    sound_older, sound_newest = list(_sound_records(older, state)), list(_sound_records(newest, state))
    for record in (*sound_older, *sound_newest):
        if record.event.get("type") == "match_imported":
            imported.update(fetching.imported_keys(record))
        elif record.event.get("type") in RULING_EVENTS:
            rulings[record.event["seq"]] = fetching.logged_ruling(record)
    take_in([record for record in sound_newest if not (newest.after and record.hash == saved.hash)])
    # Pages overlap by one event, so that the link between them is checked too.
    reached = older.after + len(older.records) - 1
    state.operators_log_recheck_from = reached if older.after < reached < newest.after else 0
    state.imported_keys, state.rulings = sorted(imported), [rulings[seq] for seq in sorted(rulings)]
    hashes = [NO_EVENTS.hash, *(record.hash for record in newest.records)]
    state.operators_log = Head(newest.after + len(newest.records), hashes[-1])
    if newest.after or hashes[saved.seq : saved.seq + 1] == [saved.hash]:
        return None
    return f"The operators' log was rewritten or cut: its event {saved.seq} is no longer {saved.hash}."


def _sound_records(stretch: Stretch, state: State) -> Iterator[LogRecord]:
    keys, head = by_id(state.keys), NO_EVENTS
    if stretch.after and stretch.records:
        head = Head(stretch.after, str(stretch.records[0].event.get("prev")))
    for record in stretch.records:
        if cause := _flaw(record, head, keys):
            state.record(
                Fault("operators_log", f"Event {head.seq + 1} of the operators' log {cause}.", seq=head.seq + 1)
            )
        else:
            yield record
        # On past a flaw, from the record's own number: one that is acknowledged must not hide the next.
        seq = record.event.get("seq")
        head = Head(seq if type(seq) is int and 0 < seq < 2**53 else head.seq + 1, record.hash)


def _flaw(record: LogRecord, after: Head, keys: dict[str, str]) -> str | None:
    event, seq = record.event, after.seq + 1
    try:
        if digest(event) != record.hash:
            return "does not have its recorded hash"
    except NotCanonical:
        return "is not an event"
    if (event.get("match"), event.get("seq"), event.get("prev")) != (OPERATORS_LOG, seq, after.hash):
        return "does not follow the event before"
    if record.key not in keys or not is_signed(
        keys[record.key], signed_text(OPERATORS_LOG, seq, record.hash), record.sig
    ):
        return "is not signed by a trusted key"
    return None
