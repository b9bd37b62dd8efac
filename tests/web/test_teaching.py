"""Keywords, and the hints of a first match."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from eonlog.games.eons import cards as eons_cards
from eonlog.games.eons.state import Phase as EonsPhase
from eonlog.games.eschaton.state import Options
from eonlog.games.eschaton.vocabulary import Stat
from eonlog.games.kit import Sandbox, Viewer
from eonlog.games.registry import installed_games
from tests.web.board_checks import snap
from tests.web.conftest import missing

pytestmark = pytest.mark.slow

BOARDS = Path(__file__).parents[2] / "service" / "web" / "static" / "boards"
# A game's own words that are not capitalised, or that the standard pack's texts need not use.
VOCABULARY = {
    "age-of-eon": ["face up", "face down", "flip", "protected", "physical", "magical", "power"],
    "eons": [*eons_cards.Kind, *EonsPhase, "habitable", "living", "rogue", "orbit", "fuel", "entropy", "burn out"],
    "epoch": ["meld", "explore", "positive", "negative", "level", "greatness", "exemplary", "leads", "going out"],
    "eschaton": [*Stat, *Options.__annotations__, "dominates", "sacrifice", "recruit", "summon", "smite", "convert"],
}
PLAIN_WORDS = {"territory", "power", "Seat", "Any", "Level", "Or", "P", "H", "C", "O", "Fe", "U"}
# These only move on, and their buttons say so.
PLAIN_VERBS = {"pass", "end-turn", "keep", "decline-flip", "resume"}


def positions_of(game):
    """Each prompt of a few matches. A random bot comes to prompts that a good one avoids."""
    for seed, levels in enumerate([["standard", "standard"], ["random", "standard"], ["random", "random"]] * 2):
        box = Sandbox(game, 2, seed)
        while not box.ended and len(box.history) < 400:
            for seat in box.waiting_for():
                prompt = box.prompt(seat)
                described = {"text": prompt.text, "actions": [action.describe() for action in prompt.actions]}
                yield {"you": seat, "phase": game.phase(box.state), "view": box.view(Viewer(seat)), "prompt": described}
            box.step(levels)


def terms_in(texts, names):
    """The texts write a game's own words with a capital, even in mid-sentence."""
    name = re.compile(rf"\b({'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})s?\b")
    unnamed = (name.sub("it", text) for text in texts)
    return {term for text in unnamed for term in re.findall(r"(?<=[\w,] )[A-Z]\w*(?: [A-Z]\w+)*", text)}


@pytest.fixture(scope="module", params=VOCABULARY)
def taught(request):
    if not shutil.which("node"):
        missing("there is no node on PATH.")
    game = installed_games()[request.param]
    catalogue, positions = game.standard_pack.catalogue, list(positions_of(game))
    texts = {entry["text"] for entry in catalogue} | {each["prompt"]["text"] for each in positions}
    texts |= {action["label"] for each in positions for action in each["prompt"]["actions"]}
    source = "".join(path.read_text() for path in (BOARDS / game.id).glob("*.js"))
    terms = terms_in(texts, game.standard_pack.card_names.values()) | {entry["kind"] for entry in catalogue}
    terms |= {*VOCABULARY[game.id], *re.findall(r'about\("(.+?)"\)', source)}
    terms = sorted(re.sub("[-_]", " ", term) for term in terms - PLAIN_WORDS)
    question = {"game": game.id, "catalogue": catalogue, "terms": terms, "positions": positions}
    line = ["node", Path(__file__).with_name("teaching_host.js")]
    answer = subprocess.run(line, input=json.dumps(question), stdout=subprocess.PIPE, encoding="utf-8", check=True)
    return question | json.loads(answer.stdout)


def test_every_keyword_of_the_pack_the_prompts_and_the_board_is_explained(taught):
    assert taught["unexplained"] == []


def test_every_kind_of_move_has_a_hint_and_every_hint_comes_up(taught):
    offered = {action["id"].split(":")[0] for each in taught["positions"] for action in each["prompt"]["actions"]}
    shown = [hint for hints in taught["hints"] for hint in hints]
    assert offered - PLAIN_VERBS - {verb for hint in shown for verb in hint["on"]} == set()
    assert sorted({hint["title"] for hint in shown}) == sorted(taught["titles"])
    assert [
        hint["text"] for hint in shown if len(hint["text"]) > 170 or re.search("undefined|null", hint["text"])
    ] == []


def test_hints_follow_the_first_prompts_and_can_be_turned_off_and_on(visit):
    ada = visit("Ada")
    page = ada.page
    title, switch = page.locator(".coach b"), page.get_by_role("button", name="Teach me")
    ada.start("age-of-eon", ["open", "bot:random"])
    expect(title).to_have_text("Outlast your rival")
    ada.lit(".empire").first.click()
    ada.confirm()
    expect(title).to_have_text("Line them up")
    while ada.my_turn()["phase"] != "battle":
        ada.answer_by_default()
    expect(title).to_have_text("Fight for the Lands")
    ada.inspect("teaching")

    ada.press("Next tip")
    page.reload()
    expect(title).to_have_text("Match the symbol")
    ada.press("Stop teaching")
    page.reload()
    expect(switch).to_have_attribute("aria-pressed", "false")
    expect(title).to_have_count(0)
    switch.click()
    expect(title).to_have_text("Fight for the Lands")

    with ada.server.player("Bea") as bea:
        bea.post(f"/v1/matches/{ada.start('epoch', ['open', 'open'])}/join", json={}).raise_for_status()
    ada.my_turn()
    expect(page.locator(".coach, .hint-switch")).to_have_count(0)


def test_a_keyword_is_explained_on_a_card_in_the_prompt_on_the_board_and_in_the_guide(visit):
    ada = visit("Ada")
    page, note = ada.page, ada.page.locator(".card-note:visible")
    ada.start("eschaton", ["open", "bot:random"])
    ada.my_turn()

    page.hover(".recruit[data-card=disciple]")
    expect(note.locator("dt")).to_have_text(["Cultist", "Scour", "Inspire"])
    expect(note).to_contain_text("keep one more card")
    snap(ada, "keywords-on-a-card")
    word = page.locator(".dock-head .keyword").first
    word.hover()
    expect(note.locator("b")).to_have_text(re.compile(word.inner_text(), re.IGNORECASE))
    page.focus(".dock-head")
    page.keyboard.press("Escape")
    expect(note).to_be_hidden()
    page.keyboard.press("Tab")
    expect(word).to_be_focused()
    expect(note).to_be_visible()
    page.hover("[data-rite=zeal]")
    expect(note).to_contain_text("draws one more card")

    ada.press("How to play")
    page.click(".glossary summary")
    expect(page.locator(".glossary div", has_text="Each point Marches").locator("dt")).to_have_text("Inspire")
    ada.inspect("glossary")
