"""What must hold of a restored store. Each check gives a line for each thing that is wrong."""

from datetime import UTC, datetime

import orjson

from eonlog.events.exports.reading import read_export
from eonlog.events.redis.redis_keys import is_match
from eonlog.referee.tournaments.state import is_tournament
from tests.support.processes import eonlog

_EVENT_OF = {"join": "player_entered", "withdraw": "player_withdrew", "start": "tournament_started"}


def restore(backup, store_arguments, until=None):
    """Gives what the command printed."""
    moment = ["--until", datetime.fromtimestamp(until, UTC).isoformat()] if until else []
    ran = eonlog("restore", backup, "--json", *moment, *store_arguments)
    assert ran.returncode == 0, f"restore failed: {ran.stdout}{ran.stderr}"
    return orjson.loads(ran.stdout)


def save_logs(service, http, folder):
    """Every match and tournament, as an auditor gets it. Gives the exports by id."""
    folder.mkdir()
    exports = {}
    for stream, _ in service.store.heads():
        if is_match(stream) or is_tournament(stream):
            path = f"/v1/{'matches' if is_match(stream) else 'tournaments'}/{stream}/export"
            export = http.get(path).raise_for_status().content
            (folder / f"{stream}.jsonl").write_bytes(export)
            exports[stream] = read_export(export)
    return exports


def check_verified(folder, keyring):
    ran = eonlog("verify", folder, "--allow-unfinished", "--json", "--keyring", keyring)
    yield from (f"does not verify: {line}" for line in ran.stdout.splitlines() if not orjson.loads(line)["ok"])
    if ran.returncode:
        yield f"verify exits with {ran.returncode}: {ran.stderr}"


def check_one_cut(service, exports):
    """Whatever one part names is in the part that it names."""
    events = [record.event for export in exports.values() for record in export.records]
    for player in {event["data"].get(field) for event in events for field in ("player", "creator")} - {None}:
        if not service.accounts.get(player):
            yield f"{player} is in a log, and has no account"
    for event in events:
        if event["type"] == "round_started":
            tables = [
                table["match"]
                for each in exports[event["match"]].records[: event["seq"]]
                for table in each.event["data"].get("tables", ())
            ]
            yield from (f"{event['match']} lacks the match {each}" for each in tables if each not in exports)
    ledger = service.ledger
    entries = ledger.entries(range(ledger.tree().size))
    if len({entry.name for entry in entries}) < len(entries):
        yield "the ledger has a match twice"
    for entry in entries:
        if entry.match not in exports or tuple(exports[entry.match].records[-1].head) != (entry.seq, entry.hash):
            yield f"the ledger's entry for {entry.match} is not the end of a log"
    if (checkpoint := ledger.checkpoint()) and checkpoint.root != ledger.root(checkpoint.size):
        yield "the ledger's entries do not give its checkpoint"


def restored_until(export):
    """The time of its last event but for our own look, which exporting an unfinished match has added."""
    *earlier, last = (record.event for record in export.records[-2:])
    return (earlier[0] if last["type"] == "secrets_read" else last)["at"] / 1000


def check_nothing_later(exports, until):
    for stream, export in exports.items():
        if (late := restored_until(export) - until) > 0:
            yield f"{stream} has an event from {late:.3f} s after --until"


def check_writes(due, too_late, service, http, exports):
    """The store has the writes that are due, and none of those that came too late."""
    for write in due:
        if not _has(write, service, http, exports):
            yield f"{write.path} was acknowledged, and is lost"
    yield from (f"{write.path} came later, and is there" for write in too_late if _has(write, service, http, exports))


def _has(write, service, http, exports):
    reply, last_word = write.reply, write.path.rpartition("/")[2]
    if last_word == "players":
        return service.accounts.authenticate(reply["token"])
    if last_word == "messages":
        heard = http.get(write.path, headers={"Authorization": f"Bearer {write.token}"}).json().get("items", ())
        return (reply["seq"], reply["text"]) in [(each["seq"], each["text"]) for each in heard]
    stream = write.path.split("/")[3] if write.path.count("/") > 2 else reply["id"]
    records = exports[stream].records if stream in exports else []
    if receipt := reply.get("receipt"):
        return receipt in [record.receipt(stream) for record in records[receipt["seq"] - 1 : receipt["seq"]]]
    if is_tournament(stream) and last_word in _EVENT_OF:
        player, events = service.accounts.owner_of(write.token), [record.event for record in records]
        return any(e["type"] == _EVENT_OF[last_word] and e["data"].get("player", player) == player for e in events)
    return records


def check_still_erased(tokens, service):
    yield from ("an erased account came back" for token in tokens if service.accounts.authenticate(token))
