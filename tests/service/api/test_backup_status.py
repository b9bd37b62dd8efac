import math

import pytest
from prometheus_client.parser import text_string_to_metric_families

from eonlog.projections.matches.views import timestamp

TARGET = "s3://club/eonlog"


@pytest.fixture
def backups(real_world):
    return real_world.service.backup_status


@pytest.fixture
def status(real_world):
    auditor = real_world.staff("auditor")
    return lambda: auditor.ok("GET", "/v1/status")["backup"]


def metrics(world):
    families = text_string_to_metric_families(world.spectator.get("/metrics").text)
    prefix = "eonlog_backup_"
    return {each.name.removeprefix(prefix): each.samples[0].value for each in families if each.name.startswith(prefix)}


def test_with_no_backup_it_says_how_to_set_one_up(real_world, status):
    assert (status()["state"], status()["age_seconds"]) == ("none", None)
    assert "--backup-to" in status()["problems"][0]
    assert metrics(real_world) == {"set_up": 0, "age_seconds": math.inf, "late": 0, "failing": 0, "faults": 0}


@pytest.mark.parametrize(("automatic", "seconds"), [(True, 60), (False, 26 * 3600)])
def test_a_backup_is_late_after_a_minute_or_by_hand_after_a_day(real_world, backups, status, automatic, seconds):
    made_at = real_world.clock()
    backups.succeeded(TARGET, made_at, automatic=automatic, faults=0)
    real_world.clock.advance(seconds)
    assert (status()["state"], status()["at"], status()["problems"]) == ("current", timestamp(made_at), [])

    real_world.clock.advance(1)
    backups.failed(TARGET, "It is away.", automatic=automatic)
    assert (status()["state"], status()["target"], status()["error"]) == ("late", TARGET, "It is away.")
    assert metrics(real_world) == {"set_up": 1, "age_seconds": seconds + 1, "late": 1, "failing": 1, "faults": 0}

    backups.succeeded(TARGET, real_world.clock(), automatic=automatic, faults=0)
    assert (status()["state"], status()["problems"]) == ("current", [])


def test_a_first_copy_has_an_hour_unless_it_fails_and_a_restart_gives_it_no_more(real_world, backups, status):
    backups.succeeded("/the/old/place", real_world.clock(), automatic=True, faults=0)
    for seconds, state in ((3600, "first_copy"), (1, "late")):
        backups.began(TARGET)
        real_world.clock.advance(seconds)
        assert (status()["state"], status()["at"]) == (state, None)
    backups.began("/a/third/place")
    backups.failed("/a/third/place", "It is away.", automatic=True)
    real_world.clock.advance(61)
    assert status()["state"] == "late"


def test_a_backup_by_hand_hides_no_late_one_and_counts_once_the_workers_keep_none(real_world, backups, status):
    backups.succeeded(TARGET, real_world.clock() - 3600_000, automatic=True, faults=0)
    backups.succeeded("/by/hand", real_world.clock(), automatic=False, faults=0)
    assert (status()["state"], status()["target"]) == ("late", TARGET)
    backups.switched_off()
    backups.failed("/mistyped", "It is away.", automatic=False)
    assert (status()["state"], status()["target"]) == ("current", "/by/hand")
    assert (backups.has_succeeded(TARGET), backups.has_succeeded("/by/hand")) == (True, False)


def test_faults_and_failed_pruning_need_attention(real_world, backups, status):
    backups.succeeded(TARGET, real_world.clock(), automatic=True, faults=2)
    backups.pruning_failed("Access Denied")
    faults, pruning = status()["problems"]
    assert "left out: 2" in faults and "Access Denied" in pruning
    assert (metrics(real_world)["faults"], metrics(real_world)["failing"]) == (2, 1)
    backups.pruning_failed(None)
    assert status()["problems"] == [faults]


@pytest.mark.parametrize("url", ["sftp://me:hun/ter2@host/backup", "az://club/backup?sv=1&sig=ter2"])
def test_no_secret_is_kept_and_a_new_password_is_no_new_target(real_world, backups, status, url):
    backups.succeeded(url, real_world.clock(), automatic=True, faults=0)
    backups.failed(url, f"{url} is away", automatic=True)
    backups.pruning_failed(f"{url} is away")
    assert "ter2" not in str(status()) and "/backup" in status()["target"]
    assert backups.has_succeeded(url.replace("ter2", "ter3"))


def test_a_full_redis_stops_no_backup(real_world, backups):
    real_world.redis.config_set("maxmemory", 1)
    try:
        backups.began(TARGET)
        backups.succeeded(TARGET, real_world.clock(), automatic=True, faults=0)
        backups.pruning_failed("Access Denied")
    finally:
        real_world.redis.config_set("maxmemory", 0)
