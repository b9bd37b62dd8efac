import orjson
import pytest
from click.testing import CliRunner

from eonlog.cli import main
from eonlog.events.redis import redis_keys
from eonlog.events.redis.connection import connect
from eonlog.service.lanes import LANES
from eonlog.service.wiring import Service
from eonlog.settings import Settings
from tests.support.processes import eonlog
from tests.support.topologies import Cluster, Single
from tests.support.world import World


@pytest.fixture
def node(tmp_path):
    with Single(tmp_path) as single:
        yield single.nodes[0]


@pytest.fixture
def service(node, tmp_path):
    service = Service.open(Settings(data=str(tmp_path), redis=node.url))
    for lane in LANES:
        service.heartbeats.beat([lane], "test", service.now() + 600_000)
    service.backup_status.succeeded("s3://club/eonlog", service.now(), automatic=False, faults=0)
    return service


def examine(url, folder, *arguments):
    """The exit status, and what is not well."""
    ran = CliRunner().invoke(main, ["doctor", "--json", "--redis", url, "--data", str(folder), *arguments])
    report = orjson.loads(ran.stdout)
    assert report["ok"] is (ran.exit_code == 0)
    return ran.exit_code, {check["name"]: check["level"] for check in report["checks"] if check["level"] != "ok"}


def test_a_sound_installation_passes(node, service, tmp_path):
    assert examine(node.url, tmp_path) == (0, {})
    shown = CliRunner().invoke(main, ["doctor", "--redis", node.url, "--data", str(tmp_path)]).stdout
    assert "ok       eviction        maxmemory-policy is noeviction." in shown


@pytest.mark.parametrize(
    ("setting", "value", "found"),
    [
        ("maxmemory-policy", "allkeys-lru", (1, {"eviction": "failed"})),
        ("appendonly", "no", (1, {"persistence": "failed"})),
        ("appendfsync", "everysec", (1, {"persistence": "failed"})),
        ("no-appendfsync-on-rewrite", "yes", (1, {"persistence": "failed"})),
    ],
)
def test_each_unsafe_redis_setting_is_found(node, service, tmp_path, setting, value, found):
    node.client.config_set(setting, value)
    assert examine(node.url, tmp_path) == found


def test_data_loss_that_is_allowed_is_still_warned_of(node, service, tmp_path):
    node.client.config_set("appendonly", "no")
    assert examine(node.url, tmp_path, "--allow-data-loss") == (0, {"persistence": "warning"})


def test_a_data_folder_in_memory_beside_a_keyring_on_disk_is_warned_of(node, service, tmp_path, monkeypatch):
    monkeypatch.setattr("eonlog.cli.checkup.folders.is_in_memory", lambda path: path.name == "volatile")
    found = examine(node.url, tmp_path / "volatile", "--keyring", str(service.keyring.path))
    assert found == (0, {"checkpoints": "warning"})


def test_a_full_redis_fails(node, service, tmp_path):
    node.client.config_set("maxmemory", 1000)
    status, found = examine(node.url, tmp_path)
    assert (status, found["memory"]) == (1, "failed")


def test_eviction_is_found_without_config_and_doubted_without_info(node, service, tmp_path):
    node.client.config_set("maxmemory-policy", "volatile-lru")
    node.client.execute_command("ACL", "SETUSER", "default", "-config")
    assert examine(node.url, tmp_path) == (1, {"eviction": "failed", "persistence": "warning"})
    node.client.execute_command("ACL", "SETUSER", "default", "-info")
    status, found = examine(node.url, tmp_path)
    assert (status, found["eviction"]) == (0, "warning")


def test_missing_workers_replicas_and_lag_fail(node, service, tmp_path):
    world = World(connect(node.url), tmp_path)
    world.clock.now = service.now() - 60_000
    match_id, _ = world.start("epoch", clock={"seconds": 1})
    service.schedule.back_off("bots", match_id, service.now(), "KeyError")
    service.heartbeats.leave(["bots"], "test")
    failed = dict.fromkeys(("workers", "queue_lag", "stuck_matches"), "failed")
    assert examine(node.url, tmp_path) == (1, failed)
    assert examine(node.url, tmp_path, "--min-replicas", "1") == (1, failed | {"replicas": "failed"})


def test_a_keyring_that_is_missing_or_open_to_others_fails(node, service, tmp_path):
    assert examine(node.url, tmp_path, "--keyring", str(tmp_path / "other.json")) == (1, {"keys": "failed"})
    service.keyring.path.chmod(0o644)
    assert examine(node.url, tmp_path) == (1, {"keys": "failed"})


def test_a_host_with_another_archive_than_the_workers_fails(node, service, tmp_path):
    world = World(connect(node.url), tmp_path, settings={"archive_after": 0})
    world.clock.now = service.now()
    match_id, _ = world.start("epoch")
    world.staff("operator").ok("POST", f"/v1/matches/{match_id}/cancel")
    for _ in range(3):
        world.clock.advance(60)
        world.run_tasks()
    assert world.service.store.read(match_id).archived
    assert examine(node.url, tmp_path) == (0, {})
    assert examine(node.url, tmp_path, "--archive", str(tmp_path / "other")) == (1, {"archived": "failed"})


def test_only_a_late_backup_of_the_workers_fails(node, service, tmp_path):
    backups, long_ago = service.backup_status, service.now() - 2 * 86400_000
    service.redis.delete(*service.redis.keys("eonlog:{workers}:backup:*"))
    assert examine(node.url, tmp_path) == (0, {"backup": "warning"})
    backups.succeeded("s3://club/eonlog", long_ago, automatic=False, faults=0)
    assert examine(node.url, tmp_path) == (0, {"backup": "warning"})
    backups.succeeded("s3://club/eonlog", long_ago, automatic=True, faults=0)
    assert examine(node.url, tmp_path) == (1, {"backup": "failed"})


def test_a_backup_on_the_datas_disk_is_warned_of_and_one_of_an_unknown_kind_fails(node, service, tmp_path):
    assert examine(node.url, tmp_path, "--backup-to", str(tmp_path / "new")) == (0, {"backup_place": "warning"})
    assert examine(node.url, tmp_path, "--backup-to", "/dev/backup") == (0, {})
    assert examine(node.url, tmp_path, "--backup-to", "nonsense://club") == (1, {"backup_place": "failed"})
    service.backup_status.succeeded(str(tmp_path), service.now(), automatic=True, faults=0)
    assert examine(node.url, tmp_path) == (0, {"backup_place": "warning"})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (["worker", "--backup-to", "nonsense://key:hunter2@club"], "nonsense"),
        (["worker", "--backup-to", "s3:/club"], "--backup-to"),
        (["worker", "--backup-to", " "], "may not be empty"),
        (["serve", "--no-workers", "--backup-to", "somewhere"], "give --backup-to to `eonlog worker`"),
    ],
)
@pytest.mark.slow
def test_no_process_starts_with_a_target_that_would_get_no_backup(node, tmp_path, line, cause):
    ran = eonlog(*line, "--redis", node.url, "--data", tmp_path)
    assert (ran.returncode, cause in ran.stderr, "hunter2" in ran.stderr) == (2, True, False), ran.stderr


@pytest.mark.parametrize("mark", [redis_keys.RETIRED, redis_keys.RESTORING])
def test_a_store_that_may_not_be_served_fails(node, service, tmp_path, mark):
    service.redis.set(mark, "a backup")
    assert examine(node.url, tmp_path) == (1, {"store": "failed"})


def test_an_unused_store_is_left_untouched_and_a_dead_one_fails(node, tmp_path):
    assert examine(node.url, tmp_path / "new") == (0, {"keys": "warning"})
    assert (node.client.dbsize(), (tmp_path / "new").exists()) == (0, False)
    node.kill()
    assert examine(node.url, tmp_path) == (1, {"redis": "failed"})


@pytest.mark.slow
def test_every_primary_of_a_cluster_is_examined(tmp_path):
    with Cluster(tmp_path, replicated=False) as cluster:
        cluster.nodes[2].client.config_set("maxmemory-policy", "allkeys-lru")
        assert examine(cluster.url, tmp_path) == (1, {"eviction": "failed", "queue": "failed", "keys": "warning"})
        causes = {cluster.url: f"{cluster.nodes[2].port}: Redis may evict", cluster.nodes[0].url: "redis+cluster://"}
        for url, cause in causes.items():
            ran = eonlog("worker", "--redis", url, "--data", tmp_path)
            assert (ran.returncode, cause in ran.stderr) == (2, True)
        metrics = World(connect(cluster.url), tmp_path).spectator.get("/metrics").text
        assert metrics.count("eonlog_redis_memory_used_bytes{") == 3
