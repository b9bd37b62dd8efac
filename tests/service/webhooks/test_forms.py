import orjson
import pytest

from eonlog.service.webhooks.messages import EVENTS
from tests.service.webhooks.sending import WEBHOOK, send, subscribe

SITE = "https://club.example"
SENTENCE = "A seat is kept for you in a match of Epoch."


def challenged(world, receiver, **webhook):
    player = subscribe(world, receiver.url(), **webhook)
    request = {"game": "epoch", "seats": ["open", f"player:{player.id}"], "title": "@everyone <!channel>"}
    match = world.player("@here").ok("POST", "/v1/matches", request)
    world.run_tasks("notices")
    send(world)
    return f"{SITE}/matches/{match['id']}"


def test_a_webhook_gets_the_new_types_only_if_it_asks(make_world, receiver):
    world = make_world()
    challenged(world, receiver)
    link = challenged(world, receiver, events=list(EVENTS))
    (message,) = (each.message for each in receiver.received)
    assert (message["type"], message["data"]["match"]) == ("match.challenge", link.rpartition("/")[2])


@pytest.mark.parametrize("form", ["discord", "slack", "ntfy"])
def test_a_chat_service_gets_a_sentence_with_no_players_word(make_world, receiver, form):
    link = challenged(make_world(), receiver, events=["match.challenge"], format=form, site=SITE)
    (request,) = receiver.received
    if form == "ntfy":
        headers = {name.lower(): value for name, value in dict(request.headers).items()}
        assert (request.body.decode(), headers["click"]) == (SENTENCE, link)
    else:
        text = f"{SENTENCE} {link}"
        expected = {"discord": {"content": text, "allowed_mentions": {"parse": []}}, "slack": {"text": text}}
        assert orjson.loads(request.body) == expected[form]


@pytest.mark.parametrize("site", ["https://a.example/@everyone", "<!channel>", "https://a.example\r\nX: y"])
def test_a_site_is_an_origin_and_no_more(make_world, receiver, site):
    refusal = make_world().player().request("PUT", WEBHOOK, json={"url": receiver.url(), "site": site})
    assert list(refusal.json["errors"]) == ["site"]
