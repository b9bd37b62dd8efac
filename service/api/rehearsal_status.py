"""How `GET /v1/status` shows the workers' rehearsals."""

from dataclasses import asdict
from typing import Any

from eonlog.projections.matches.views import timestamp
from eonlog.rehearsal.matches import Kind
from eonlog.rehearsal.verdicts import State, Verdicts
from eonlog.service.api.reply_schemas import FLAG, TEXT, TIME, WHOLE, component, list_of, or_null, record

_FAILURE = component(
    "RehearsalFailure",
    record(
        {
            "match": TEXT,
            "finished": FLAG,
            "kind": TEXT | {"examples": [kind.value for kind in Kind]},
            "seq": WHOLE,
            "playing_on": FLAG | {"description": "It came after the log's last event, `seq`, as bots played on"},
            "detail": TEXT,
        }
    ),
)
REHEARSAL = component(
    "Rehearsal",
    record(
        {
            "game": TEXT,
            "state": TEXT | {"examples": [state.value for state in State]},
            "began_at": TIME | {"description": "When a worker first met this code"},
            "matches": WHOLE,
            "left": WHOLE,
            "failed": WHOLE,
            "failures": list_of(_FAILURE) | {"description": "The first 20"},
            "problem": or_null(TEXT) | {"description": "What needs attention, in sentences"},
        }
    ),
)


def describe_rehearsals(verdicts: Verdicts) -> list[dict[str, Any]]:
    return [asdict(each) | {"began_at": timestamp(each.began_at), "problem": each.problem} for each in verdicts.all()]
