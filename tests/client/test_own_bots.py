import threading
from random import Random

import pytest

from eonlog.client import Client, IllegalAction, random_answer
from eonlog.client.bots import AnyBot
from eonlog.client.sights import Sights
from eonlog.games import kit
from eonlog.games.kit.conformance.trial import as_stored, describe
from eonlog.games.registry import installed_games
from eonlog.loop import on_loop
from eonlog.referee import duties
from tests.client.wiring import wired
from tests.support.processes import eventually

MATCH = {"view": {"hand": ["ace"]}, "prompt": {"actions": [{"id": "pass"}]}}
SIGHT = kit.Sight(0, MATCH["view"], kit.Prompt("Go", [kit.Action("pass", "Pass")], None, 1, "go"), None)


def annotated(seen: "kit.Sight", chance):
    try:
        return seen.prompt.sample(chance)
    except Exception:
        return None


class Thinker:
    def __call__(self, sight, r):
        return kit.Answer(r.choice(sight.prompt.actions).id)


@pytest.mark.parametrize(
    ("bot", "takes_sight"),
    [
        (lambda sight, random: sight.prompt.sample(random), True),
        (lambda a, random: a.prompt.sample(random), True),
        (lambda a, rng: a.prompt.sample(rng), True),
        (lambda *_: "pass", False),
        (lambda v, p, random=None: "pass", False),
        (annotated, True),
        (Thinker(), True),
        (lambda view, prompt: prompt["actions"][0]["id"], False),
        (lambda v, p: {"action": p["actions"][0]["id"]}, False),
        (lambda sight, prompt: prompt["actions"][0]["id"], False),
        (lambda v, p, match: match["prompt"]["actions"][0]["id"], False),
    ],
)
def test_a_bots_form_is_told_by_its_signature(bot, takes_sight):
    either = AnyBot(bot)
    assert either.answer(lambda: MATCH, lambda: SIGHT, Random(0))["action"] == "pass"
    assert either.takes_sight == takes_sight


@pytest.mark.parametrize(
    ("bot", "error", "cause"),
    [
        (lambda view, prompt: view.hand, AttributeError, "'dict' object has no attribute 'hand'"),
        (lambda s, r: s.prompt, AttributeError, "'dict' object has no attribute 'prompt'"),
        (lambda v, p: v["hand"].best, AttributeError, "'list' object has no attribute 'best'"),
        (lambda view, prompt: 7, IllegalAction, "not 7"),
        (lambda view: None, TypeError, r"not \(view\)"),
        (random_answer, TypeError, "takes a prompt alone"),
    ],
)
def test_a_bots_own_mistake_is_not_taken_for_the_other_form(bot, error, cause):
    with pytest.raises(error, match=cause):
        AnyBot(bot).answer(lambda: MATCH, lambda: SIGHT, Random(0))


@pytest.mark.parametrize("game", installed_games())
def test_every_level_of_a_game_is_known_to_take_a_sight(game):
    assert all(AnyBot(bot).takes_sight for bot in installed_games()[game].bots.values())


@pytest.mark.parametrize("game", installed_games())
def test_a_sight_over_http_is_the_one_that_the_services_own_bots_get(real_world, game):
    client, line = wired(real_world)
    match, sights = client.join(client.create_match(game, ["open", "bot:random"])), Sights(client.get)
    for _ in range(10):
        while not match["prompt"]:
            match = client.wait(match, 0.001)
            if match["outcome"]:  # Eschaton can be over before a seat's tenth move.
                match = client.join(client.create_match(game, ["open", "bot:random"]))
        held = on_loop(real_world.service.matches.current(match["id"])).match
        fetched, own = sights.of(match), duties.sight_of(held, 0, held.prompt(0))
        assert (fetched.seat, fetched.view, fetched.pack) == (0, as_stored(own.view), own.pack)
        assert as_stored(describe(fetched.prompt)) == as_stored(describe(own.prompt))
        match = client.act(match, fetched.prompt.sample(Random(0)).describe())
    assert sum(request.url.path.endswith("/pack") for request in line.requests) == 1


def test_a_bot_of_the_kit_plays_a_whole_match_over_http(real_world):
    client, _ = wired(real_world)
    created = client.create_match("age-of-eon", ["open", "bot:random"])
    assert client.play(created, installed_games()["age-of-eon"].bots["standard"])["outcome"]["reason"] == "rules"


@pytest.mark.slow
def test_run_gives_a_bot_of_the_kit_its_optional_prompts(server):
    """In Epoch a seat that is ready may still take an offer, which the player's stream does not bring."""
    stop, offered = threading.Event(), []

    def bot(sight, random):
        prompt = sight.prompt
        offered.extend(action for action in prompt.actions if prompt.optional and action.id.startswith("accept"))
        return prompt.default

    with Client(server.url) as client, Client(server.url) as rival:
        client.sign_up("Ada")
        rival.sign_up("Bo")
        match = rival.join(client.join(client.create_match("epoch", ["open", "open"], clock=None), seat=0))
        running = threading.Thread(target=client.run, args=(bot,), kwargs={"stop": stop})
        running.start()
        try:
            while match["phase"] != "trade" or len(match["waiting_for"]) != 1:
                match = rival.act(match) if match["prompt"] and match["phase"] != "trade" else rival.wait(match)
            [give] = [each for each in match["prompt"]["actions"] if each["id"] == "gift"]
            rival.act(match, {"action": "gift", "args": {"to": "0", "give": give["fields"][1]["options"][:1]}})
            eventually(lambda: offered)
        finally:
            stop.set()
            running.join()
