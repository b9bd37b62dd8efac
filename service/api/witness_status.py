"""How `GET /v1/status` shows the witnesses."""

from typing import Any

from eonlog.events.ledger.entries import stored_checkpoint
from eonlog.events.ledger.witnessing.store import Answer, CosignatureStore
from eonlog.projections.matches.views import timestamp
from eonlog.service.api.reply_schemas import FLAG, TEXT, TIME, WHOLE, component, or_null, record

_ANSWER = TEXT | {"examples": [answer.value for answer in Answer]}
WITNESS = component(
    "WitnessStatus",
    record(
        {"name": TEXT, "key": TEXT, "url": TEXT, "ok": FLAG, "answer": _ANSWER, "detail": TEXT}
        | {"size": or_null(WHOLE), "cosigned_at": or_null(TIME)}
    ),
)


def describe_witnesses(cosignatures: CosignatureStore) -> list[dict[str, Any]]:
    return [
        {
            "name": each.name,
            "key": key,
            "url": each.url,
            "ok": each.answer is Answer.COSIGNED,
            "answer": each.answer,
            "detail": each.detail,
            "size": stored_checkpoint(each.note).size if each.note else None,
            "cosigned_at": None if each.cosigned_at is None else timestamp(each.cosigned_at),
        }
        for key, each in cosignatures.standings().items()
    ]
