"""The list of tasks."""

from functools import partial
from typing import Any

from eonlog.events.store.schedule import EXPERTS_LANE
from eonlog.rehearsal.stored import StoredMatches
from eonlog.service.lanes import ARCHIVE_LANE, WEBHOOKS_LANE
from eonlog.service.matches.advice import ADVICE_TASK
from eonlog.service.wiring import Service
from eonlog.workers.tasks import clock_changes
from eonlog.workers.tasks.archive import archive_some
from eonlog.workers.tasks.patrol import Patrol
from eonlog.workers.tasks.rehearsing import Rehearser
from eonlog.workers.tasks.task import Task
from eonlog.workers.tasks.tidying import tidy
from eonlog.workers.webhooks.courier import Courier
from eonlog.workers.witnesses.submitter import Submitter

_SETTINGS: dict[str, dict[str, Any]] = {
    "acts": {"every": 2},
    "archive": {"every": 2},
    "webhook-turns": {"every": 1, "lane": WEBHOOKS_LANE},
    "webhook-endings": {"every": 1, "lane": WEBHOOKS_LANE},
}
"""For the projections that are not followed twice a second in the lane of the read models."""


def all_tasks(service: Service, courier: Courier, submitter: Submitter) -> dict[str, Task]:
    notary, archivist = service.notary, service.archivist
    patrol = Patrol(service.matches, service.match_index, service.standings, service.operators_log.check, service.now)
    rehearser = Rehearser(StoredMatches(service.store, service.archive), service.rehearsals, service.games, service.now)
    tasks = [
        *(
            Task(name, follower.follow, is_pending=follower.is_behind, **_SETTINGS.get(name, {}))
            for name, follower in service.followers.items()
        ),
        Task("checkpoint", notary.sign_if_behind, is_pending=notary.is_behind),
        Task("archiving", partial(archive_some, archivist), ARCHIVE_LANE, 2, archivist.count_old_enough),
        Task("webhook-sending", courier.send_off, WEBHOOKS_LANE, is_pending=courier.players_due),
        Task(
            "clock-changes",
            partial(clock_changes.announce, service),
            is_pending=partial(clock_changes.has_news, service),
        ),
        Task("witnessing", submitter.send_off, WEBHOOKS_LANE, is_pending=submitter.is_pending),
        Task("patrol", patrol.go_on, every=2, is_pending=patrol.has_work),
        Task("rehearsal", rehearser.go_on, ARCHIVE_LANE, 2, rehearser.has_work),
        Task("tournaments", service.director.tend_some, is_pending=service.director.is_needed),
        Task("seeks", service.matchmaker.tend, is_pending=service.seeks.is_in_use),
        Task(ADVICE_TASK, service.advice.answer_some, EXPERTS_LANE, is_pending=service.advice.is_asked),
        Task("erasures", service.erasure.go_on, is_pending=service.erasure.due),
        Task("revocations", service.revocations.file_new, every=10),
        Task("old-reports", service.reports.drop_old, every=3600),
        Task("tidying", partial(tidy, service), every=30),
    ]
    return {task.name: task for task in tasks}
