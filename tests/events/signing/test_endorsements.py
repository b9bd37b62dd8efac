"""An export carries its keys' endorsements, so `verify` needs only the first key."""

import json

import pytest

from eonlog.events.signing.endorsements import endorsed_text
from eonlog.events.signing.rotation import rotate_key
from eonlog.events.signing.signatures import SigningKey
from tests.support.command_line import run
from tests.support.ledgers import resigned_match


@pytest.fixture
def world(real_world):
    return real_world


def rotate(world):
    return rotate_key(world.redis, world.service.keyring, world.service.operators_log)["public_key"]


def export(world, match_id):
    return world.spectator.get(f"/v1/matches/{match_id}/export").data


def verify(log, key, status):
    return json.loads(run("verify", "-", "--json", "--key", key, input=log, status=status).stdout)


def test_trust_passes_forwards_through_rotations_and_never_back(world):
    first, (old, _) = world.service.keyring.signing_key.public_key, resigned_match(world)
    before = export(world, old)
    second, third = rotate(world), rotate(world)
    new, _ = resigned_match(world)
    log = export(world, new)
    for key in (first, second, third):
        verify(log, key, 0)
    assert verify(before, second, 1)["fault"]["name"] == "signatures"
    rotate(world)
    assert (export(world, old), export(world, new)) == (before, log), "a later rotation changes no export"
    assert b"endorsements" not in before


def test_an_endorsement_that_is_false_or_malformed_passes_nothing_on(world):
    first, stranger = world.service.keyring.signing_key, SigningKey(bytes(32))
    second = rotate(world)
    header, _, events = export(world, resigned_match(world)[0]).partition(b"\n")
    [genuine] = json.loads(header)["endorsements"]
    by_stranger = stranger.sign(endorsed_text(stranger.id, second))
    for endorsements in (
        [genuine | {"sig": stranger.sign(endorsed_text(first.id, second))}],
        [genuine | {"key": stranger.id, "sig": by_stranger}],
        [genuine | {"public_key": "\ud800"}, genuine | {"key": []}, 7],
        7,
    ):
        log = json.dumps(json.loads(header) | {"endorsements": endorsements}).encode() + b"\n" + events
        assert verify(log, first.public_key, 1)["fault"]["name"] == "signatures"
        verify(log, second, 0)
