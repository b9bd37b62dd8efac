"""A woken clock worker resolves a phase from the events in its wake-up, with no job."""

from dataclasses import replace

import pytest

from eonlog.events.redis.redis_keys import RESOLUTIONS_CHANNEL
from eonlog.events.store.streams import pack_records, unpack_records
from eonlog.loop import in_background, on_loop
from eonlog.service.lanes import queue_for
from eonlog.workers.dispatcher import Dispatcher
from eonlog.workers.resolver import resolve_when_woken
from tests.support.processes import eventually


def answer_all(world, match_id, players):
    """Gives the wake-up that the last answer sends."""
    with world.redis.pubsub(ignore_subscribe_messages=True) as wake_ups:
        wake_ups.subscribe(RESOLUTIONS_CHANNEL)
        wake_ups.get_message(timeout=5)
        world.play(match_id, players, moves=4)
        return wake_ups.get_message(timeout=5)["data"]


def wake(worker, message):
    on_loop(worker.service.due_work.resolve(*unpack_records(message)))


def resolutions(world, match_id):
    return [event["seq"] for event in world.events(match_id) if event["type"] == "phase_resolved"]


def test_it_reads_nothing_from_the_store(tally_world, monkeypatch):
    match_id, players = tally_world.start("tally")
    worker = tally_world.another_process()
    monkeypatch.setattr(worker.service.matches, "current", None)
    for _ in range(2):
        wake(worker, answer_all(tally_world, match_id, players))
    assert resolutions(tally_world, match_id) == [9, 14]


def test_twins_and_repeats_resolve_a_phase_once_and_one_that_missed_a_phase_catches_up(tally_world):
    match_id, players = tally_world.start("tally")
    first, twin, latecomer = (tally_world.another_process() for _ in range(3))
    message = answer_all(tally_world, match_id, players)
    for worker in (first, twin, first):
        wake(worker, message)
    wake(latecomer, answer_all(tally_world, match_id, players))
    assert resolutions(tally_world, match_id) == [9, 14]


@pytest.mark.parametrize("forgery", ["junk", "unsigned"])
def test_a_forged_wake_up_changes_nothing_and_the_next_is_still_heard(tally_world, forgery):
    match_id, players = tally_world.start("tally")
    redis, worker = tally_world.redis, tally_world.another_process()
    honest = answer_all(tally_world, match_id, players)
    unsigned = [replace(record, sig="AAAA", mac="") for record in unpack_records(honest)[1]]
    listening = in_background(resolve_when_woken(redis, worker.service.due_work))
    try:
        forged = {"junk": b"\xff\n1", "unsigned": pack_records(match_id, unsigned)}[forgery]
        eventually(lambda: redis.publish(RESOLUTIONS_CHANNEL, forged))
        other, its_players = tally_world.start("tally")
        tally_world.play(other, its_players, moves=4)
        assert eventually(lambda: resolutions(tally_world, other)) == [9]
        assert (resolutions(tally_world, match_id), worker.service.matches.cached(match_id)) == ([], None)
    finally:
        listening.cancel()


def test_a_wake_up_that_was_lost_becomes_a_job_at_the_next_sweep(tally_world):
    service, queue = tally_world.service, queue_for("clock", tally_world.redis)
    dispatcher = Dispatcher("clock", queue, (), service.schedule, service.now)
    match_id, players = tally_world.start("tally")
    dispatcher.dispatch()
    answer_all(tally_world, match_id, players)
    wait = dispatcher.dispatch()
    assert (wait, queue.count) == (0.5, 0)
    tally_world.clock.advance(wait)
    dispatcher.dispatch([])
    assert [job.args for job in queue.jobs] == [["clock", [match_id]]]
