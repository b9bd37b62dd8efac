"""`eonlog rehearse`."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field

import click

from eonlog.cli.options import store_options
from eonlog.cli.saved_logs import LeftOut, matches_in, read_match
from eonlog.cli.store import reach_existing_redis
from eonlog.events.exports.writing import Export
from eonlog.events.records import CorruptLog
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import connect
from eonlog.events.store.archive import Archive, ArchiveUnavailable
from eonlog.events.store.streams import Store
from eonlog.games.kit import plural
from eonlog.games.registry import installed_games
from eonlog.output import Unusable, json_option, notice, plain, print_json, progress
from eonlog.parallel import in_parallel, usable_cores
from eonlog.rehearsal.matches import Kind, Rehearsed, rehearse
from eonlog.rehearsal.stored import Choice, StoredMatches
from eonlog.service.admin.migrations import stored_version
from eonlog.settings import Settings

_Item = str | Export | LeftOut

_WORTH_A_PROCESS = 8
"""Matches."""
_ADVICE = {
    Kind.DIFFERS: "A log that differs would no longer verify. Raise the game's `rules`, and keep the old behaviour "
    "for matches of the old version. `eonlog scan` finds those that a bug has touched.",
    Kind.RAISES: "`eonlog.testing.from_log(FILE, at=EVENT)` gives a test the table after any event.",
    Kind.NOT_INSTALLED: "A game, and each version of its rules, must stay installed for as long as it has matches.",
}


@click.command("rehearse")
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@click.option(
    "--finished",
    type=click.IntRange(0),
    default=1000,
    show_default=True,
    help="How many of the store's newest finished matches to take.",
)
@click.option("--processes", "cores", type=click.IntRange(1, 256), help="How many to use. Default: one for each core.")
@json_option
@store_options
def rehearse_command(
    settings: Settings, sources: tuple[str, ...], finished: int, cores: int | None, as_json: bool
) -> None:
    """Try the installed rules on real matches, before a deploy.

    It runs every event again and compares, and lets bots play each unfinished match on in memory. A source is an
    export or a folder of them. With none, it reads the store, and writes nothing. Exits with 1 if a match fails, or
    else with 2 if one cannot be read.
    """
    report = _Report()
    with (
        _items(settings, sources, finished) as (count, items),
        progress("Rehearsing", count) as advance,
        closing(in_parallel(_rehearse, items, min(cores or usable_cores(), count // _WORTH_A_PROCESS))) as results,
    ):
        for result in results:
            report.add(result)
            advance()
    if sources and not (report.counts["matches"] or report.left_out):
        raise Unusable("The sources hold no match.")
    (report.print_json if as_json else report.print)()
    sys.exit(1 if report.failed else 2 if report.left_out else 0)


@contextmanager
def _items(settings: Settings, sources: tuple[str, ...], finished: int) -> Iterator[tuple[int, Iterable[_Item]]]:
    if sources:
        files = matches_in(sources)
        yield len(files), files
        return
    with reach_existing_redis(settings) as (reachable, _):
        redis = connect(reachable.redis or "")
        if not redis.exists(redis_keys.INSTALLATION):
            raise Unusable("Eonlog has never run on this store. Pass the --data or --redis of `serve`, or a source.")
        stored_version(redis)  # It refuses a store of a newer release.
        stored, choice = StoredMatches(Store(redis), Archive(settings.archive_place)), Choice(finished)
        for listed in stored.listed():
            choice.offer(listed)
        matches = choice.matches()
        yield len(matches), (_read(stored, match) for match in matches)


def _read(stored: StoredMatches, match: str) -> Export | LeftOut:
    try:
        return stored.export(match)
    except (CorruptLog, ArchiveUnavailable) as error:
        return LeftOut(f"{match} cannot be read. {error}")


def _rehearse(item: _Item) -> Rehearsed | LeftOut | None:
    export = read_match(item)
    if not isinstance(export, Export):
        return export
    try:
        return rehearse(export, installed_games())
    except CorruptLog as error:
        return LeftOut(f"{item}: {error}" if isinstance(item, str) else str(error))


@dataclass
class _Report:
    counts: Counter[str] = field(default_factory=Counter)
    failed: list[Rehearsed] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    resumable: list[str] = field(default_factory=list)

    def add(self, result: Rehearsed | LeftOut | None) -> None:
        if isinstance(result, LeftOut):
            self.left_out.append(plain(result.cause))
        elif result:
            self.counts["matches"] += 1
            self.counts["unfinished"] += not result.finished
            self.counts["under_older_rules"] += result.older_rules and not result.finished
            if result.failure:
                self.failed.append(result)
            elif result.held:
                self.resumable.append(result.match)

    def print_json(self) -> None:
        failures = [
            {"match": each.match, "game": each.game, "finished": each.finished, "held": each.held, **asdict(failure)}
            for each in self.failed
            if (failure := each.failure)
        ]
        counts = {name: self.counts[name] for name in ("matches", "unfinished", "under_older_rules")}
        lists = {"failures": failures, "resumable": self.resumable, "left_out": self.left_out}
        print_json({"ok": not (self.failed or self.left_out), **counts, **lists})

    def print(self) -> None:
        kinds = set()
        for each in self.failed:
            if failure := each.failure:
                kinds.add(failure.kind)
                status = "finished" if each.finished else "held" if each.held else "unfinished"
                where = f"{'after' if failure.playing_on else 'at'} event {failure.seq}"
                click.echo(plain(f"FAILED  {each.match} ({each.game}, {status}) {where}. {failure.detail}"))
        for match in self.resumable:
            click.echo(plain(f"HELD    {match} plays on to its end. Resume it once this code is deployed."))
        for cause in self.left_out:
            notice(f"Error: {cause}")
        counts, failed = self.counts, len(self.failed)
        unread = f", {len(self.left_out):,} could not be read" if self.left_out else ""
        click.echo(
            f"{plural(counts['matches'], 'match', 'matches')} rehearsed, {counts['unfinished']:,} of them unfinished: "
            f"{counts['matches'] - failed:,} passed, {failed:,} failed{unread}."
        )
        if older := counts["under_older_rules"]:
            click.echo(f"Unfinished matches that keep an older version of the rules: {older:,}.")
        for advice in (text for kind, text in _ADVICE.items() if kind in kinds):
            click.echo(advice)
