import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import orjson
import pytest
from click.testing import CliRunner
from redis.exceptions import ConnectionError as RedisDown

from eonlog.cli import main
from eonlog.events.exports.reading import read_export
from eonlog.events.ledger.checkpoints import open_checkpoint
from eonlog.events.signing.installation import open_keyring
from eonlog.events.signing.keyring import KeyringError
from eonlog.events.signing.rotation import rotate_key
from eonlog.events.signing.signatures import is_signed
from eonlog.events.store.operators_log import OperatorsLog
from eonlog.referee.verification import verify
from tests.support.ledgers import entered, served_checkpoint


def rotate(world):
    return rotate_key(world.redis, world.service.keyring, world.service.operators_log)


def listed_keys(world):
    return world.spectator.ok("GET", "/v1/keys")["items"]


def test_rotations_at_once_form_one_chain_of_endorsements(real_world):
    world = real_world
    with ThreadPoolExecutor(6) as pool:
        made = list(pool.map(rotate, [world.another_process() for _ in range(6)]))
    keys = listed_keys(world)
    assert sorted(key["id"] for key in keys[1:]) == sorted(key["id"] for key in made)
    for old, new in pairwise(keys):
        text = f"eonlog-key/1\n{old['id']}\n{new['public_key']}\n".encode()
        assert new["endorsement"]["key"] == old["id"]
        assert is_signed(old["public_key"], text, new["endorsement"]["sig"])
    noted = [(record.key, record.event["data"]["key"]) for record in world.service.operators_log.read()]
    assert noted == [(old["id"], new["id"]) for old, new in pairwise(keys)]
    assert stat.S_IMODE(world.service.keyring.path.stat().st_mode) == 0o600


def test_a_match_that_spans_a_rotation_by_the_command_verifies(real_world, real_redis_url):
    world = real_world
    match_id, players = world.start()
    line = ["key", "rotate", "--json", "--data", str(world.folder), "--redis", real_redis_url]
    new = orjson.loads(CliRunner().invoke(main, line, catch_exceptions=False).stdout)
    keys = listed_keys(world)
    players[0].ok("POST", f"/v1/matches/{match_id}/resign")
    export = read_export(players[0].get(f"/v1/matches/{match_id}/export").data)
    assert (export.records[0].key, export.records[-1].key) == (keys[0]["id"], new["id"])
    assert verify(export, world.service.games, keys=[key["public_key"] for key in keys]).ok


def test_the_new_key_signs_the_same_checkpoint_again(world):
    entered(world, 1)
    before, new = served_checkpoint(world), rotate(world)
    world.run_tasks("ledger", "checkpoint")
    assert open_checkpoint(world.spectator.get("/v1/ledger/checkpoint").text, [new["public_key"]]) == before


def test_a_copy_from_before_a_rotation_does_not_start(world, tmp_path):
    stale = shutil.copy(world.service.keyring.path, tmp_path / "copy.json")
    rotate(world)
    with pytest.raises(KeyringError, match="before the rotation"):
        open_keyring(world.redis, stale)


def test_a_rotation_that_cannot_be_noted_changes_nothing(world, monkeypatch):
    def fail(*_):
        raise RedisDown

    before = world.service.keyring.path.read_bytes()
    monkeypatch.setattr(OperatorsLog, "note", fail)
    with pytest.raises(RedisDown):
        rotate(world)
    assert world.service.keyring.path.read_bytes() == before
    assert not list(world.folder.glob(".draft-*"))


def test_rotating_in_the_wrong_folder_makes_no_keyring(tmp_path):
    result = CliRunner().invoke(main, ["key", "rotate", "--data", str(tmp_path / "typo")])
    assert (result.exit_code, "There is no keyring" in result.stderr) == (2, True)
    assert not (tmp_path / "typo").exists()
