import json
import subprocess
import sys
from base64 import b64encode
from random import Random
from types import SimpleNamespace

import httpx
import pytest

from eonlog import client as package
from eonlog.client import Client, connection, random_answer
from eonlog.client.errors import ERRORS
from eonlog.games.kit import Counts, Integer, Many, One
from eonlog.service.api.problems import STATUSES
from tests.client.wiring import answer_with, edit_reply, lose_reply, wired


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The client's pauses, which take no time."""
    slept = []
    monkeypatch.setattr(connection, "time", SimpleNamespace(sleep=slept.append, monotonic=lambda: sum(slept)))
    return slept


def asked(world, client):
    match = client.join(client.create_match("age-of-eon", ["open", "bot:random"]))
    while not match["prompt"]:
        match = client.wait(match)
    return match


def finished(world, client):
    return client.resign(client.act(asked(world, client)))


def test_the_client_loads_no_server_code():
    code = "import sys, eonlog; eonlog.Client; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {name.split(".")[1] for name in loaded if name.startswith("eonlog.")} == {"client"}
    assert not {"flask", "redis"} & set(loaded)


@pytest.mark.parametrize(("code", "status"), STATUSES.items())
def test_each_error_code_has_its_own_exported_class(code, status):
    body = {"code": code, "detail": "Why.", "errors": {"a": ["b"]}}
    client = Client(transport=httpx.MockTransport(lambda _: httpx.Response(status, json=body)), retry_for=0)
    with pytest.raises(getattr(package, ERRORS[code].__name__), match="Why") as raised:
        client.get("/v1/games")
    assert (raised.value.code, raised.value.status, raised.value.errors) == (code, status, {"a": ["b"]})


def test_a_code_from_a_newer_service_is_kept(world):
    client, line = wired(world)
    line.faults = [answer_with(409, json={"code": "novel", "detail": "New."})]
    with pytest.raises(package.EonlogError) as raised:
        client.me()
    assert raised.value.code == "novel"


def test_a_bot_plays_a_whole_match_and_every_receipt_is_kept(real_world, tmp_path):
    client, _ = wired(real_world, receipt_file=tmp_path / "receipts.jsonl")
    random, seats = Random(1), set()

    def bot(view, prompt, match):
        seats.add(match["you"])
        return random_answer(prompt, random)

    match = client.play(client.create_match("age-of-eon", ["bot:random", "open"]), bot)
    mine = [e["seq"] for e in real_world.events(match["id"]) if e["seat"] == 1]
    assert (match["status"], seats) == ("finished", {1})
    assert [receipt["seq"] for receipt in client.receipts.of(match["id"])] == mine
    assert [json.loads(line) for line in client.receipts.file.read_text().splitlines()] == list(client.receipts)


def test_each_join_adds_fresh_entropy(world):
    client, _ = wired(world)
    joins = [world.events(asked(world, client)["id"])[1]["data"]["entropy"] for _ in range(2)]
    assert len(set(joins)) == 2
    assert min(map(len, joins)) >= 32


def test_lost_replies_double_nothing(world):
    client, line = wired(world)
    line.faults = [lose_reply, lose_reply]
    client.create_match("epoch", ["open"] * 3)
    assert len(list(client.matches())) == 1
    match = asked(world, client)
    line.faults = [lose_reply, answer_with(502, text="Bad gateway"), lose_reply]
    client.act(match)
    assert len(world.events(match["id"])) == match["seq"] + 1


def test_leaving_survives_a_lost_reply(world):
    client, line = wired(world)
    match = client.join(client.create_match("age-of-eon", ["open", "open"]))
    line.faults = [lose_reply]
    client.leave(match)
    assert client.match(match)["you"] is None


@pytest.mark.parametrize(("status", "code"), [(429, "rate_limited"), (503, "unavailable")])
def test_retry_after_is_obeyed_until_patience_ends(world, pauses, status, code):
    client, line = wired(world, retry_for=20)
    refusal = answer_with(status, json={"code": code, "detail": "Wait."}, headers={"Retry-After": "7"})
    line.faults = [refusal]
    assert client.me()["name"] == "Ada"
    assert 7 <= pauses[0] < 8
    line.faults = [refusal] * 5
    with pytest.raises(ERRORS[code]):
        client.me()
    assert len(line.faults) == 2


def test_a_refused_connection_is_retried_only_once_the_service_has_answered(world):
    def refuse(request, deliver):
        raise httpx.ConnectError("refused")

    client, line = wired(world, name=None)
    line.faults = [refuse]
    with pytest.raises(package.Unavailable, match="Check the URL"):
        client.games()
    client.sign_up("Ada")
    line.faults = [refuse, refuse]
    assert client.me()["name"] == "Ada"


@pytest.mark.parametrize(
    "edit",
    [
        lambda body: body.pop("receipt"),
        lambda body: body["receipt"].update(hash="0" * 64),
        lambda body: body["receipt"].update(seq=99),
        lambda body: body["receipt"].update(seq="4"),
        lambda body: body["receipt"].update(match="m_other"),
        lambda body: body["receipt"].update(key="0" * 16),
        lambda body: body["receipt"].update(sig="not base64"),
    ],
)
def test_a_bad_receipt_raises_and_is_not_kept(world, edit):
    client, line = wired(world)
    match = asked(world, client)
    line.faults = [edit_reply(edit)]
    with pytest.raises(package.BadReceipt):
        client.act(match)
    assert len(client.receipts) == 1


def test_a_history_that_contradicts_a_receipt_raises(world):
    client, line = wired(world)
    match = asked(world, client)
    line.faults = [edit_reply(lambda page: page["items"][1].update(hash="0" * 64))]
    with pytest.raises(package.BadReceipt, match="Event 2"):
        list(client.events(match))


def test_given_keys_are_the_only_ones_trusted(world):
    real = wired(world)[0].public_keys()
    assert asked(world, wired(world, keys=real)[0])["prompt"]
    with pytest.raises(package.BadReceipt, match="unknown key"):
        asked(world, wired(world, keys=[b64encode(bytes(32)).decode()])[0])


def test_a_stream_cut_anywhere_resumes_with_no_gap_and_no_repeat(world):
    client, line = wired(world)
    match = client.join(client.create_match("age-of-eon", ["open", "bot:random"]), entropy="a\u2028b\x85c")
    match = client.resign(match)
    whole = list(client.events(match))
    size = len(client.request("GET", f"/v1/matches/{match['id']}/stream").content)

    def cut_at(length):
        def fault(request, deliver):
            response = deliver(request)
            return httpx.Response(200, headers=response.headers, content=response.read()[:length])

        return fault

    for length in [*range(0, size, size // 25), size - 1]:
        line.faults = [cut_at(length), cut_at(length // 2)]
        assert [frame["event"] for frame in client.stream(match)] == whole


def test_frames_are_read_however_they_are_split():
    text = b": hi\r\n\r\nid: 1\r\nevent: event\r\ndata: [1,\r\ndata: 2]\r\n\r\n"
    frames = connection.parse_frames(bytes([byte]) for byte in text)
    assert list(frames) == [("", b"", ""), ("event", b"[1,\n2]", "1")]


def test_past_positions_other_eyes_and_forks(world):
    client, _ = wired(world)
    match = finished(world, client)
    assert (client.match(match, at=3, as_=1)["seq"], client.match(match["id"], as_=1)["you"]) == (3, 1)
    assert [event["seq"] for event in client.events(match, after=match["seq"] - 1)] == [match["seq"]]
    assert len(list(client.items(f"/v1/matches/{match['id']}/events", limit=2))) == match["seq"]
    assert client.fork(match, 3, ["open", "open"], clock=None)["parent"]["match"] == match["id"]
    assert len(client.export(match).splitlines()) == match["seq"] + 1


def test_an_invite_opens_a_private_match(world):
    match = wired(world)[0].create_match("age-of-eon", ["open", "open"], visibility="private")
    guest, _ = wired(world, "Bo")
    with pytest.raises(package.NotFound):
        guest.join(match)
    assert guest.join(match, invite=match["invite"])["you"] == 0
    assert wired(world, None, invite=match["invite"])[0].match(match)["id"] == match["id"]


@pytest.mark.parametrize(
    "reply",
    [
        {"status_code": 200, "text": "<html>Hello</html>"},
        {"status_code": 200, "json": {"hello": 1}},
        {"status_code": 200, "json": [1]},
        {"status_code": 404, "text": "Not found"},
        {"status_code": 404, "json": {"code": 404, "detail": "Not found"}},
        {"status_code": 301, "headers": {"Location": "/elsewhere"}},
    ],
)
def test_another_kind_of_server_is_named_as_such(reply):
    client = Client(transport=httpx.MockTransport(lambda _: httpx.Response(**reply)))
    for call in (client.match, client.export, lambda m: list(client.events(m)), lambda m: list(client.stream(m))):
        with pytest.raises(package.NotEonlog, match="is not an Eonlog service"):
            call("m_1")


@pytest.mark.parametrize(
    "settings",
    [
        *({"url": url} for url in ("", "localhost:8000", "ftp://a", "http://", "http://a:99999", "http://a..b")),
        {"token": "eon_é"},
        {"invite": "a\nb"},
        {"keys": ["short"]},
        {"receipt_file": "."},
    ],
)
def test_unusable_settings_are_refused_at_once(settings):
    with pytest.raises(package.BadSetting):
        Client(**settings)


@pytest.mark.parametrize("match_id", ["", "..", "../me", "m_1?as=all", "m 1#x"])
def test_an_odd_id_cannot_name_another_route(world, match_id):
    with pytest.raises(package.NotFound):
        wired(world)[0].match(match_id)


@pytest.mark.parametrize(
    "field",
    [
        One("f", ["a", "b"]),
        Many("f", ["a", "b"], 1, 5),
        Integer("f", -1, 3),
        Counts("f", {"a": 2, "b": 9}, 1, 20),
        Counts("f", {"a": 3, "b": 3}, 3, 4, costs={"a": 1, "b": 3}, budget=5),
    ],
)
def test_random_answers_fit_and_vary(field):
    prompt, random = {"actions": [{"id": "go", "fields": [field.describe()]}]}, Random(0)
    assert len({str(field.fit(random_answer(prompt, random)["args"]["f"])) for _ in range(100)}) > 1
