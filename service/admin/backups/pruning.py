"""Merges the cuts that are too old into a base, and joins small files. It may be killed, and two may run at once.

A file is deleted only if its contents are in another that was seen to be whole, and no future file can name it.
"""

from dataclasses import replace

from eonlog.service.admin.backups.cuts import DamagedBackup, Header, Part, signed
from eonlog.service.admin.backups.files import BASES, CUTS, PARTS, Backup, Listing, RowWriter, Span, base_name
from eonlog.service.admin.backups.rows import BadBackup, Sieve

JOINED_AT_ONCE = 200
_MOST_BYTES_JOINED = 4 << 20


def prune(backup: Backup, now: int) -> None:
    """Prune a backup. `DamagedBackup` if it meets damage that no whole cut has made good."""
    if newest := backup.end().newest:
        try:
            _merge(backup, backup.listing(), newest, now)
            _join(backup, backup.listing(), newest)
        finally:
            _sweep(backup, backup.listing())


def _merge(backup: Backup, listing: Listing, newest: Header, now: int) -> None:
    """Merge the cuts, up to the first that is young enough to keep, into a new base. No older state then remains."""
    sieve, kept, sifted_at = Sieve(), list[Part](), now
    damage: BadBackup | None = None
    for count, cut in enumerate(backup.cuts(listing)):
        if isinstance(cut, BadBackup):
            damage = cut
            continue
        end = cut.header
        is_last = end.number >= newest.number or now - newest.kept_ms + newest.slack_ms <= end.at <= now
        if is_last and not count:
            return
        if end.whole:
            # Lasting parts are most of a base, and hold no names, so they are sifted only now and then.
            sifted_at = end.sifted_at if 0 <= now - end.sifted_at < newest.kept_ms // 2 else now
            sieve, kept, damage = Sieve(), [part for part in end.parts if part.is_lasting and sifted_at != now], None
        try:
            for row in () if damage else backup.rows(cut, lasting=not (end.whole and kept)):
                sieve.add(row)
        except DamagedBackup as found:
            damage = found
        if is_last and not damage:
            written = RowWriter(backup.place, BASES, listing.base + 1)
            for row in sieve.standing(now):
                written.add(row)
            base = replace(end, start=end.number, parts=kept, sifted_at=sifted_at)
            backup.create(base_name(listing.base + 1), base, written)
            return
    if damage:
        raise damage


def _join(backup: Backup, listing: Listing, newest: Header) -> None:
    """Join files of single cuts, so that a restore or a listing need not go through one for every few seconds."""
    single = [span for span in listing.needed()[:-1] if newest.start <= span.first == span.last]
    while len(single) >= JOINED_AT_ONCE:
        first, joined = single[0].first, bytearray()
        for count, span in enumerate(single, 1):
            joined += (file := backup.read(span.name))
            backup.cuts_in(file, span.name, span)  # A damaged one would spoil the rest.
            if len(joined) > _MOST_BYTES_JOINED or single[count : count + 1] != [Span(span.last + 1, span.last + 1)]:
                break
        backup.place.create(Span(first, span.last).name, bytes(joined))
        del single[:count]


def _sweep(backup: Backup, listing: Listing) -> None:
    name = base_name(listing.base)
    base = backup.cuts_in(backup.read(name), name, None)[0].header if listing.base else None
    merged, needed = base.number if base else 0, listing.needed()
    spare = set(listing.spans).difference(needed)
    for span in needed[:-1]:
        held = [each for each in spare if span.first <= each.first and each.last <= span.last]
        if held and backup.cuts_of(span):
            for each in held:
                backup.place.delete(each.name)
        if span.first <= merged:
            if span.last > merged:
                rest = (signed(cut, backup.keyring) for cut in backup.cuts_of(span) if cut.header.number > merged)
                backup.place.put(Span(merged + 1, span.last).name, b"".join(rest))
            backup.place.delete(span.name)
    for older in (f"{BASES}/{each}" for each in backup.place.names(BASES)):
        if older < name:
            backup.place.delete(older)
    in_use = {part.name for part in base.parts} if base else set()
    for name in backup.place.names(PARTS):
        owner, _, rest_of_name = name.partition("-")
        number = rest_of_name.partition("-")[0]
        is_past = number.isdecimal() and int(number) <= {CUTS: merged, BASES: listing.base}.get(owner, -1)
        if is_past and f"{PARTS}/{name}" not in in_use:
            backup.place.delete(f"{PARTS}/{name}")
    for folder in (CUTS, BASES, PARTS):
        backup.place.drop_drafts(folder)
