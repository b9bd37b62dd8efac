"""How `GET /v1/status` shows the backup."""

from dataclasses import asdict
from typing import Any

from eonlog.projections.matches.views import timestamp
from eonlog.service.admin.backups.status import BackupReport, State
from eonlog.service.api.reply_schemas import FLAG, TEXT, TIME, WHOLE, component, list_of, or_null, record

BACKUP = component(
    "BackupStatus",
    record(
        {
            "state": TEXT | {"examples": [state.value for state in State]},
            "automatic": FLAG,
            "target": or_null(TEXT),
            "at": or_null(TIME) | {"description": "The backup holds all that happened before this"},
            "age_seconds": or_null({"type": "number"}),
            "faults": WHOLE | {"description": "Logs that are damaged in it, or left out"},
            "error": or_null(TEXT) | {"description": "Why the last try failed. Null if it did not"},
            "pruning_error": or_null(TEXT),
            "problems": list_of(TEXT) | {"description": "What needs attention, in sentences"},
        }
    ),
)


def describe_backup(report: BackupReport) -> dict[str, Any]:
    return asdict(report) | {"at": timestamp(report.at), "problems": report.problems}
