"""Reads logs as rows, and checks them. What is left of a damaged one is the only evidence, so it is copied too."""

from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256

from eonlog.events.canonical import digest
from eonlog.events.records import NO_EVENTS, CorruptLog, Head, Record, chained
from eonlog.events.redis import redis_keys
from eonlog.events.signing.keyring import Keyring
from eonlog.events.store.archive import Archive, ArchiveUnavailable, export_in, file_name
from eonlog.events.store.operators_check import OperatorsCheck
from eonlog.events.store.places import Place
from eonlog.events.store.streams import Store, Tail, record_of
from eonlog.parallel import in_batches, in_threads
from eonlog.projections.matches.cache import Matches
from eonlog.service.admin.backups.files import ARCHIVE
from eonlog.service.admin.backups.rows import LOG, Row, words_of

_EVENTS_A_READ = 256
_READS_AT_ONCE = 32


class LogCopier:
    def __init__(self, store: Store, archive: Archive, matches: Matches, keyring: Keyring, target: Place) -> None:
        self._store = store
        self._archive = archive
        self._matches = matches
        self._keyring = keyring
        self._target = target
        self._is_archive_away = False
        self.left_out: dict[str, str] = {}
        self.damaged: dict[str, str] = {}
        self.files: dict[str, str] = {}
        """The hashes of the archived files that the backup has already, as far as they are known."""
        self.archived: set[str] = set()

    def whole(self, streams: Iterable[str]) -> Iterator[Row | None]:
        """A row with all of each stream, or None if it cannot be read."""
        return in_threads(self._whole, streams)

    def afresh(self, streams: Iterable[str]) -> Iterator[Row | None]:
        """As `whole`, for adding to a backup.

        An archive that is away is not waited for, so that new moves are still copied.
        """
        return in_threads(self._whole_if_archive_answers, [each for each in streams if each not in self.archived])

    def ends(self, new: Mapping[str, range]) -> Iterator[Row]:
        """Rows with the events of these `seq`s. A forged note may name any, so the logs' heads bound them."""
        for streams in in_batches((each for each in new if each not in self.archived), _READS_AT_ONCE):
            pipeline = self._store.redis.pipeline(transaction=False)
            for stream in streams:
                # Read the event before too, which the first must follow. With its name in bytes, the command gets a
                # plain reply.
                span = f"{max(0, new[stream].start - 1)}-0", f"{max(0, new[stream].stop - 1)}-0"
                pipeline.execute_command(b"XRANGE", redis_keys.log(stream), *span, "COUNT", _EVENTS_A_READ)
            for stream, page in zip(streams, pipeline.execute(), strict=True):
                try:
                    if row := self._end(stream, new[stream], page):
                        yield row
                except (CorruptLog, ArchiveUnavailable) as error:
                    self._note(self.left_out, stream, error)

    def _end(self, stream: str, seqs: range, page: list[tuple[bytes, list[bytes]]]) -> Row | None:
        records = [_record_in(stream, *entry) for entry in page]
        while len(page) == _EVENTS_A_READ and records[-1].seq < seqs.stop - 1:
            span = f"({page[-1][0].decode()}", f"{seqs.stop - 1}-0", "COUNT", _EVENTS_A_READ
            page = self._store.redis.execute_command(b"XRANGE", redis_keys.log(stream), *span)
            records += (_record_in(stream, *entry) for entry in page)
        if not records or records[-1].seq != seqs.stop - 1:
            seqs = range(seqs.start, min(seqs.stop, self._store.head(stream).seq + 1))
            if not self._store.length(stream) and (tail := self._matches.stored(stream)) and tail.archived:
                records = tail.records[max(0, seqs.start - 2) : seqs.stop - 1]
        before = records[0].head if records and records[0].seq == seqs.start - 1 else NO_EVENTS
        if not seqs or not (records := [each for each in records if each.seq in seqs]):
            if seqs:
                raise CorruptLog(stream, seqs.start, "the store does not have it")
            return None
        try:
            self._check(stream, records, before, seqs)
        except CorruptLog as error:
            if stream == redis_keys.OPERATORS_LOG:
                self._inspect_operators_log()
            else:
                self._note(self.damaged, stream, error)
        return _row(stream, records[-1].head, records, max(0, seqs.start - 1))

    def _check(self, stream: str, records: list[Record], before: Head, seqs: range) -> None:
        for _ in chained(stream, records, before):
            pass
        if records[-1].seq != seqs[-1]:
            raise CorruptLog(stream, records[-1].seq + 1, "the log does not end where it was last appended to")
        unsigned = next((each for each in records if not self._keyring.has_signed(stream, each)), None)
        if unsigned and self._matches.imports.foreign_keys(stream, records[-1].head) is None:
            raise CorruptLog(stream, unsigned.seq, "it is not signed by a key in the keyring")

    def _whole_if_archive_answers(self, stream: str) -> Row | None:
        try:
            if not self._is_archive_away:
                return self._whole(stream)
        except ArchiveUnavailable:
            self._is_archive_away = True
        self.left_out[stream] = "The archive could not be reached."
        return None

    def _whole(self, stream: str) -> Row | None:
        if stream == redis_keys.OPERATORS_LOG:
            return self._operators_log()
        try:
            if (tail := self._store.read(stream)) is None:
                return None
            row = self._file(stream, tail.head) if tail.archived else _row(stream, tail.head, tail.records)
        except CorruptLog as error:
            self._note(self.left_out, stream, error)
            return None
        self.left_out.pop(stream, None)
        self.damaged.pop(stream, None)
        try:
            if not tail.archived:
                self._matches.check(stream, tail)
        except CorruptLog as error:
            self._note(self.damaged, stream, error)
        return row

    def _operators_log(self) -> Row | None:
        """The operators' log as a row, damaged or not: one bad entry must not keep later ones out of every backup."""
        check, name = OperatorsCheck(self._store, self._keyring), redis_keys.OPERATORS_LOG
        end = check.end()
        # Of entries that share a `seq`, keep the oldest. A restore could store only one.
        by_seq = {record.seq: record for _, record in check.stored() if 0 < record.seq <= end.head.seq}
        self.left_out.pop(name, None)
        self._inspect_operators_log()
        return _row(name, end.head, [*reversed(by_seq.values())]) if end.head.seq else None

    def _inspect_operators_log(self) -> None:
        """Note whether the operators' log has damage that no operator has closed."""
        self.damaged.pop(redis_keys.OPERATORS_LOG, None)
        try:
            OperatorsCheck(self._store, self._keyring).inspect()
        except CorruptLog as error:
            self.damaged[redis_keys.OPERATORS_LOG] = str(error)

    def _file(self, stream: str, head: Head) -> Row:
        """Copy an archived match's file, and give its row.

        A damaged one is left out: a restore would put it over a sound one.
        """
        name = file_name(stream, head)
        if (copied := self.files.get(name)) is None:
            data = self._archive.file_of(stream, head)
            export = export_in(data, stream)
            self._matches.check(stream, Tail(head, list(export.records), archived=True))
            if export.match != stream or digest(export.pack) != export.records[0].event["data"]["pack_hash"]:
                raise CorruptLog(stream, 1, "its file in the archive has the header of another log")
            copied = self._keep(f"{ARCHIVE}/{name}", data)
        self.archived.add(stream)
        return Row(LOG, stream, {"head": head, "archived": copied})

    def _keep(self, name: str, data: bytes) -> str:
        if not self._target.create(name, data):  # The file there differs from this one, which has just been checked.
            self._target.put(name, data)
        return sha256(data).hexdigest()

    def _note(self, faults: dict[str, str], stream: str, error: Exception) -> None:
        faults[stream] = str(error)
        if isinstance(error, CorruptLog):
            self._matches.damage.note(stream, error)


def _row(stream: str, head: Head, records: list[Record], after: int | None = None) -> Row:
    return Row(LOG, stream, {"head": head, "records": [*map(words_of, records)]}, after)


def _record_in(stream: str, entry_id: bytes, words: list[bytes]) -> Record:
    """An entry as a record. If its hash and signature cannot be read, they are empty."""
    try:
        return record_of(stream, entry_id, words[1], words[3])
    except (CorruptLog, IndexError):
        return Record(int(entry_id.partition(b"-")[0]), words[1], "", "", "")
