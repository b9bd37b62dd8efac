import fakeredis
import pytest
from click.testing import CliRunner

from eonlog.cli import main
from eonlog.service.admin.backups.reading import choose
from tests.support.backups import back_up, backup_of, empty_beside, restore_into
from tests.support.world import World


class Source:
    """A service with one of everything that a backup holds."""

    def __init__(self, folder):
        self.world = world = World(fakeredis.FakeRedis(), folder / "source")
        self.folder = folder / "backup"
        self.auditor = world.staff("auditor")
        self.archived = self.finish(*world.start())
        world.clock.advance(8 * 24 * 3600)
        self.finished = self.finish(*world.start(visibility="private"))
        self.running, self.players = world.start(title="First title")
        self.say("Good luck")
        game = world.service.games["age-of-eon"]
        world.service.packs.store.add(game.standard_pack.document | {"name": "house"})

    def finish(self, match_id, players):
        players[0].ok("POST", f"/v1/matches/{match_id}/resign")
        players[0].world.run_tasks()
        return match_id

    def say(self, text, seat=0):
        self.players[seat].ok("POST", f"/v1/matches/{self.running}/messages", {"text": text})

    def back_up(self, **options):
        self.world.clock.advance(1)
        return back_up(self.world, self.folder, **options)

    def choose(self, until=None):
        return choose(backup_of(self.world, self.folder), until)

    def restore(self, redis=None, name="target", **options):
        target = empty_beside(self.world, self.folder.with_name(name), redis)

        def rebuild():
            assert target.service.rebuilder.rebuild().unreadable == {}

        return target, restore_into(target, self.folder, **{"rebuild": rebuild, **options})

    def command(self, *arguments, keyring=None):
        store = ["--data", self.folder.with_name("target"), "--keyring", keyring or self.world.service.keyring.path]
        return CliRunner().invoke(main, list(map(str, [*arguments, *store])))


@pytest.fixture
def source(tmp_path):
    return Source(tmp_path)
