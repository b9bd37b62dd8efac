"""The half-built answer that boards and the panel share."""

import pytest

pytestmark = pytest.mark.slow

CARD = {"name": "card", "kind": "one", "options": ["ace", "two"]}
CUBES = {"name": "cubes", "kind": "counts", "limits": {"a": 3, "b": 3}, "min": 1, "max": 4}
ACTIONS = [
    {"id": "play:north", "fields": [CARD]},
    {"id": "play:south", "fields": [CARD | {"options": ["two", "six"]}]},
    {
        "id": "order",
        "fields": [{"name": "all", "kind": "many", "options": list("xyz"), "min": 2, "max": 2, "ordered": True}],
    },
    {"id": "buy", "fields": [CUBES | {"costs": {"a": 1, "b": 3}, "budget": 5}]},
    {"id": "draw", "fields": [{"name": "count", "kind": "integer", "min": 1, "max": 4}]},
]
PROMPT = {"id": "1", "text": "Go", "actions": ACTIONS, "default": {"action": "draw", "args": {"count": 4}}}
POORER = "{...prompt, actions: [{id: 'buy', fields: [{...prompt.actions[3].fields[0], budget: 1}]}]}"
AGAIN = "{...prompt, id: '2', text: 'Again'}"
NO_DRAW = "{...prompt, actions: prompt.actions.slice(0, -1)}"

CASES = {
    "c.toggle('card', 'two')": [None, {"card": "two"}, False],
    "c.toggle('card', 'two'); c.choose('play:south')": ["play:south", {"card": "two"}, True],
    "c.toggle('card', 'six')": ["play:south", {"card": "six"}, True],
    "c.toggle('card', 'six'); c.choose('play:north')": ["play:north", {"card": None}, False],
    "c.choose('play:north'); c.toggle('card', 'six')": ["play:north", {"card": None}, False],
    "c.choose('play:north'); c.toggle('card', 'six', 'play')": ["play:south", {"card": "six"}, True],
    "for (const each of 'zyx') c.toggle('all', each)": ["order", {"all": ["y", "x"]}, True],
    "for (const each of 'baaab') c.add('cubes', each); c.choose('buy')": ["buy", {"cubes": {"a": 2, "b": 1}}, True],
    "c.toggle('cubes', 'b'); c.toggle('cubes', 'b')": ["buy", {"cubes": {}}, False],
    "c.choose('draw')": ["draw", {"count": 4}, True],
    "c.choose('draw', {count: -7})": ["draw", {"count": 1}, True],
    "c.choose('fly')": [None, {}, False],
    "c.locked = true; c.toggle('card', 'six')": [None, {}, False],
    f"c.choose('buy', {{cubes: {{a: 2}}}}); c.follow({POORER})": ["buy", {"cubes": {"a": 1}}, True],
    "c.toggle('card', 'six'); c.follow({...prompt, actions: prompt.actions.slice(2)})": [None, {}, False],
    f"c.choose('draw', {{count: 2}}); c.follow({AGAIN})": ["draw", {"count": 2}, True],
    f"c.choose('draw'); c.locked = true; c.follow({AGAIN})": [None, {}, False],
    "c.choose('draw'); c.follow(null)": [None, {}, False],
    "c.toggle('card', 'six'); c.choose('draw'); c.moveOn()": ["play:south", {"card": "six"}, True],
    "c.toggle('card', 'six'); c.choose('play:north'); c.moveOn()": [None, {}, False],
    "c.toggle('card', 'six'); c.choose('draw'); c.clear(); c.moveOn()": [None, {}, False],
    f"c.toggle('card', 'six'); c.choose('draw'); c.locked = true; c.follow({AGAIN}); c.moveOn()": [None, {}, False],
    f"c.toggle('card', 'six'); c.choose('draw'); c.follow({NO_DRAW})": ["play:south", {"card": "six"}, False],
    "c.choose('draw', {count: 2}); c.interpose('draw', {}, {}); c.set('count', 3); c.clear()": [
        "draw",
        {"count": 2},
        True,
    ],
    "c.toggle('card', 'two'); const {picks} = c; c.clear(); c.restore(picks)": [None, {"card": "two"}, False],
    "c.choose('draw'); const {picks} = c; c.follow({...prompt, id: '2', text: ''}); c.restore(picks)": [
        None,
        {},
        False,
    ],
}


def test_clicks_build_only_what_the_prompt_allows(visit):
    page = visit().page
    page.goto("/account")
    script = """async (prompt) => {
      const c = new (await import("/static/table/choice.js")).Choice();
      c.follow(prompt);
      CLICKS;
      return [c.action?.id ?? null, c.args, c.complete];
    }"""
    assert {clicks: page.evaluate(script.replace("CLICKS", clicks), PROMPT) for clicks in CASES} == CASES


CERTAIN = {
    "c.toggle('card', 'six')": True,
    "c.toggle('card', 'two')": False,
    "c.toggle('card', 'two'); c.choose('play:north')": True,
    "c.draft('play:north', {card: 'two'})": False,
    "c.draft('play:north'); c.toggle('card', 'two')": True,
    "c.interpose('play:north', {card: 'two'}, {})": False,
    "c.toggle('card', 'six'); c.follow(prompt)": False,
    "c.toggle('card', 'six'); c.choose('pass'); c.clear()": False,
    "c.toggle('all', 'x')": False,
    "c.toggle('all', 'x'); c.toggle('all', 'y')": True,
    "c.choose('buy'); c.add('cubes', 'b')": False,
    "c.choose('buy'); for (const each of 'baa') c.add('cubes', each)": True,
    "c.choose('draw', {count: 4})": False,
    "c.choose('pass')": True,
    "c.toggle('card', 'six'); c.choose('pass')": False,
    "c.choose('burn')": False,
    "c.draft('sole'); c.toggle('only', 'it')": False,
}


def test_only_a_pick_that_leaves_no_doubt_may_go_unconfirmed(visit):
    page = visit().page
    page.goto("/account")
    sole = {"id": "sole", "fields": [{"name": "only", "kind": "one", "options": ["it"]}]}
    prompt = PROMPT | {"actions": [*ACTIONS, sole, {"id": "pass", "fields": []}, {"id": "burn", "fields": []}]}
    script = """async (prompt) => {
      const { Choice } = await import("/static/table/choice.js");
      const c = new Choice(undefined, ({ id }) => id === "burn" && { text: "It is gone for good." });
      c.follow(prompt);
      CLICKS;
      return c.certain;
    }"""
    assert {clicks: page.evaluate(script.replace("CLICKS", clicks), prompt) for clicks in CERTAIN} == CERTAIN
