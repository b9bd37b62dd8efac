import subprocess
import sys
from pathlib import Path

import pytest

from eonlog.service import create_app
from eonlog.settings import Settings, SettingsError
from tests.support.processes import clean_environment


@pytest.mark.parametrize(("server", "processes"), [("gevent", 1), ("preload", 3)])
def test_it_plays_under_gevent_and_in_forks_of_a_process_that_has_served(
    real_redis, real_redis_url, tmp_path, server, processes
):
    line = [sys.executable, "-m", "tests.service.hosted_app", server]
    environment = clean_environment(EONLOG_REDIS=real_redis_url, EONLOG_DATA=str(tmp_path))
    done = subprocess.run(line, env=environment, cwd=Path(__file__).parents[2], capture_output=True, timeout=60)
    assert done.stdout == b"played\n" * processes, done.stderr.decode()


def test_it_refuses_a_redis_that_does_not_sync(real_redis, real_redis_url, tmp_path):
    real_redis.config_set("appendfsync", "everysec")
    with pytest.raises(SettingsError, match="config set appendfsync always"):
        create_app(Settings(data=str(tmp_path), redis=real_redis_url))
    assert real_redis.dbsize() == 0
