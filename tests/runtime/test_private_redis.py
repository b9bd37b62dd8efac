import os
import re
import shlex
import shutil
import subprocess

import pytest

from eonlog.events.redis.connection import connect, connect_queue
from eonlog.events.redis.servers import server_reports
from eonlog.output import Unusable
from eonlog.runtime.private_redis import PrivateRedis
from eonlog.service.lanes import queue_for
from eonlog.workers.process import stock_worker


@pytest.fixture
def short_folder(tmp_path_factory):
    """So that the socket's path fits, and lies in the data folder."""
    return tmp_path_factory.mktemp("d")


@pytest.mark.parametrize("name", ["my games", "a=b,c", "\"'%41#?é\\", "two\nlines", os.fsdecode(b"\xff")], ids=ascii)
def test_any_legal_path_serves_the_store_and_rqs_workers(short_folder, name):
    with PrivateRedis(short_folder / name) as private, connect(private.url) as redis:
        assert server_reports(redis)[0].facts["aof_enabled"]
        worker = stock_worker(queue_for("archive", connect_queue(private.url, None)))
        worker.register_birth()
        assert redis.hget(worker.key, "ip_address").endswith(b".sock:0")
    assert (short_folder / name / "redis" / "appendonlydir").is_dir()


def test_a_tail_of_zeros_is_explained_and_the_advice_mends_it(short_folder):
    data = short_folder / "my games"
    with PrivateRedis(data) as private, connect(private.url) as redis:
        redis.set("kept", 1)
    with next(data.glob("redis/appendonlydir/*.incr.aof")).open("ab") as file:
        file.write(bytes(4096))

    with pytest.raises(Unusable, match="append-only file is damaged") as refusal, PrivateRedis(data):
        pass

    command = shlex.split(re.search("`(.+)`", refusal.value.message)[1])
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not on the PATH")
    subprocess.run(command, input=b"y\n", capture_output=True, check=True)
    with PrivateRedis(data) as private, connect(private.url) as redis:
        assert redis.get("kept") == b"1"


def test_a_newer_server_that_fails_to_start_is_quoted_and_locks_nobody_out(short_folder, monkeypatch):
    data, newer = short_folder / "data", short_folder / "redis-server"
    with PrivateRedis(data):
        made_by = (data / "redis" / "made-by").read_text()
    log = shlex.quote(str(data / "redis" / "redis.log"))
    newer.write_text(f"#!/bin/sh\n[ $1 = --version ] && echo v=99.0 && exit\n! echo '1:M now # No luck' >> {log}\n")
    newer.chmod(0o755)
    (data / "redis" / "made-by").write_text(made_by := made_by.replace("valkey", "redis"))

    with monkeypatch.context() as patch, pytest.raises(Unusable, match="says: No luck"):
        patch.setenv("PATH", str(short_folder), prepend=os.pathsep)
        PrivateRedis(data).__enter__()

    assert (data / "redis" / "made-by").read_text() == made_by
