"""Says which lanes and followers there are, so that the metrics can show one that has stopped."""

from eonlog.service.metrics.lag import publish_roster
from eonlog.service.wiring import Service
from eonlog.workers.tasks import Chore, all_chores


def _publish(service: Service) -> None:
    chores = all_chores()
    followers = {name: chore.follower(service) for name, chore in chores.items() if chore.follower}
    publish_roster(service.redis, sorted({chore.lane for chore in chores.values()}), followers)


CHORES = [Chore("roster", run=_publish, every=60)]
