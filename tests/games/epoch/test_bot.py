from random import Random

from eonlog.games.epoch import GAME
from eonlog.games.kit import Answer, Ending, Sandbox, Sight, Viewer
from tests.games.epoch.arranging import hold, melding, offer, play_turn, trading


def choice(match, seat):
    sight = Sight(seat, match.view(Viewer(seat)), match.prompt(seat), match.setup.pack)
    return GAME.bots["standard"](sight, Random(0))


def after_empire(*hands):
    """Seat 0 has melded the Age of Empire with Music and Dance."""
    match = trading("", "")
    play_turn(match, "age-of-empire music dance", "")
    hold(match, *hands)
    return match


def test_when_ready_it_takes_the_card_that_completes_its_set_and_pays_with_its_worst():
    match = after_empire("music law", "theatre")
    match.act(0, "ready")
    offer(match, 1, 0, "theatre", advances=1)
    assert choice(match, 0) == Answer("accept:1", {"advances": ["music"]})


def test_it_declines_a_bad_trade_and_a_request():
    match = after_empire("theatre", "music")
    offer(match, 1, 0, "music", "theatre")
    assert choice(match, 0) == Answer("decline:1")
    match.act(0, "decline:1")
    match.act(1, "request", to="0", want=["theatre"])
    assert choice(match, 0) == Answer("decline:2")


def test_it_offers_an_advance_that_it_has_no_use_for_and_lets_the_offer_stand():
    match = after_empire("dark-age music theatre", "law")
    answer = choice(match, 0)
    assert answer == Answer("offer", {"to": "1", "give": ["music"], "want": [], "want_any": {"advances": 1}})
    match.act(0, answer.action, **answer.args)
    assert choice(match, 0) == Answer("ready")
    match.act(0, "ready")
    assert choice(match, 0) is None


def test_it_offers_an_age_of_the_wrong_aspect_for_one_of_the_right():
    answer = choice(after_empire("golden-age law tools", "dark-age"), 0)
    assert (answer.args["give"], answer.args["want_any"]) == (["golden-age"], {"negative_ages": 1})


def test_it_finds_an_exemplary_meld():
    answer = choice(melding("age-of-heroes coinage dance law music theatre tools", ""), 0)
    assert answer == Answer("meld:age-of-heroes", {"advances": ["dance", "music", "theatre"]})


def test_it_explores_with_the_ages_that_it_cannot_use():
    answer = choice(melding("age-of-empire age-of-chaos dark-age golden-age law tools", ""), 0)
    assert answer == Answer("explore", {"ages": ["dark-age", "golden-age"]})


def test_it_beats_random_from_either_seat():
    levels = [["standard", "random"], ["random", "standard"]]
    wins = sum(Sandbox(GAME, 2, seed).play_out(levels[seed % 2]).winners == [seed % 2] for seed in range(20))
    assert wins >= 17


def test_a_full_table_of_standard_bots_trades_and_goes_out():
    match = Sandbox(GAME, 8)
    match.play_out(["standard"] * 8)
    assert GAME.ending(match.state) is Ending.RULES
    assert any(effect["type"] == "cards_traded" for event in match.history for effect in event)
