"""What must hold when the run is over. Each check gives a line for each thing that is wrong."""

from collections import Counter

import orjson

from eonlog.events.ledger.entries import Ledger
from eonlog.projections import blocks, match_index
from eonlog.projections.ratings.tables import RATINGS
from eonlog.referee.duties import ABANDONED_AFTER_MS
from eonlog.referee.replay import ANSWERS
from eonlog.referee.verification import verify

READ_MODELS = [
    match_index.ROWS,
    match_index.INDEX,
    match_index.FINISHED,
    *(RATINGS.key("live", name) for name in ("standings", "totals", "board", "history")),
]
_ALARMS = ("request_failed", "job_failed", "match_stuck", "dispatcher_failed", "corrupt_log", "ledger_rolled_back")
_ALARMS += ("ledger_refused_match", "archive_refused_match", "archive_unavailable", "match_unreadable", "Traceback")
_ALARMS += ("process_failed",)


def check_logs(evidence, exports, games, keys):
    yield from evidence.surprises
    for match_id in evidence.matches.keys() ^ exports.keys():
        yield f"{match_id} is {'stored, and was never created' if match_id in exports else 'gone'}"
    for match_id, export in exports.items():
        if not (verdict := verify(export, games, keys=keys)).ok:
            yield f"{match_id} does not verify: {verdict.explain()}"
        events = [record.event for record in export.records]
        is_abandoned = events[-1]["data"].get("outcome", {}).get("reason") == "abandoned"
        if is_abandoned and events[-1]["at"] - events[-2]["at"] >= ABANDONED_AFTER_MS:
            yield f"{match_id} was ended by a jump of the clock"
        answered = Counter(event["data"]["prompt"] for event in events if event["type"] in ANSWERS)
        yield from (f"{match_id}: the prompt {each} was answered twice" for each, n in answered.items() if n > 1)
        if evidence.frames[match_id] != [tuple(record.head) for record in export.records]:
            yield f"{match_id}: its stream was not its log"
    records = {(match_id, record.seq): record for match_id, export in exports.items() for record in export.records}
    for receipt, prompt_id in evidence.receipts:
        record = records.get((receipt["match"], receipt["seq"]))
        if not record or record.receipt(receipt["match"]) != receipt:
            yield f"{receipt['match']}: the receipt for event {receipt['seq']} is not in the log"
        elif prompt_id and record.event["data"].get("prompt") != prompt_id:
            yield f"{receipt['match']}: the receipt for event {receipt['seq']} is of another prompt"
    for match_id, seq in evidence.seen - records.keys():
        yield f"{match_id}: event {seq} was read, and is not in the log"


def check_ledger(redis, exports):
    ledger = Ledger(redis)
    leaves = sorted((entry.match, entry.seq, entry.hash) for entry in ledger.entries(range(ledger.tree().size)))
    if leaves != sorted((match_id, *export.records[-1].head) for match_id, export in exports.items()):
        yield "the ledger does not have each match's end exactly once"


def read_models(redis):
    """JSON is compared as values, since a row made from a stored event has its keys in another order.

    Blocks are compared as lines, since where they part depends on the order in which the lines came.
    """
    return {key: _contents(redis, key) for key in READ_MODELS}


def _contents(redis, key):
    if redis.type(key) == b"hash":
        read = match_index.summary_in if key == match_index.ROWS else orjson.loads
        return {field: read(value) for field, value in redis.hgetall(key).items()}
    return [line for block in redis.zrange(key, 0, -1) for line in blocks.lines_in(block)]


def check_rebuilt(live, rebuilt):
    if not live[match_index.ROWS]:
        yield "the match index is empty"
    yield from (f"{key} was rebuilt otherwise" for key in READ_MODELS if live[key] != rebuilt[key])


def check_process_logs(parts):
    for part in parts:
        said = part.log.read_text(errors="replace")
        yield from (f"{part.log.name} has {alarm} {said.count(alarm)} times" for alarm in _ALARMS if alarm in said)
