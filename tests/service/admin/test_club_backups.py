"""Backups hold tournaments, reports, invitations, suspensions and recovery codes."""

import fakeredis

from eonlog.games.registry import Games
from eonlog.service.admin.backups.folder import BackupFolder
from tests.support.cups import Cup
from tests.support.tally import TALLY
from tests.support.world import World


def restored(world, folder, redis, **settings):
    settings |= {"keyring": str(world.service.keyring.path)}
    target = World(redis, folder.path.with_name("target"), world.clock, settings=settings, games=Games([TALLY]))
    manifest = folder.check(world.service.keyring)
    target.service.backup_restorer.restore(folder, manifest, rebuild=target.service.rebuilder.rebuild)
    assert manifest.left_out == {}
    return target


def test_a_tournament_that_moves_on_during_a_backup_is_restored_to_what_its_matches_bear_out(real_redis, tmp_path):
    world, folder = (
        World(fakeredis.FakeRedis(), tmp_path / "source", games=Games([TALLY])),
        BackupFolder(tmp_path / "b"),
    )
    cup, copied = Cup(world, 4), []
    before = cup.shown()

    def play_on_after_the_matches_are_copied():
        copied.append(None)
        if len(copied) == 2:
            assert cup.finish()["round"] == 2

    assert not world.service.backup_maker.make(folder, advance=play_on_after_the_matches_are_copied).stopped
    cup.world = restored(world, folder, real_redis)
    cup.players = {name: user.through(cup.world) for name, user in cup.players.items()}
    assert cup.shown() == before
    assert cup.finish()["standings"][0]["points"] == 2
    assert cup.world.service.store.count() == 4


def test_what_moderation_keeps_comes_back(tally_world, real_redis, tmp_path):
    ada, bo, operator = tally_world.player(), tally_world.player("Bo"), tally_world.staff("operator")
    report = ada.ok("POST", "/v1/reports", {"player": bo.id, "text": "Rude"})
    operator.ok("PATCH", f"/v1/players/{bo.id}", {"suspended": True, "reason": "Rude"})
    code, invitation = ada.ok("POST", "/v1/me/recovery-code"), operator.ok("POST", "/v1/invitations")["code"]
    tally_world.service.backup_maker.make(folder := BackupFolder(tmp_path / "backup"))

    target = restored(tally_world, folder, real_redis, sign_up="invite")
    assert operator.through(target).ok("GET", "/v1/reports")["items"] == [report]
    assert bo.through(target).ok("GET", "/v1/me")["suspended"]
    assert target.spectator.ok("POST", "/v1/recover", code)["id"] == ada.id
    assert target.spectator.post("/v1/players", {"name": "Cy", "invitation": invitation}).status_code == 201
