import pytest

from eonlog.events.store.places import Place
from eonlog.service.admin.backups import files, pruning
from eonlog.service.admin.backups.rows import BadBackup
from tests.support.backups import all_text, backup_of, stored

DAY = 24 * 3600


@pytest.fixture(autouse=True)
def small_files(monkeypatch):
    monkeypatch.setattr(files, "_MOST_BYTES_WITH_HEADER", 1500)
    monkeypatch.setattr(pruning, "JOINED_AT_ONCE", 3)


def prune(source):
    pruning.prune(backup_of(source.world, source.folder), source.world.clock())


def a_day_of_talk(source, day, **options):
    source.world.clock.advance(DAY)
    source.say(f"Day {day}")
    if day % 4 == 0:
        source.finish(*source.world.start())
    return source.back_up(**options).at, stored(source.world)


def assert_restores(source, at, expected):
    found = stored(source.restore(name=f"at-{at}-{source.world.clock()}", until=at)[0])
    for kind in ("matches", "talk", "ledger-nodes", "titles", "packs"):
        assert found[kind] == expected[kind], kind


def test_the_last_days_can_be_restored_and_no_earlier_ones(source):
    source.back_up(days=6)
    days = []
    for day in range(16):
        days.append(a_day_of_talk(source, day))
        prune(source)

    for day in (10, 11, 15):
        assert_restores(source, *days[day])
    with pytest.raises(BadBackup, match="does not reach so far back"):
        source.restore(until=days[9][0])
    assert len([*source.folder.glob("bases/*")]) == 1
    assert len([*source.folder.glob("cuts/*")]) < 5
    # Its events are in its archived file, and no longer beside that too.
    assert all_text(source.folder).count(f'"log","{source.finished}"') == 1


def test_an_erased_players_name_and_words_leave_within_the_days(source):
    world, (leaver, stayer) = source.world, source.players
    leaver.ok("POST", "/v1/reports", {"player": stayer.id, "text": "A complaint"})
    leaver.ok("PATCH", "/v1/me", {"name": "Rumpelstiltskin"})
    source.say("Still here", 1)
    source.back_up(days=3)
    words = ["Rumpelstiltskin", "Good luck", "First title", "A complaint"]
    for _ in range(2):
        world.clock.advance(DAY)
        source.back_up()
    assert leaver.request("DELETE", "/v1/me").status_code == 204
    source.back_up()
    for _ in range(2):
        world.clock.advance(DAY)
        source.back_up()
        prune(source)
    assert [each for each in words if each in all_text(source.folder)] == words

    world.clock.advance(DAY - 60)
    source.back_up()
    prune(source)

    assert [each for each in (*words, "Still here") if each in all_text(source.folder)] == ["Still here"]


def test_a_backup_that_is_seldom_brought_up_to_date_keeps_no_older_state(source):
    source.back_up()
    assert source.players[0].request("DELETE", "/v1/me").status_code == 204
    source.world.clock.advance(15 * DAY)
    source.back_up()
    prune(source)
    assert "Good luck" not in all_text(source.folder)
    assert source.restore()[1].matches == 3


def test_the_days_are_the_backups_own_until_others_are_given(source):
    assert [source.back_up(days=days).days for days in (90, None, 7, None)] == ["90.0", "90.0", "7.0", "7.0"]


def test_talk_that_has_expired_is_neither_kept_nor_restored(source):
    source.back_up(days=1)
    source.world.clock.now = source.world.redis.time()[0] * 1000 + 31 * DAY * 1000
    assert stored(source.restore()[0])["talk"] == {}
    source.back_up()
    prune(source)
    assert "Good luck" not in all_text(source.folder)


def test_pruning_can_be_killed_before_each_write_and_loses_nothing(source, monkeypatch):
    source.back_up(days=4)
    days = [a_day_of_talk(source, day) for day in range(8)]
    allowed, done = 0, []

    def dying(write):
        def write_or_die(*arguments):
            if len(done) == allowed:
                raise KeyboardInterrupt
            done.append(None)
            return write(*arguments)

        return write_or_die

    while True:
        done.clear()
        allowed += 1
        with monkeypatch.context() as patched:
            for name in ("put", "create", "delete"):
                patched.setattr(Place, name, dying(getattr(Place, name)))
            try:
                prune(source)
                break
            except KeyboardInterrupt:
                pass
        source.world.clock.advance(0.001)
        assert_restores(source, *days[5])
    assert allowed > 3
    assert_restores(source, *days[-1])
    backup = backup_of(source.world, source.folder)
    named = {part.name for cut in backup.cuts(backup.listing()) for part in cut.header.parts}
    assert {f"parts/{each.name}" for each in source.folder.glob("parts/*")} == named


def test_a_reader_follows_the_cuts_into_the_files_that_pruning_makes(source):
    source.back_up(days=4)
    for day in range(8):
        a_day_of_talk(source, day)
    backup = backup_of(source.world, source.folder)
    cuts = backup.cuts(backup.listing())
    assert next(cuts).header.number == 1

    prune(source)

    assert [(cut.header.number, cut.header.whole) for cut in cuts] == [(6, True), (7, False), (8, False), (9, False)]
