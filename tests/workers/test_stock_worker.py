from eonlog.service.lanes import ARCHIVE_LANE, queue_for
from eonlog.workers.process import stock_worker


def test_it_starts_no_thread_that_a_partition_would_kill(real_redis):
    real_redis.config_resetstat()
    worker = stock_worker(queue_for(ARCHIVE_LANE, real_redis), "host:1")
    worker.work(burst=True, logging_level="CRITICAL")

    commands = real_redis.info("commandstats")
    assert "cmdstat_sadd" in commands, "it did not register"
    assert "cmdstat_subscribe" not in commands
