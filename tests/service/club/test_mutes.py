"""Each way in which a muted player could reach or meet the one who muted them."""

import pytest

from eonlog.service.club.seeks.grouping import Seeker, tables

TABLE = {"game": "epoch", "seats": ["open"] * 3}


@pytest.fixture
def ada_and_pest(real_world):
    ada, pest = real_world.player(), real_world.player("Pest")
    ada.ok("PUT", f"/v1/me/mutes/{pest.id}")
    return ada, pest


def test_their_challenges_bring_no_notice_when_made_or_cancelled_and_are_not_listed(real_world, ada_and_pest):
    ada, pest = ada_and_pest
    challenge, bo = {"game": "epoch", "seats": ["open", f"player:{ada.id}"]}, real_world.player("Bo")
    cancelled, _ = (pest.ok("POST", "/v1/matches", challenge)["id"] for _ in range(2))
    pest.ok("POST", f"/v1/matches/{cancelled}/cancel")
    welcome = bo.ok("POST", "/v1/matches", challenge)["id"]
    real_world.run_tasks("notices")
    assert [each["match"] for each in ada.ok("GET", "/v1/me/notices")["items"]] == [welcome]
    assert [each["id"] for each in ada.ok("GET", f"/v1/matches?reserved_for={ada.id}")["items"]] == [welcome]


@pytest.mark.parametrize("ada_only", ["created", "sits"])
def test_they_get_no_free_seat_at_her_table(real_world, ada_and_pest, ada_only):
    (ada, pest), bo = ada_and_pest, real_world.player("Bo")
    path = f"/v1/matches/{(ada if ada_only == 'created' else bo).ok('POST', '/v1/matches', TABLE)['id']}/join"
    (bo if ada_only == "created" else ada).ok("POST", path)
    refusal = pest.post(path).json
    assert (refusal["code"], "mute" in refusal["detail"]) == ("match_full", False)
    real_world.player("Cy").ok("POST", path)


def test_a_seat_that_is_reserved_for_them_is_theirs(ada_and_pest):
    ada, pest = ada_and_pest
    match = ada.ok("POST", "/v1/matches", {"game": "epoch", "seats": ["open", f"player:{pest.id}"]})
    assert pest.ok("POST", f"/v1/matches/{match['id']}/join")["you"] == 1


def test_play_now_pairs_her_with_someone_else(real_world, ada_and_pest):
    def matches_after_seeking(players):
        for each in players:
            each.ok("PUT", "/v1/me/seek", {"game": "epoch", "seats": 2})
            real_world.clock.advance(1)
        real_world.run_tasks("seeks")
        return [each.ok("GET", "/v1/me/seek")["match"] for each in players]

    assert matches_after_seeking(ada_and_pest) == [None, None]
    hers, pests, bos = matches_after_seeking([*ada_and_pest, real_world.player("Bo")])
    assert (hers is not None, hers, pests) == (True, bos, None)


def test_no_table_has_two_of_whom_one_has_muted_the_other():
    seekers = [Seeker("a", 25, 9), Seeker("b", 24, 1, ["c"]), Seeker("c", 26, 1), Seeker("d", 27, 1)]
    assert list(tables(seekers, 3)) == [["b", "a", "d"]]
