"""One run: start everything, play, break things, let the matches end, and check."""

import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from random import Random

from eonlog.cli.store import open_service
from eonlog.events.exports.reading import read_export
from eonlog.service.accounts.records import Role
from eonlog.service.wiring import Service
from eonlog.settings import Settings
from tests.chaos import checks, restores
from tests.chaos.clients import PATIENCE_SECONDS, Crowd, Evidence
from tests.chaos.faults import CLOCK_JUMPS, FAULTS, PARTITIONS, SHORT_FAULTS, Stage, fill_the_disk, jump_the_clock
from tests.chaos.feed_readers import FeedReaders, check_readings
from tests.chaos.parts import Part
from tests.support.processes import eonlog, eventually
from tests.support.topologies import PLAIN, TOPOLOGIES, lasting_port, patiently

RECEIPTS_BETWEEN_FAULTS = 30


@dataclass
class Report:
    faults: list
    evidence: Evidence
    exports: dict
    archived: int
    seconds: float
    problems: list

    def summary(self):
        events = [record.event for export in self.exports.values() for record in export.records]
        endings = Counter(event["data"]["outcome"]["reason"] for event in events if event["type"] == "match_ended")
        actions = {(receipt["match"], receipt["seq"]) for receipt, prompt in self.evidence.receipts if prompt}
        return (
            f"{len(self.faults)} faults in {self.seconds:.0f} s; {len(self.exports)} matches "
            f"({self.archived} archived; {dict(endings)}), "
            f"{len(events)} events ({sum(event['type'] == 'timed_out' for event in events)} "
            f"timeouts), {len(actions)} actions with receipts; {dict(self.evidence.retries)}; "
            f"{len(self.problems)} problems"
        )


def run_chaos(
    topology,
    folder,
    seed,
    rounds=1,
    *,
    short=False,
    min_replicas=None,
    setup=PLAIN,
    only=(),
    minutes=None,
    receipts=RECEIPTS_BETWEEN_FAULTS,
    say=lambda line: None,
):
    """`only` names faults. Those that `setup` has no means for are left out."""
    random, started_at = Random(seed), time.monotonic()
    beyond_means = [*([] if setup.clock else CLOCK_JUMPS), *([] if setup.small_disks else [fill_the_disk])]
    beyond_means += [] if setup.network else PARTITIONS
    kinds = (SHORT_FAULTS if short and not only else FAULTS)[topology]
    kinds = [kind for kind in kinds if kind not in beyond_means and (not only or kind.__name__ in only)]
    faults = [fault for _ in range(rounds) for fault in random.sample(kinds, len(kinds))]
    with ExitStack() as stack:
        servers = stack.enter_context(TOPOLOGIES[topology](folder, setup))
        shared = {"keyring": str(folder / "keyring.json"), "archive": str(folder / "archive"), "redis": servers.url}
        service = Service.open(Settings(data=str(folder / "checker"), **shared))
        store = [word for name, value in shared.items() for word in (f"--{name}", value)]
        store += [] if min_replicas is None else ["--min-replicas", min_replicas]
        running = [*store, "--archive-after", 2, *(["--queue-redis", servers.queue_url] if servers.queue_url else [])]
        running += ["--feed-days", 3650]  # Or a clock that jumps would rightly expire the readers' cursors.
        places = [(setup.new_host(), lasting_port()) for _ in (1, 2)]
        serve = ["serve", "--no-workers", "--processes", 1, "--rate-limits", "off", *running]
        apis = [
            Part(folder / f"api-{port}", *serve, "--host", host.address, "--port", port, host=host)
            for host, port in places
        ]
        workers = [
            Part(
                folder / f"worker-{number}", "worker", *running, "--backup-to", folder / "backup", host=setup.new_host()
            )
            for number in (1, 2)
        ]
        for part in (*apis, *workers):
            stack.callback(part.kill)
            part.start()
        crowd = stack.enter_context(Crowd([f"http://{host.address}:{port}" for host, port in places], seed))
        stage = Stage(servers, apis, workers, crowd, random, service, store, folder / "backup")
        _wait_until_all_is_well(stage, service)
        readers = stack.enter_context(FeedReaders(crowd, service.accounts.create(Role.AUDITOR, "Reader")[1]))
        crowd.start()
        _wait_for_play(crowd, RECEIPTS_BETWEEN_FAULTS)
        for done, fault in enumerate(faults):
            if minutes and time.monotonic() - started_at > 60 * minutes:
                faults = faults[:done]
                break
            readers.before_a_fault()
            fault_at = time.monotonic()
            fault(stage)
            _wait_until_all_is_well(stage, service)
            _wait_for_play(crowd, receipts)
            say(f"  {fault.__name__.replace('_', ' ')}: played on after {time.monotonic() - fault_at:.1f} s")
        crowd.finish(resign=short)
        if not set(CLOCK_JUMPS).isdisjoint(faults):
            # A match's own time stays ahead by each hour that was taken back, and it is archived when that time comes.
            jump_the_clock(stage, 3600 * (len(faults) + 1))
        exports, problems = _inspect(stage, service, readers, [*store, "--data", folder / "checker"])
        archived = sum(service.store.read(match_id).archived for match_id in exports)
    return Report(faults, crowd.evidence, exports, archived, time.monotonic() - started_at, problems)


def _wait_until_all_is_well(stage, service):
    stage.servers.settle()
    for part in (*stage.apis, *stage.workers):
        part.wait_until_up()
    patiently(lambda: service.writer.rehearse() or True)  # So that the checker, too, finds the new primary.
    first_seen = {}

    def both_keep_the_clocks():
        clocks = [worker for worker in service.heartbeats.alive(service.now()) if worker["lane"] == "clock"]
        alive = {worker["name"]: worker["seen_at"] for worker in clocks}
        return sum(first_seen.setdefault(name, seen_at) != seen_at for name, seen_at in alive.items()) >= 2

    patiently(both_keep_the_clocks, PATIENCE_SECONDS)


def _wait_for_play(crowd, receipts):
    enough = len(crowd.evidence.receipts) + receipts
    eventually(lambda: crowd.raise_any_failure() or len(crowd.evidence.receipts) >= enough, PATIENCE_SECONDS)


def _inspect(stage, service, readers, store_arguments):
    def is_quiet():
        if any(service.store.length(match_id) for match_id in stage.crowd.evidence.matches):
            return False
        return not service.notary.is_behind() and not any(
            service.followers[name].is_behind() for name in ("lobby", "ledger", "ratings")
        )

    problems = []
    try:
        patiently(is_quiet, PATIENCE_SECONDS * 2 / 3)
    except AssertionError:
        problems.append("the workers did not bring the read models up, and archive every match")
    exports = {
        match_id: read_export(stage.crowd.call(stage.random, "GET", f"/v1/matches/{match_id}/export").content)
        for match_id in set(service.store.match_ids())
    }
    keys = [entry["public_key"] for entry in service.keyring.entries]
    problems += checks.check_logs(stage.crowd.evidence, exports, service.games, keys)
    problems += check_readings(readers.finish(), exports)
    problems += checks.check_ledger(service.redis, exports)
    problems += checks.check_process_logs([*stage.apis, *stage.workers])

    for part in (*stage.apis, *stage.workers):
        part.kill()
    problems += _check_backup(stage, exports, store_arguments)
    live = checks.read_models(service.redis)
    for key in checks.READ_MODELS:
        service.redis.delete(key)
    if (rebuilt := eonlog("rebuild", *store_arguments)).returncode:
        problems.append(f"rebuild failed: {rebuilt.stdout}{rebuilt.stderr}")
    problems += checks.check_rebuilt(live, checks.read_models(service.redis))
    return exports, problems


def _check_backup(stage, exports, store_arguments):
    """The workers kept it through every fault. Brought up to date, it restores to the same logs and ledger."""
    if (updated := eonlog("backup", stage.backup, *store_arguments)).returncode:
        return [f"backup failed: {updated.stdout}{updated.stderr}"]
    data, keyring = str(stage.servers.folder / "restored"), str(stage.servers.folder / "keyring.json")
    restores.restore(stage.backup, ["--data", data, "--keyring", keyring])
    with open_service(Settings(data=data, keyring=keyring)) as restored:
        matches = restored.matches
        logs = {each: matches.export(matches.load(each)).records for each in restored.store.match_ids()}
        problems = [f"restored, {problem}" for problem in checks.check_ledger(restored.redis, exports)]
    wanted = {each: export.records for each, export in exports.items()}
    return problems + [f"{each} was restored otherwise" for each in logs | wanted if logs.get(each) != wanted.get(each)]
