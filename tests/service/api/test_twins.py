"""Two matches that differ only in what a viewer may not know must give that viewer the same replies."""

import re
from dataclasses import replace
from functools import partial
from itertools import islice

import orjson
import pytest

from eonlog.games.kit import ALL, Sandbox, hurried
from eonlog.games.kit.conformance import make_twins
from eonlog.games.registry import Games, installed_games
from eonlog.loop import on_loop
from eonlog.referee import commands
from eonlog.referee.drafting import Sources
from eonlog.service.webhooks.messages import turn_notices
from tests.support.advising import adviser
from tests.support.frames import events_of
from tests.support.signing import start_signed
from tests.support.world import FakeClock, World

pytestmark = pytest.mark.usefixtures("both_servers")

NOT_ABOUT_PLAY = re.compile(r"/(docs|openapi|static|healthz|readyz|metrics)|/$")
BODIES = {"actions": {"prompt": "none", "action": "none"}, "forks": {"at": 4, "seats": ["open", "open"]}}
BODIES |= {"fill": {"bot": "random"}, "proposals": {"kind": "take_back"}, "9-none": {"accept": True}}
# These end the match or the account, and so its secrets.
FINAL = ("POST /v1/matches/<match_id>/resign", "DELETE /v1/me")
VARYING = re.compile(
    r"\d{13}-\d+|[dmpt]_[0-9a-z]{12}|(?:[0-9a-z]{4}-){7}[0-9a-z]{4}|eon_[\w-]{43}|[0-9a-f]{16,}|[\w+/]{43,}=*"
)


def feed_items(world, count):
    """Only staff can read the feed, but it must hold no more than any viewer may know."""
    auditor = world.staff("auditor")
    with auditor.get("/v1/feed/stream?from=start") as response:
        streamed = [frame["data"] for frame in islice(events_of(response.response), count)]
    assert streamed == auditor.ok("GET", "/v1/feed?from=start")["items"]
    return streamed


def all_that_a_viewer_can_fetch(redis, folder, game, script, viewer):
    redis.flushall()
    sources = Sources(salt=lambda: "0" * 32, chance=lambda match: script.chance(match.chance_uses))
    world = World(redis, folder, FakeClock(), games=Games([game]), sources=sources)
    match_id, signers = start_signed(world, game.id, signed_only=False, takebacks=True)
    players, secret_sigs, own_sigs = [signer.user for signer in signers], [], []
    for step in script.steps:
        if step.seat is None:
            on_loop(world.service.writer.run(match_id, lambda draft, _: commands.resolve(draft)))
        else:
            body = signers[step.seat].answering(players[step.seat].match(match_id), step.answer.describe())
            players[step.seat].ok("POST", f"/v1/matches/{match_id}/actions", body)
            (own_sigs if step.seat == viewer.seat else secret_sigs).append(body["signed"]["sig"])
    user = world.player("Eve") if viewer.seat is None else players[viewer.seat]
    seq = user.match(match_id)["seq"]
    parts = {"match_id": match_id, "game": game.id, "player_id": players[0].id, "_id": match_id}
    parts |= {"name": "none", "key": "none", "token_id": "d_0", "identity_id": "l_0"}
    parts |= {"proposal_id": "9-none", "stream": match_id}
    cup = players[0].ok("POST", "/v1/tournaments", {"title": "Cup", "game": game.id, "system": "swiss"})
    parts |= {"tournament_id": cup["id"], "report_id": "r_0", "invitation_id": "i_0"}

    def fetch(verb, path):
        with user.request(verb, path, json=BODIES.get(path.rpartition("/")[2])) as response:
            if response.mimetype != "text/event-stream":
                return response.status_code, response.text
            frames = seq if match_id in path else len(user.ok("GET", "/v1/me/prompts")["items"])
            return 200, orjson.dumps(list(islice(events_of(response.response), frames))).decode()

    rules = [rule for rule in world.app.url_map.iter_rules() if not NOT_ABOUT_PLAY.match(rule.rule)]
    routes = {f"{verb} {rule.rule}" for rule in rules for verb in rule.methods - {"HEAD", "OPTIONS"}}
    fetched = {f"at {at}": fetch("GET", f"/v1/matches/{match_id}?at={at}") for at in range(1, seq + 1)}
    for eyes in ("public", "all", 0, 1):
        fetched |= {
            f"{tail} as {eyes}": fetch("GET", f"/v1/matches/{match_id}{tail}?as={eyes}") for tail in ("", "/events")
        }
    history, (notes, _, has_more) = on_loop(world.service.matches.current(match_id)), world.service.feed.read(None)
    notes = [note for note in notes if note.stream == match_id]
    spans = [(history.at(note.after), history.at(note.seq), history.records[note.after].event) for note in notes]
    told = [notice.body for span in spans for notice in turn_notices(*span, world.clock())]
    assert told and not has_more
    fetched["webhooks"] = 200, orjson.dumps(told).decode()
    fetched["feed"] = 200, orjson.dumps(feed_items(world, seq)).decode()
    world.run_tasks("notices")
    for route in sorted(routes - set(FINAL)):
        # A route with a part that is not in `parts` fails here, until this test knows how to ask it.
        fetched[route] = fetch(*re.sub(r"<(?:\w+:)?(\w+)>", lambda found: parts[found[1]], route).split())

    seed = world.events(match_id)[0]["effects"][0]["secret"]["seed"]
    assert not any(seed in text for _, text in [*fetched.values(), fetch("GET", "/metrics")])
    # The twins' signatures are masked below, and yet a rival could test guesses at a move against one.
    everything = " ".join(text for _, text in fetched.values())
    assert [sig for sig in own_sigs + secret_sigs if sig in everything] == own_sigs
    on_loop(world.service.listener.close())
    return {name: (code, VARYING.sub("*", text)) for name, (code, text) in fetched.items()}


def replies_to_twins(redis, folder, game, twins):
    return [
        all_that_a_viewer_can_fetch(redis, folder, game, each, twins.viewer) for each in (twins.first, twins.second)
    ]


@pytest.mark.parametrize("game", installed_games().values(), ids=installed_games())
def test_no_route_tells_twins_apart(real_redis, tmp_path, game):
    all_twins = list(islice(make_twins(game, 2, within=30), 4))
    assert len(all_twins) == 4
    for twins in all_twins:
        first, second = replies_to_twins(real_redis, tmp_path, game, twins)
        assert first == second, twins.difference


def advice_in_practice(redis, folder, game, script, seat):
    """At the script's end. The other seat is a bot's, so that advice is open, and the script plays it."""
    redis.flushall()
    sources = Sources(salt=lambda: "0" * 32, chance=lambda match: script.chance(match.chance_uses))
    world = World(redis, folder, FakeClock(), games=Games([game]), sources=sources)
    match_id, players = world.start(game.id, ["open" if each == seat else "bot:random" for each in (0, 1)], rated=False)

    def play(step, draft, _):
        if step.seat is None:
            return commands.resolve(draft)
        question = draft.match.seats[step.seat].question
        return commands.act(draft, step.seat, question.id, step.answer, by="player" if step.seat == seat else "bot")

    for step in script.steps:
        on_loop(world.service.writer.run(match_id, partial(play, step)))
    with adviser(world):
        advice = players[seat].ok("GET", f"/v1/matches/{match_id}/advice")
    on_loop(world.service.listener.close())
    return advice


def is_asked_at_the_end(game, twins):
    box = Sandbox(game, 2, chance=twins.first.chance())
    for step in twins.first.steps:
        box.act(step.seat, step.answer.action, **step.answer.args) if step.answer else box.resolve()
    return twins.viewer.seat in box.waiting_for()


@pytest.mark.parametrize("both_servers", ["wsgi"], indirect=True)
@pytest.mark.parametrize("game", installed_games().values(), ids=installed_games())
def test_advice_does_not_tell_twins_apart(real_redis, tmp_path, game):
    game = hurried(game)
    twins = next(each for each in islice(make_twins(game, 2, within=20), 100) if is_asked_at_the_end(game, each))
    first, second = (
        advice_in_practice(real_redis, tmp_path, game, script, twins.viewer.seat)
        for script in (twins.first, twins.second)
    )
    assert first == second, twins.difference


def test_a_view_that_leaks_is_noticed(real_redis, tmp_path):
    honest = installed_games()["epoch"]
    leaky = replace(honest, view=lambda state, _: honest.view(state, ALL))
    first, second = replies_to_twins(real_redis, tmp_path, leaky, next(make_twins(honest, 2, within=10)))
    assert first["GET /v1/matches/<match_id>"] != second["GET /v1/matches/<match_id>"]
