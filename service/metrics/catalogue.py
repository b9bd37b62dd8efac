"""Every metric, by its name without `eonlog_`. A counter's name gets `_total` too."""

from typing import NamedTuple


class Described(NamedTuple):
    about: str
    labels: tuple[str, ...] = ()


COUNTERS = {
    "actions": Described("Actions that were answered with a receipt, repeats included"),
    "http_requests": Described(
        "Requests answered. The route is a pattern, or `other` if none matched", ("route", "method", "status")
    ),
    "rate_limited": Described("Requests refused by a limit", ("limit",)),
    "lost_races": Described("Appends that were tried again because another writer was first"),
    "clock_corrections": Described("Events that made up for an outage, or for a clock that was set back", ("type",)),
    "worker_events": Described("Events that workers stored: timeouts, resolutions, bots' moves and endings", ("type",)),
}
HISTOGRAMS = {
    "http_request_duration_seconds": Described(
        "Time until the reply began. The kinds are `action`, `write`, `read`, `poll` and `stream`", ("kind",)
    ),
    "timer_lateness_seconds": Described("How late a worker took up a timeout, a resolution or a bot's move", ("lane",)),
}
GAUGES = {
    "store_up": Described("Whether Redis answers"),
    "build_info": Described("The version of the process that answered", ("version",)),
    "store_writable": Described("Whether the process that answered could store an action"),
    "matches": Described("Matches ever stored"),
    "stuck_matches": Described("Matches that are held, or whose job keeps failing"),
    "held_matches": Described("Matches that are held because their rules crashed"),
    "failed_rehearsals": Described("Games whose installed code fails a stored match, in the workers' rehearsal"),
    "damaged_matches": Described("Damaged logs of any kind that are not closed"),
    "damaged_logs": Described("Damaged logs that are not closed: `match`, `tournament` or `operators`", ("kind",)),
    "streams": Described("Open streams"),
    "workers": Described("Workers that were heard from in the last 5 seconds", ("lane",)),
    "queue_backlog": Described("Matches whose work is due, and that no worker has taken", ("lane",)),
    "queue_lag_seconds": Described("How long the oldest match in the backlog has waited", ("lane",)),
    "projection_lag_seconds": Described("Age of the oldest change that a read model has not seen", ("projection",)),
    "stopped_projections": Described("How many of the plug-ins' read models have stopped"),
    "projection_stopped": Described("Whether a plug-in's read model has stopped", ("projection",)),
    "redis_memory_used_bytes": Described("Memory that each Redis primary uses", ("server",)),
    "redis_memory_limit_bytes": Described("Each Redis primary's `maxmemory`, or 0 for none", ("server",)),
    "witnesses_failing": Described("Witnesses that did not cosign when last asked"),
    "witness_up": Described("Whether the witness cosigned when last asked", ("witness",)),
    "witness_cosignature_age_seconds": Described("Time since the witness last cosigned", ("witness",)),
    "backup_set_up": Described("Whether the workers keep a backup, or one was made by hand"),
    "backup_age_seconds": Described("Time since the newest moment that the backup holds, or +Inf if there is none"),
    "backup_late": Described("Whether the backup is older than it should be"),
    "backup_failing": Described("Whether the last try to back up, or to prune the backup, failed"),
    "backup_faults": Described("Logs that are damaged in the backup, or left out"),
}
