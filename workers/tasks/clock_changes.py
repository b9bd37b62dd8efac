"""After an outage, or when the clock has been set back, the times in the store no longer say when work is due."""

from eonlog.events.store.schedule import MATCH_LANES
from eonlog.service.webhooks.outbox import outboxes
from eonlog.service.wiring import Service


def has_news(service: Service) -> bool:
    return service.uptime.look().has_news(service.now())


def announce(service: Service) -> None:
    """Have the workers look at every unfinished match, so that each one's clocks are corrected and shown."""
    pulse, now = service.uptime.look(), service.now()
    if pulse.has_news(now):
        for lane in MATCH_LANES:
            service.schedule.bring_forward(lane, now)
        for outbox in outboxes(service.redis):
            outbox.bring_forward(now)
        service.heartbeats.drop_early(now)
        service.uptime.mark_announced(pulse.changes)
