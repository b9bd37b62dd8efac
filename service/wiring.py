"""Builds the parts of one process, and gives each what it needs.

Only routes, tasks and commands use the whole `Service`.
"""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from eonlog.events.ledger.entries import Ledger
from eonlog.events.ledger.notary import Notary, SignedBefore
from eonlog.events.ledger.witnessing.store import CosignatureStore
from eonlog.events.redis import redis_keys
from eonlog.events.redis.clock import RedisClock
from eonlog.events.redis.connection import TIMEOUT_SECONDS, Redis, connect, connect_queue
from eonlog.events.redis.private_socket import private_url
from eonlog.events.redis.replicas import Replicas
from eonlog.events.signing.installation import open_keyring
from eonlog.events.store.archive import Archive
from eonlog.events.store.bookmarks import Bookmarks
from eonlog.events.store.feed import Feed
from eonlog.events.store.heartbeats import Heartbeats
from eonlog.events.store.operators_log import OperatorsLog
from eonlog.events.store.packs import PackStore
from eonlog.events.store.schedule import Schedule
from eonlog.events.store.streams import Store
from eonlog.events.store.uptime import Uptime
from eonlog.games.registry import Games, installed_games
from eonlog.projections.follower import Follower
from eonlog.projections.ledger_intake import LedgerIntake
from eonlog.projections.ledger_source import SignedEntries
from eonlog.projections.match_index import MatchIndex
from eonlog.projections.matches.cache import Matches
from eonlog.projections.matches.packs import Packs
from eonlog.projections.other_logs import OtherLogs
from eonlog.projections.plug_ins.installed import PlugIns
from eonlog.projections.plug_ins.logs import Logs
from eonlog.projections.projection import Projection
from eonlog.projections.ratings.tables import Ratings
from eonlog.projections.rulings import Rulings
from eonlog.projections.tournaments.logs import TournamentLogs
from eonlog.projections.tournaments.standings import Standings
from eonlog.referee.drafting import Sources
from eonlog.referee.event_types import EVENT_TYPES, LogKind
from eonlog.rehearsal.verdicts import Verdicts
from eonlog.service.accounts.invitations import Invitations
from eonlog.service.accounts.records import Accounts
from eonlog.service.accounts.recovery import Recovery
from eonlog.service.accounts.revocation_file import RevocationFile
from eonlog.service.accounts.revocations import Revocations
from eonlog.service.accounts.sign_ups import SignUps
from eonlog.service.acts import Acts
from eonlog.service.admin.archive_queue import ArchiveQueue
from eonlog.service.admin.archiving import Archivist
from eonlog.service.admin.backups.making import BackupMaker
from eonlog.service.admin.backups.reapplying import Reapplier
from eonlog.service.admin.backups.restoring import BackupRestorer
from eonlog.service.admin.backups.status import BackupStatus
from eonlog.service.admin.damaged_logs import DamagedLogs
from eonlog.service.admin.erasure import Erasure
from eonlog.service.admin.importing import Importer
from eonlog.service.admin.log_review import LogReview
from eonlog.service.admin.migrations import migrate
from eonlog.service.admin.progress import Progress, no_progress
from eonlog.service.admin.rebuilding import Rebuilder
from eonlog.service.admin.results import Results
from eonlog.service.club.moderation.moderator import Moderator
from eonlog.service.club.moderation.reports import Reports
from eonlog.service.club.moderation.title_removals import TitleRemovals
from eonlog.service.club.notices.agenda import Agenda
from eonlog.service.club.notices.inboxes import Inboxes
from eonlog.service.club.notices.noticing import Noticing
from eonlog.service.club.seeks.board import Board
from eonlog.service.club.seeks.matchmaker import Matchmaker
from eonlog.service.club.talk import Talk
from eonlog.service.club.tournaments.commands import TournamentCommands
from eonlog.service.club.tournaments.director import Director
from eonlog.service.club.tournaments.queries import TournamentQueries
from eonlog.service.club.tournaments.rulings import TournamentRulings
from eonlog.service.club.tournaments.writer import TournamentWriter
from eonlog.service.feed.items import Items
from eonlog.service.feed.pages import Pages
from eonlog.service.feed.readers import FeedReaders
from eonlog.service.limits.allowances import Allowances
from eonlog.service.live.listener import Listener
from eonlog.service.live.streams import MatchStreams
from eonlog.service.live.waiting import Waiting
from eonlog.service.matches.advice import Advice
from eonlog.service.matches.agreements import Agreements
from eonlog.service.matches.audit_jobs import AuditJobs
from eonlog.service.matches.audits import Audits
from eonlog.service.matches.commands import Commands
from eonlog.service.matches.cursors import Cursors
from eonlog.service.matches.due_work import DueWork
from eonlog.service.matches.looks import Looks
from eonlog.service.matches.queries import Queries
from eonlog.service.matches.quotas import MatchQuota
from eonlog.service.matches.rendering import Renderer
from eonlog.service.matches.timekeeping import Timekeeper
from eonlog.service.matches.titles import Titles
from eonlog.service.matches.writer import MatchWriter
from eonlog.service.metrics.counting import Metrics
from eonlog.service.metrics.lag import Lag
from eonlog.service.sign_in.sign_ins import SignIns
from eonlog.service.webhooks import addresses
from eonlog.service.webhooks.outbox import ENDING_SPACE, TURN_SPACE, Outbox
from eonlog.service.webhooks.queueing import EndingWebhooks, Seating, TurnWebhooks
from eonlog.service.webhooks.subscriptions import Subscriptions
from eonlog.settings import Settings, SettingsError

if TYPE_CHECKING:
    from eonlog.service.sign_in.id_tokens import IdTokens

_NOTES_KEPT_FOR_BACKUP_MS = 3_600_000
"""With a backup, notes are kept at least this long: one whose bookmark is gone must copy everything again."""


def _id_tokens(settings: Settings) -> "IdTokens":
    """The checker of id tokens. It is imported here, so that a service with no provider never loads its libraries."""
    from eonlog.service.sign_in.id_tokens import IdTokens
    from eonlog.service.sign_in.provider import Provider

    return IdTokens(Provider(settings))


class Service:
    """All of a process's parts.

    Redis, the time, chance and the resolver are passed in, so tests need no server and never sleep.
    """

    def __init__(
        self,
        settings: Settings,
        redis: Redis,
        *,
        now: Callable[[], int] | None = None,
        games: Games | None = None,
        sources: Sources | None = None,
        resolve: Callable[[str], Sequence[str]] = addresses.resolve,
    ) -> None:
        self.settings = settings
        self.redis = redis
        clock = RedisClock(redis)
        self.now = now or clock
        self.uptime = Uptime(redis, self.now, (lambda: None) if now else clock.measure)
        self.games = games or installed_games()
        self._wire_storage()
        self._wire_accounts(resolve)
        self._wire_projections()
        self._wire_play(sources or Sources(salt=lambda: os.urandom(16).hex()))
        self._wire_public_feed()
        self._wire_tournaments()
        self._wire_moderation()
        self._wire_company()
        self._wire_admin()

    @classmethod
    def open(cls, settings: Settings, *, even_if_retired: bool = False, progress: Progress = no_progress) -> Self:
        if not settings.redis:
            raise SettingsError("Set EONLOG_REDIS to a Redis URL, or run `eonlog serve`, which starts its own.")
        redis = connect(settings.redis, min_replicas=settings.min_replicas)
        if redis.exists(redis_keys.RESTORING):
            raise SettingsError("A restore into this store has not finished. Wait for it, or run it again.")
        if redis.exists(redis_keys.RETIRED) and not even_if_retired:
            raise SettingsError(
                "`eonlog backup --final` has retired this store, so that no two go on with one ledger. "
                "Restore that backup into a new store, and use the new one."
            )
        open_keyring(redis, settings.keyring_path)  # First, so that a host with another store's keys migrates nothing.
        migrate(redis, progress)
        service = cls(settings, redis)
        service.revocations.open()
        return service

    def _wire_storage(self) -> None:
        settings, redis = self.settings, self.redis
        self.keyring = open_keyring(redis, settings.keyring_path)
        self.replicas = Replicas(redis, settings.min_replicas)
        self.store = Store(redis)
        self.feed = Feed(redis, max(settings.feed_ms, _NOTES_KEPT_FOR_BACKUP_MS if settings.backup_to else 0))
        self.schedule = Schedule(redis)
        self.heartbeats = Heartbeats(redis)
        self.packs = Packs(PackStore(redis))
        self.operators_log = OperatorsLog(self.store, self.keyring, self.now, EVENT_TYPES[LogKind.OPERATORS])
        self.acts = Acts(self.operators_log, self.feed)
        self.archive = Archive(settings.archive_place)
        self.matches = Matches(self.store, self.keyring, self.games, self.packs, self.archive.records)
        self.ledger = Ledger(redis)
        self.rulings = Rulings(redis)
        self.cosignatures = CosignatureStore(redis, self.ledger)
        signed_before = SignedBefore(settings.data_folder / "checkpoints")
        self.notary = Notary(self.ledger, self.keyring, self.operators_log, self.replicas.confirm, signed_before)
        # Whoever passes in a Redis client of their own calls `flush` themselves, and is spared a thread that outlives
        # it.
        self.metrics = Metrics(redis, self.now, flushes_itself=settings.redis is not None)

    def _wire_accounts(self, resolve: Callable[[str], Sequence[str]]) -> None:
        self.allowances = Allowances(self.redis, self.now, self.settings.limit_factor)
        folder = self.settings.data_folder
        is_private = self.settings.redis in (None, private_url(folder))
        self.revocations = Revocations(self.redis, RevocationFile(folder), is_private, self.now)
        self.accounts = Accounts(self.redis, self.acts, self.revocations, self.now)
        self.invitations = Invitations(self.redis, self.acts, self.revocations, self.now)
        self.sign_ups = SignUps(
            self.redis, self.accounts, self.invitations, self.allowances, self.keyring, self.settings.sign_up
        )
        self.sign_ins = SignIns(self.redis, self.accounts, self.sign_ups, self.settings.oidc_issuer, self.now)
        self.id_tokens = _id_tokens(self.settings) if self.settings.oidc_issuer else None
        self.recovery = Recovery(self.accounts)
        self.address_guard = addresses.AddressGuard(self.settings.networks("webhook_allow"), resolve)
        self.subscriptions = Subscriptions(self.redis, self.accounts, self.address_guard, self.allowances, self.now)

    def _wire_projections(self) -> None:
        redis, feed, matches = self.redis, self.feed, self.matches
        self.match_index = MatchIndex(redis, feed, matches)
        self.ratings = Ratings(redis, SignedEntries(self.ledger, self.rulings))
        self.tournament_logs = TournamentLogs(self.store, self.keyring, matches)
        self.standings = Standings(redis, feed, self.tournament_logs)
        self.inboxes = Inboxes(redis, self.subscriptions, self.now)
        for_webhooks = matches, Seating(matches), self.subscriptions, self.now
        # In the order in which they are rebuilt.
        projections: list[Projection[Any]] = [
            ArchiveQueue(feed, self.store),
            LedgerIntake(
                feed, matches, self.tournament_logs, self.keyring, self.ledger, self.notary, self.replicas.confirm
            ),
            self.match_index,
            self.ratings,
            self.standings,
            Noticing(
                feed,
                self.inboxes,
                matches,
                self.tournament_logs,
                self.accounts,
                self.operators_log,
                self.match_index,
            ),
            TurnWebhooks(feed, Outbox(redis, TURN_SPACE), *for_webhooks),
            EndingWebhooks(feed, Outbox(redis, ENDING_SPACE), *for_webhooks),
        ]
        self.followers = {projection.name: Follower(redis, projection) for projection in projections}
        self.followers[self.acts.name] = self.acts.follower
        self.feed_followers = [follower for follower in self.followers.values() if follower.source is feed]
        self.other_logs = OtherLogs(self.tournament_logs, self.operators_log.check)
        self.plug_ins = PlugIns(feed, Logs(matches, self.other_logs), self.now)
        self.lag = Lag(self.now, self.schedule, self.heartbeats, [*self.followers.values()], self.plug_ins)

    def _wire_play(self, sources: Sources) -> None:
        matches, accounts, games, index = self.matches, self.accounts, self.games, self.match_index
        timekeeper = Timekeeper(self.uptime, self.now, sources)
        self.writer = MatchWriter(self.store, self.keyring, matches, timekeeper, self.metrics)
        self.titles = titles = Titles(self.redis)
        follower = self.followers[index.name]
        self.looks = Looks(matches, self.writer, self.operators_log)
        self.queries = Queries(
            matches,
            index,
            follower,
            accounts,
            games,
            self.looks,
            titles,
            self.ledger,
            self.rulings,
            Cursors(self.keyring),
        )
        self.quota = MatchQuota(self.store, self.now, index, self.allowances)
        self.commands = Commands(
            self.writer, self.queries, matches, games, self.packs, self.quota, accounts, self.acts, titles
        )
        self.agreements = Agreements(self.commands, self.queries, self.store, self.packs, accounts)
        self.due_work = DueWork(self.writer, matches, self.schedule, self.metrics, timekeeper)
        self.advice = Advice(self.redis, matches, self.queries, self.allowances, self.heartbeats, self.now)
        self.audits = Audits(matches, self.queries, self.keyring, games, self.packs.store)
        queue = partial(connect_queue, self.settings.redis or "", self.settings.queue_redis, TIMEOUT_SECONDS)
        self.audit_jobs = AuditJobs(self.audits, self.keyring, self.heartbeats, self.now, queue)
        self.renderer = Renderer(accounts, titles, self.rulings, self.ledger, self.now)
        self.listener = Listener(self.redis, accounts)
        self.waiting = Waiting(self.listener)
        self.streams = MatchStreams(self.waiting, self.writer, self.queries, self.renderer)

    def _wire_public_feed(self) -> None:
        items = Items(self.matches, self.renderer, self.match_index, self.archive, self.other_logs)
        pages = Pages(Bookmarks(self.redis), items, self.now)
        self.feed_readers = FeedReaders(pages, self.waiting, self.now, self.settings.feed_ms)

    def _wire_tournaments(self) -> None:
        logs, standings, games, packs = self.tournament_logs, self.standings, self.games, self.packs
        follower, writer = self.followers[standings.name], TournamentWriter(logs, self.now)
        self.tournament_queries = TournamentQueries(logs, standings, follower, self.accounts, self.titles)
        self.tournaments = TournamentCommands(
            logs, writer, self.tournament_queries, games, packs, self.titles, self.allowances, self.acts
        )
        self.director = Director(
            logs,
            writer,
            standings,
            self.matches,
            self.writer,
            self.commands,
            self.queries,
            self.accounts,
            self.uptime,
            self.now,
        )
        self.tournament_rulings = TournamentRulings(logs, writer, self.director, self.acts)

    def _wire_moderation(self) -> None:
        self.moderator = Moderator(
            self.accounts,
            self.commands,
            self.queries,
            self.acts,
            self.packs.store,
            self.tournament_queries,
            self.director,
        )
        self.title_removals = TitleRemovals(
            self.titles, self.queries, self.tournament_logs, self.accounts, self.revocations, self.acts
        )
        self.reports = Reports(self.redis, self.accounts, self.queries, self.allowances, self.acts, self.now)

    def _wire_company(self) -> None:
        redis, accounts, allowances, now = self.redis, self.accounts, self.allowances, self.now
        self.talk = Talk(redis, self.queries, accounts, self.inboxes, allowances, self.operators_log, now)
        self.agenda = Agenda(self.queries, self.tournament_queries, self.inboxes, accounts)
        self.seeks = Board(redis, now)
        self.matchmaker = Matchmaker(
            self.seeks, self.games, self.ratings, self.queries, self.commands, self.writer, accounts, allowances, now
        )

    def _wire_admin(self) -> None:
        store, archive, matches, now = self.store, self.archive, self.matches, self.now
        self.archivist = Archivist(
            store, archive, matches, self.games, self.feed, self.feed_followers, now, self.settings.archive_after
        )
        self.damaged_logs = DamagedLogs(
            matches,
            archive,
            self.queries,
            self.quota,
            self.ledger,
            self.games,
            self.packs,
            self.operators_log,
            self.standings,
            self.titles,
            self.acts,
        )
        self.rebuilder = Rebuilder(
            store,
            matches,
            self.schedule,
            [*self.followers.values()],
            self.damaged_logs,
            self.standings,
            self.operators_log.check,
            self.plug_ins,
        )
        club = self.tournaments, self.matchmaker, self.reports, self.talk, self.inboxes
        self.erasure = Erasure(self.redis, self.accounts, self.acts, self.commands, *club, now)
        beside_keyring = RevocationFile(self.settings.keyring_path.parent)
        self.reapplier = Reapplier(
            self.revocations,
            beside_keyring,
            self.accounts,
            self.invitations,
            self.erasure,
            self.title_removals,
            self.operators_log,
        )
        self.log_review = LogReview(self.operators_log, self.accounts)
        self.results = Results(self.queries, self.rulings, self.acts, self.tournament_rulings)
        self.importer = Importer(store, matches.imports, self.packs.store, self.games, self.acts, now)
        self.rehearsals = Verdicts(self.redis)
        self.backup_status = BackupStatus(self.redis, now)
        self.backup_maker = BackupMaker(store, archive, matches, self.keyring, now)
        self.backup_restorer = BackupRestorer(
            self.redis, archive, self.keyring, self.ledger, self.notary, self.acts, self.reapplier, now
        )
