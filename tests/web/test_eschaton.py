from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.games.eschaton.arranging import CITADEL, CITY, THRONE, turn_with
from tests.support.processes import eventually
from tests.web.board_checks import (
    check_board_has_the_screen,
    inspect,
    lay_out,
    put_markup_in_cards,
)
from tests.web.double_clicks import every_click_doubled
from tests.web.visitor import DESKTOP, MARKUP, PHONE

pytestmark = pytest.mark.slow

CLOSING = {"pass", "end-turn"}
AIMED_AT_CUBES = {"slaughter", "smite", "convert"}
OF_A_TURN = {"play", "sacrifice", "draw", "divine", "keep", "recruit", "march", "plague", "curse", "dispel"}
OF_A_TURN |= {"bolster", "advance", "slaughter"}
OF_A_DEED = {"summon", "smite", "convert", "recruit", "purge"}


def verb_of(action):
    return action["id"].split(":")[0]


def answer_for(action):
    """Two cubes where there can be, the last destination, as many cards kept as are allowed, and one fewer drawn."""
    args = {}
    for field in action["fields"]:
        if field["kind"] == "counts":
            args[field["name"]] = dict.fromkeys(list(field["limits"])[: field["max"]], 1)
        elif field["kind"] == "one":
            args[field["name"]] = field["options"][-1]
        else:
            args[field["name"]] = min(2, field["max"]) if field["name"] == "cubes" else max(1, field["max"] - 1)
    return args


def pick(player, action, press):
    """Build the action's answer on the board."""
    args, (verb, *subject) = answer_for(action), action["id"].split(":")
    if (command := player.lit(f'.tool[data-verb="{verb}"][aria-pressed=false]:visible')).count():
        press(command)
    if "cards" in args:
        for card in args["cards"]:
            press(player.lit(f'[data-option="{card}"]'))
        return
    if verb in AIMED_AT_CUBES:
        press(target := player.lit(f'.banner[data-card="{subject[0]}"]'))
        if (victim := player.lit(f'.victim[data-action="{action["id"]}"][aria-pressed=false]')).count():
            press(victim)
    else:
        press(target := player.lit(f'[data-action="{action["id"]}"]'))
    if "to" in args:
        target = player.lit(f'[data-option="{args["to"]}"]')
        if len(action["fields"][0]["options"]) > 1:
            press(target)
    for _ in range(args.get("cubes", 1) - 1):
        press(target)
    if "count" in args and action["fields"][0]["max"] > 1:
        press(player.page.locator(".board").get_by_label("Fewer cards"))


def act(player, action, press=lambda control: control.click()):
    """Play the action on the board, with the list folded, and check that the page sent just that."""
    in_bar = player.page.locator(f'.dock [data-action="{action["id"]}"]:visible')
    expect(in_bar).to_have_count(int(action["id"] in CLOSING))
    if action["id"] in CLOSING:
        press(in_bar)
    else:
        pick(player, action, press)
    with player.page.expect_response(lambda response: response.url.endswith("/actions")) as answered:
        press(player.page.locator("#confirm:enabled, #anyway"))
    sent = answered.value.request.post_data_json
    assert (answered.value.status, sent["action"], sent["args"]) == (200, action["id"], answer_for(action))
    player.page.locator(".match:not([data-sending])").wait_for()


def something_new(match, done, always=()):
    """The last action of the first verb that has not been tried, or else the way to move on."""
    actions, is_deed = match["prompt"]["actions"], bool(match["view"]["deed"])
    verbs = [verb for verb in map(verb_of, actions) if (verb, is_deed) not in done or verb in always]
    verbs.sort(key=lambda verb: verb != "sacrifice")  # First, while a card is still unused.
    verb = verbs[0] if verbs else actions[-1]["id"] if actions[-1]["id"] in CLOSING else verb_of(actions[0])
    done.add((verb, is_deed))
    return [action for action in actions if verb_of(action) == verb][-1]


def check_the_map(visitor, view):
    """It shows the view's cubes, rulers and Plagues, and at both widths no label lies on another or off the map."""
    page = visitor.page
    shown = page.locator(".territory").evaluate_all(
        """all => Object.fromEntries(all.map((each) => [each.dataset.territory, [
          [...each.querySelectorAll(".cube b")].map((count) => Number(count.textContent)),
          each.querySelector(".held")?.style.getPropertyValue("--seat") ?? null,
          Boolean(each.querySelector(".pest")),
        ]]))"""
    )
    assert shown == {
        name: [
            [cubes for cubes in each["cubes"] if cubes],
            None if each["dominated_by"] is None else f"var(--seat-{each['dominated_by']})",
            each["plagues"] > 0,
        ]
        for name, each in view["territories"].items()
    }
    for size in (PHONE, DESKTOP):
        page.set_viewport_size(size)
        realm, *labels = page.locator(".realm, .territory").evaluate_all(
            "all => all.map((each) => each.getBoundingClientRect().toJSON())"
        )
        assert all(realm["left"] <= each["left"] and each["right"] <= realm["right"] for each in labels)
        assert all(realm["top"] <= each["top"] and each["bottom"] <= realm["bottom"] for each in labels)
        for a, b in combinations(labels, 2):
            assert (
                a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
            )


def test_a_whole_match_is_played_on_the_board(visit):
    ada, done = visit("Ada", has_touch=True), set()
    ada.start("eschaton", ["open", "bot:standard"])
    ada.my_turn()
    ada.look("eschaton-2-early")
    assert ada.page.locator(".road").count() == 25

    with every_click_doubled(ada):
        match = ada.play_to_the_end(lambda match: act(ada, something_new(match, done)))

    assert match["outcome"]["reason"] == "rules"
    assert {"recruit", "sacrifice", "bolster"} <= {verb for verb, _ in done}
    expect(ada.page.locator(".cult .favor b")).to_have_text([str(score) for score in match["outcome"]["scores"]])
    expect(ada.page.locator(".doom h2")).to_have_text("Armageddon")
    check_the_map(ada, match["view"])
    ada.look("eschaton-2-over")


def test_on_a_phone_no_move_needs_scrolling_and_only_a_loss_waits_once_confirming_is_off(visit):
    ada, sent = visit("Ada", viewport=PHONE, has_touch=True, is_mobile=True), []
    page = ada.page
    page.route("**/actions", lambda route: sent.append(route.request.post_data_json["action"]))
    cubes = {CITADEL: [3, 2, 2], CITY: [2, 0, 0], THRONE: [1, 0, 0]}
    box = turn_with("herald", "herald", "fanatic", "fanatic", "acolyte", seats=3, cubes=cubes)
    lay_out(ada, box)
    ada.stop_confirming()

    def tap(control):
        control.tap()
        assert page.evaluate("scrollY") == 0

    def check_asks(name, words):
        if name in CLOSING:
            tap(page.locator(f".dock [data-action={name}]"))
        else:
            pick(ada, box.prompt(0).action(name).describe(), tap)
        expect(page.locator(".caution")).to_contain_text(words)
        check_board_has_the_screen(ada)
        page.tap("#clear")

    check_asks("divine", "cannot look at the rest")
    check_asks("pass", "unspent Divination")
    box.act(0, "pass")
    lay_out(ada, box)
    tap(ada.lit(".tool[data-verb=march]"))
    check_board_has_the_screen(ada)  # The hint has made way.
    page.reload()
    ada.press("Stop teaching")
    check_asks("sacrifice:fanatic", "for good")
    check_asks(f"plague:{CITADEL}", "destroys cubes")
    check_asks(f"plague:{CITY}", "Only your own cubes")
    check_asks("curse:0", "your own cult")
    assert sent == []
    with page.expect_request("**/actions"):
        pick(ada, box.prompt(0).action("recruit:pontiff").describe(), tap)

    box.act(0, "pass")
    lay_out(ada, box)
    check_asks(f"advance:{CITY}", "cannot Bolster after this")
    check_asks(f"slaughter:{CITADEL}:2", "destroys a rival's cubes")
    check_asks(f"slaughter:{CITADEL}:0", "your own cubes")
    check_asks(f"slaughter:{THRONE}:0", "your own cubes")
    check_asks("end-turn", "unspent Aggression")
    assert sent == ["recruit:pontiff"]

    ada.lit(".tool[data-verb=sacrifice]").tap()
    ada.lit(f".banner[data-card={CITY}]").tap()  # The map is below the cards now, and comes up with the page.
    expect(page.locator(".realm")).to_be_in_viewport(ratio=1)


def test_a_full_table_late_in_a_match(visit):
    ada = visit("Ada")
    ada.take_over(ada.finished_match("eschaton", seats=6), share=0.7)
    view = ada.my_turn()["view"]

    check_the_map(ada, view)
    expect(ada.page.locator(".stock")).to_have_text([f"{left} left" for left in view["conclave"].values()])
    expect(ada.page.locator(".tint-omen .cube b")).to_have_text([str(each) for each in view["omen"]["progress"]])
    expect(ada.page.locator(".rite[aria-current]")).to_have_count(1 if view["turn"] else 0)
    inspect(ada, "eschaton-6-late")


def write_crowded_pack(folder):
    """Thirty territories in a chain, in six tight heaps, and cards that offer every action within three rounds."""
    lands = [f"The Far and Desolate March Number {number}" for number in range(30)]
    borders = ["|".join(lands[max(at - 1, 0) : at] + lands[at + 1 : at + 2]) for at in range(30)]
    figures = "zeal,divination,influence,aggression,scour,inspire,favor"
    tables = {
        "cultists": [f"name,cost,{figures},copies,starting,legacy", "Adept,1,2,1,4,2,1,0,0,60,5,5"],
        "fiends": [f"name,{figures},copies"],
        "relics": ["name,favor,pair,copies"],
        "edicts": [
            "name,bonus,deeds,once,copies",
            "Levy,,recruit 1|purge 1,no,1",
            "Raid,,summon 1|smite 1|convert 1,no,1",
        ],
        "auras": ["name,bonus,copies", "Halo,zeal +1,1"],
        "events": ["name,who,bonus,deeds,hasten", *(f"Wind {number},,inspire +1,,no" for number in range(8))],
        "omens": ["name,condition", *(f"Sign {number},most cubes" for number in range(3))],
        "territories": ["name,favor,bonus,x,y,borders"]
        + [
            f"{name},20,zeal +1|ward +1,{at // 5 % 2 * 90 + at % 5},{at // 10 * 50},{borders[at]}"
            for at, name in enumerate(lands)
        ],
    }
    for table, (header, *rows) in tables.items():
        (folder / f"{table}.csv").write_text("\n".join([f"{header},source", *(f"{row},stand-in" for row in rows)]))
    settings = f'[settings]\ncitadel = "{lands[0]}"\nlegion = "Adept"\n'
    (folder / "pack.toml").write_text(f'game = "eschaton"\nname = "crowded"\n{settings}')


def test_every_action_is_played_by_keyboard_on_another_packs_map(visit, server, tmp_path):
    write_crowded_pack(tmp_path)
    added = server.run("pack", "add", tmp_path)
    assert added.returncode == 0, added.stdout + added.stderr
    ada, done = visit("Ada"), set()
    path = f"/v1/matches/{ada.start('eschaton', ['open'] * 3, pack='crowded')}"

    def idle_rivals_have_moved(rivals):
        for rival in rivals:
            while prompt := rival.get(path).json()["prompt"]:
                rival.post(f"{path}/actions", json={"prompt": prompt["id"], "action": prompt["actions"][-1]["id"]})
        return ada.match()["prompt"]

    def by_key(control):
        assert control.get_attribute("tabindex") != "-1"
        # Ctrl+Enter sends from the piece that was picked, which then stops being a control.
        if control.get_attribute("id") == "confirm" and verb_of(action) in ("recruit", "advance", "divine"):
            ada.page.keyboard.press("Control+Enter")
        else:
            control.press("Enter")

    with server.player("Bea") as bea, server.player("Cy") as cy:
        for rival in (bea, cy):
            rival.post(f"{path}/join", json={}).raise_for_status()
        while not {(verb, False) for verb in OF_A_TURN} | {(verb, True) for verb in OF_A_DEED} <= done:
            eventually(lambda: idle_rivals_have_moved([bea, cy]))
            match = ada.my_turn()
            assert match["view"]["round"] <= 3, done
            action = something_new(match, done, always=["draw", "play"])
            if verb_of(action) == "slaughter":
                check_the_map(ada, match["view"])
                inspect(ada, "eschaton-crowded")
            act(ada, action, by_key)
            expect(ada.page.locator(".match :focus")).to_have_count(1)


def test_names_and_cards_stay_text_and_a_spectator_sees_no_hand(visit):
    ada, stranger = visit(MARKUP), visit()
    put_markup_in_cards(ada)
    ada.start("eschaton", ["open", "bot:standard"])
    ada.my_turn()
    page = ada.page

    for selector in (".card-head", ".toponym", ".recruit-name", ".cult bdi"):
        expect(page.locator(f".board {selector}").first).to_have_text(MARKUP)
    page.locator(".board .card").first.hover()
    expect(page.locator(".card-note:visible p")).to_have_text(MARKUP)
    assert page.locator("img[onerror]").count() == 0
    ada.look("eschaton-markup")

    stranger.watch(ada.match_id)
    expect(stranger.page.locator(".cult")).to_have_count(2)
    expect(stranger.page.locator('.board :is(h3:text-is("Hand"), .in-hand, [data-lit])')).to_have_count(0)
