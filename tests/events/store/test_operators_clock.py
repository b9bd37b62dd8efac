from eonlog.service.wiring import Service
from eonlog.settings import Settings


def test_an_act_is_noted_when_the_time_must_first_be_asked_of_redis(real_redis, tmp_path):
    service = Service(Settings(data=str(tmp_path)), real_redis)
    service.operators_log.note("invitation_revoked", {"account": "a", "invitation": "b"})

    (record,) = service.store.read("operators").records
    assert 0 <= service.now() - record.event["at"] < 60_000
