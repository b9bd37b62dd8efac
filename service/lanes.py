"""The workers' lanes. Each has its own process and RQ queue, so that none can delay another."""

from eonlog.events.store.schedule import MATCH_LANES

READ_MODELS_LANE = "read-models"
WEBHOOKS_LANE = "webhooks"
ARCHIVE_LANE = "archive"

QUICK_LANES = (*MATCH_LANES, READ_MODELS_LANE, WEBHOOKS_LANE)
"""Their jobs are many and short, so RQ's records of a job would cost more than the job."""
LANES = (*QUICK_LANES, ARCHIVE_LANE)
