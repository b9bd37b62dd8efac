from eonlog.projections.matches.views import timestamp
from eonlog.service.lanes import LANES


def lanes(auditor):
    return {each.pop("lane"): each for each in auditor.ok("GET", "/v1/status")["lanes"]}


def test_every_lane_is_listed_and_one_that_stopped_keeps_when_it_was_last_seen(tally_world):
    world, auditor = tally_world, tally_world.staff("auditor")
    assert {lane: (each["workers"], each["seen_at"]) for lane, each in lanes(auditor).items()} == dict.fromkeys(
        LANES, (0, None)
    )
    began = world.clock()
    for lane in ("clock", "bots", "webhooks"):
        world.service.heartbeats.beat([lane], "host:1", began)
    world.service.heartbeats.leave(["clock"], "host:1")
    world.clock.advance(60)
    world.service.heartbeats.beat(["webhooks"], "host:1", world.clock())
    world.service.heartbeats.drop_silent(world.clock())

    shown = {lane: (each["workers"], each["seen_at"]) for lane, each in lanes(auditor).items()}

    assert shown["clock"] == shown["bots"] == (0, timestamp(began))
    assert shown["webhooks"] == (1, timestamp(world.clock()))


def test_a_backlog_is_late_after_five_seconds_and_a_read_model_after_a_minute(real_world):
    world, auditor = real_world, real_world.staff("auditor")
    world.clock.now = world.redis.time()[0] * 1000  # The feed's notes bear Redis's own time.
    world.start(seats=["bot:random", "bot:random"])
    for seconds, waited, lane_is_late, model_is_late in (
        (5, 5, False, False),
        (1, 6, True, False),
        (600, 606, True, True),
    ):
        world.clock.advance(seconds)
        bots, models = lanes(auditor)["bots"], auditor.ok("GET", "/v1/status")["read_models"]
        assert (bots["lag_seconds"], bots["late"]) == (waited, lane_is_late)
        assert next(each["late"] for each in models if each["name"] == "ledger") is model_is_late


def test_the_status_says_why_no_action_could_be_stored(real_world):
    auditor = real_world.staff("auditor")
    assert auditor.ok("GET", "/v1/status")["unwritable"] is None
    real_world.service.keyring.path.unlink()
    assert "cannot read its keyring" in auditor.ok("GET", "/v1/status")["unwritable"]
