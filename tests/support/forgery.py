"""Ways to alter a log, without the signing key and with it."""

from dataclasses import replace

from eonlog.events.canonical import canonical
from eonlog.events.records import NO_EVENTS, Sealed
from tests.support.logs import KEY, signed


def events_of(export):
    return [record.event for record in export.records]


def first(events, event_type, where=lambda _: True):
    return next(event for event in events if event["type"] == event_type and where(event))


def edited(export, event):
    """With this event in place of the one that has its `seq`, under the old hash and signature."""
    records = list(export.records)
    records[event["seq"] - 1] = replace(records[event["seq"] - 1], body=canonical(event))
    return replace(export, records=records)


def resigned(export, events, key=KEY):
    """Numbered, chained and signed anew. Later prompt ids are repaired, so that they do not give the edit away."""
    hashes = {record.event["salt"]: record.hash for record in export.records}
    records, renamed, prev = [], {}, NO_EVENTS.hash
    for seq, event in enumerate(events, 1):
        event |= {"seq": seq, "prev": prev}
        data = event.get("data")
        if isinstance(data, dict) and isinstance(data.get("prompt"), str) and data["prompt"][-16:] in renamed:
            data["prompt"] = renamed[data["prompt"][-16:]].format(seat=data["prompt"].split("-")[1])
        sealed = Sealed.of(event)
        records.append(signed(sealed, key))
        prev = sealed.hash
        renamed[hashes.get(str(event.get("salt")), "")[:16]] = f"{seq}-{{seat}}-{prev[:16]}"
    return replace(export, records=records)


def rechained(export, events):
    """With every hash worked out again, and the old signatures."""
    pairs = zip(resigned(export, events).records, export.records, strict=True)
    return replace(export, records=[replace(new, key=old.key, sig=old.sig) for new, old in pairs])


def places(value, path=()):
    """The path of every member of a JSON value, at any depth."""
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for name, member in members:
        yield (*path, name)
        yield from places(member, (*path, name))


def change(value, path, make):
    for name in path[:-1]:
        value = value[name]
    value[path[-1]] = make(value[path[-1]])


def another(value):
    """A value like this one, and not the same."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, dict):
        return value | {"extra": 1}
    if isinstance(value, str):
        return ("1" if value.startswith("0") else "0") + value[1:]
    return 0 if value is None else [*value, 0] if isinstance(value, list) else value + 1


def failures(checks):
    return {check["name"]: check["seq"] for check in checks if not check["ok"]}
