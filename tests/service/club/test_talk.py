import pytest

from tests.support.world import World

pytestmark = pytest.mark.usefixtures("both_servers")


@pytest.fixture
def table(tally_world):
    match_id, players = tally_world.start("tally")
    return f"/v1/matches/{match_id}/messages", *players


def heard(player, path):
    return [each["text"] for each in player.ok("GET", path)["items"]]


def test_players_hear_each_other_and_no_log_holds_it(tally_world, table):
    path, ada, bo = table
    first = ada.ok("POST", path, {"text": "<b>Good luck</b> @everyone"})
    bo.ok("POST", path, {"text": "You too"})
    assert bo.ok("GET", path)["items"][0] == first
    assert (first["player"]["id"], first["text"]) == (ada.id, "<b>Good luck</b> @everyone")
    assert heard(ada, f"{path}?after={first['seq']}&wait=30") == ["You too"]
    assert "Good luck" not in str(tally_world.events(path.split("/")[3]))
    assert [each["type"] for each in bo.ok("GET", "/v1/me/notices")["items"]] == ["message"]
    redis, notes = tally_world.redis, b"eonlog:{talk}:changes"
    assert {key for key in redis.scan_iter("eonlog:{talk}*") if not 0 < redis.ttl(key) <= 30 * 86400} == {notes}
    assert not any(each in str(redis.xrange(notes)) for each in ("luck", ada.id))


def test_a_repeat_is_said_once(table):
    path, ada, bo = table
    sent = [ada.post(path, {"text": text}, headers={"Idempotency-Key": "one"}) for text in ("Hi", "Hi", "Other")]
    assert ([each.status_code for each in sent], heard(bo, path)) == ([201, 201, 422], ["Hi"])


@pytest.mark.parametrize("text", ["", " ", "x" * 501, "a\x1b[2J", "a\u202eb", 5])
def test_what_cannot_be_shown_is_refused(table, text):
    path, ada, _ = table
    assert list(ada.post(path, {"text": text}).json["errors"]) == ["text"]


def test_a_muted_player_is_neither_heard_nor_noticed(tally_world, table):
    path, ada, bo = table
    assert bo.ok("PUT", f"/v1/me/mutes/{ada.id}") == {"muted": [ada.id]}
    ada.ok("POST", path, {"text": "Hurry up"})
    ada.ok("POST", "/v1/matches", {"game": "tally", "seats": ["open", f"player:{bo.id}"]})
    tally_world.run_tasks("notices")
    assert (bo.ok("GET", path), bo.ok("GET", "/v1/me/notices")["items"]) == ({"items": [], "after": 1}, [])
    bo.ok("DELETE", f"/v1/me/mutes/{ada.id}")
    assert heard(bo, path) == ["Hurry up"]


def test_talk_is_erased_with_its_author(tally_world, table):
    path, ada, bo = table
    for player, text in ((ada, "My address is"), (bo, "Thanks")):
        player.ok("POST", path, {"text": text})
    assert ada.request("DELETE", "/v1/me").status_code == 204
    tally_world.run_tasks("notices")
    assert [(each["seq"], each["text"]) for each in bo.ok("GET", path)["items"]] == [(2, "Thanks")]
    assert not [
        key for key in tally_world.redis.scan_iter() if ada.id.encode() in key and (b"talk" in key or b"inbox" in key)
    ]


def test_an_operators_reading_is_logged(tally_world, table):
    path, ada, _ = table
    ada.ok("POST", path, {"text": "Rude"})
    assert heard(tally_world.staff("operator"), path) == ["Rude"]
    assert tally_world.service.operators_log.read()[-1].event["type"] == "talk_read"


def test_talk_has_a_rate(real_redis, tmp_path):
    world = World(real_redis, tmp_path, settings={"rate_limits": "1"})
    match_id, (ada, _) = world.start()
    codes = [ada.post(f"/v1/matches/{match_id}/messages", {"text": "Hi"}).status_code for _ in range(21)]
    assert codes == [201] * 20 + [429]


def test_a_message_that_is_sent_twice_at_once_is_stored_once(real_world, monkeypatch):
    match_id, (ada, bo) = real_world.start()
    twin, allowances = ada.through(real_world.another_process()), type(real_world.service.allowances)

    def say(player):
        return player.ok("POST", f"/v1/matches/{match_id}/messages", {"text": "Hi"}, headers={"Idempotency-Key": "k"})

    def let_the_twin_in(*_):
        """After this request has looked for a repeat, and before it stores."""
        monkeypatch.undo()
        say(twin)

    monkeypatch.setattr(allowances, "take", let_the_twin_in)
    assert say(ada)["seq"] == 1
    assert len(bo.ok("GET", f"/v1/matches/{match_id}/messages")["items"]) == 1
