"""The last fault: every process is killed under load and all their folders are deleted. Only the backup is left."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from itertools import pairwise
from random import Random

from eonlog.cli.store import open_service
from eonlog.service.accounts.records import Role
from eonlog.settings import Settings
from tests.chaos import checks, restores
from tests.chaos.clients import PATIENCE_SECONDS, Crowd
from tests.chaos.club import LEAVER, Club
from tests.chaos.faults import kill_midway_through_a_cut, take_away, wait_for_a_cut
from tests.chaos.parts import Part
from tests.support.processes import Server, eventually
from tests.support.topologies import PLAIN, TOPOLOGIES, Cluster, lasting_port

MOST_SECONDS_LOST = 10
_KINDS_OF_WRITE = {"actions", "withdraw", "messages", "me"}
"""By the last word of their paths. The last is an erasure."""


@dataclass
class Loss:
    crowd: Crowd
    origin: str
    first_cut_at: float
    away: tuple
    """From when the backup's folder was taken away, until the first cut after it was back."""
    at: float

    def due_by(self, moment):
        """The writes that a restore to that moment must have."""
        if self.away[0] < moment < self.away[1]:
            moment = self.away[0]
        return [write for write in self.crowd.evidence.writes if write.at <= moment - MOST_SECONDS_LOST]

    def sent_after(self, moment):
        """Sign-ups and talk, which are in no log. A restore to that moment must have none of them."""
        writes = self.crowd.evidence.writes
        return [write for write in writes if write.sent_at > moment and write.path.endswith(("/players", "/messages"))]


def _erased(writes):
    return {write.token for write in writes if write.method == "DELETE"}


def run_loss(topology, folder, seed, *, moments=4, setup=PLAIN, say=lambda line: None):
    """With no topology, the store is the private Redis. Gives the problems.

    The newest cut is restored into a Cluster, and played on. So many earlier moments go into a private Redis.
    """
    folder.mkdir(exist_ok=True)
    loss, problems = _play_and_lose(topology, folder, seed, setup)
    random, step = Random(seed), (loss.at - loss.first_cut_at) / moments
    untils = [random.uniform(*span) for span in pairwise(loss.first_cut_at + n * step for n in range(moments + 1))]
    for number, until in enumerate([*untils, None]):
        name = f"the restore to {loss.at - until:.1f} s before the loss" if until else "the newest restore"
        (place := folder / f"restored-{number}").mkdir()
        with nullcontext() if until else Cluster(place, replicated=False) as cluster:
            found, summary = _restore_and_check(loss, folder, place, until, cluster)
        problems += [f"{name}: {problem}" for problem in found]
        say(f"  {name}: {summary}")
    return problems


def _play_and_lose(topology, folder, seed, setup):
    doomed, backup, port = folder / "doomed", folder / "backup", lasting_port()
    doomed.mkdir()
    with ExitStack() as stack:
        servers = stack.enter_context(TOPOLOGIES[topology](doomed, setup)) if topology else None
        options = ["--keyring", folder / "keyring.json", "--archive-after", 2, "--backup-to", backup]
        options += servers.arguments() if servers else []
        serve = Part(doomed / "data", "serve", "--port", port, "--processes", 1, "--rate-limits", "off", *options)
        twin = Part(doomed / "data", "worker", *options)
        for name, part in (("serve", serve), ("twin", twin)):
            part.log = folder / f"{name}.log"
            stack.callback(part.kill)
            part.start()
            part.wait_until_up()
        crowd = stack.enter_context(Crowd([f"http://127.0.0.1:{port}"], seed))
        club = stack.enter_context(Club(crowd, seed))
        crowd.start()
        eventually(lambda: crowd.evidence.receipts, PATIENCE_SECONDS)
        kill_midway_through_a_cut(backup, [serve, twin])
        wait_for_a_cut(backup)
        first_cut_at = time.time()
        take_away(backup)
        wait_for_a_cut(backup)
        away = first_cut_at, time.time()
        writes = crowd.evidence.writes
        eventually(lambda: {write.path.rpartition("/")[2] for write in writes} >= _KINDS_OF_WRITE, PATIENCE_SECONDS)
        time.sleep(MOST_SECONDS_LOST + Random(seed).uniform(0, 3))
        crowd.raise_any_failure()
        club.raise_any_failure()
        origin = crowd.call(Random(seed), "GET", "/v1/ledger/checkpoint").text.splitlines()[0]
        problems = [*crowd.evidence.surprises, *checks.check_process_logs([serve, twin])]
        serve.freeze()
        twin.freeze()
        loss = Loss(crowd, origin, first_cut_at, away, time.time())
        serve.kill()
        twin.kill()
    shutil.rmtree(doomed)
    return loss, problems


def _restore_and_check(loss, folder, place, until, cluster):
    data, keyring = place / "data", folder / "keyring.json"
    url = cluster.url if cluster else None
    store = ["--data", data, "--keyring", keyring, *(["--redis", url] if url else [])]
    restored = restores.restore(folder / "backup", store, until)
    options = ["--keyring", keyring, *(cluster.arguments() if cluster else [])]
    with (
        open_service(Settings(data=str(data), keyring=str(keyring), redis=url)) as service,
        Server(data, "--no-workers", *options) as server,
        server.http(service.accounts.create(Role.OPERATOR, "Checker")[1]) as http,
    ):
        exports, due = restores.save_logs(service, http, place / "logs"), loss.due_by(until or loss.at)
        problems = [*restores.check_verified(place / "logs", keyring), *restores.check_one_cut(service, exports)]
        problems += restores.check_nothing_later(exports, until or loss.at)
        lasting = [write for write in due if write.method == "POST" and write.reply.get("name") != LEAVER]
        problems += restores.check_writes(lasting, loss.sent_after(until or loss.at), service, http, exports)
        problems += restores.check_still_erased(_erased(loss.due_by(loss.at)), service)
        if service.ledger.tree().origin == loss.origin:
            problems.append("the ledger kept its origin")
        newest = max(map(restores.restored_until, exports.values()))
        summary = f"{len(exports)} logs, {len(due)} writes checked, {(until or loss.at) - newest:.1f} s lost"
        if not until:
            problems += _check_that_it_had_everything(exports, restored)
            worker = Part(data, "worker", *options)
            worker.log = place / "worker.log"
            worker.start()
            try:
                problems += _play_on(loss, service, server, exports)
                restores.save_logs(service, http, place / "later-logs")
                problems += restores.check_verified(place / "later-logs", keyring)
                problems += checks.check_process_logs([worker, server])
            finally:
                worker.kill()
    return problems, summary


def _check_that_it_had_everything(exports, restored):
    """Or the other checks would prove less than they seem to."""
    events = [record.event for export in exports.values() for record in export.records]
    had = {
        "an archived match": restored["archived"],
        "a no-show": any(event["data"].get("absent") for event in events),
    }
    return [f"the run lacked {name}" for name, is_there in had.items() if not is_there]


def _play_on(loss, service, server, exports):
    """The players' tokens work, the matches end unrated, and the tournaments go on."""
    types = {each: [record.event["type"] for record in export.records] for each, export in exports.items()}
    tables = {each: tokens for each, tokens in loss.crowd.players.items() if "match_started" in types.get(each, ())}
    unfinished = {each for each in tables if types[each][-1] != "match_ended"}
    with Crowd([server.url], seed=0) as crowd, ThreadPoolExecutor(len(tables)) as pool:
        crowd.players, crowd.last_round = tables, True
        playing = [pool.submit(crowd.play, match_id, Random(0)) for match_id in unfinished]
        try:
            eventually(lambda: len(crowd.evidence.receipts) >= len(unfinished), PATIENCE_SECONDS)
        finally:
            crowd.resigning = True
        for each in playing:
            each.result()
    ledger = service.ledger
    eventually(lambda: None not in ledger.indexes(list(tables)), PATIENCE_SECONDS)
    for cup in (each for each in types if "tournament_started" in types[each]):
        if types[cup][-1] != "tournament_ended":
            eventually(lambda cup=cup: service.store.head(cup).seq > len(types[cup]), PATIENCE_SECONDS)
    rated = {entry.match for entry in ledger.entries(range(ledger.tree().size)) if not entry.unrated}
    return [*crowd.evidence.surprises, *(f"{each} was unfinished, and is rated" for each in unfinished & rated)]
