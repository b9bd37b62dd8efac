import io
from dataclasses import replace

import pytest
from rich.console import Console

from eonlog.games.kit import CardUse, PackFormat
from eonlog.games.kit.packs.format import NoCards
from eonlog.simulation.matches import MatchFailed, Plan, Summary, Thinking, play_match
from eonlog.simulation.page import html_report
from eonlog.simulation.report import report_on
from eonlog.simulation.terminal import terminal_report
from tests.games.kit import bluff

NAMES = {card: card.title() for card in bluff.CARDS} | {"ace": "<script>[bold]Ace"}
GAME = replace(
    bluff.GAME,
    pack=PackFormat(NoCards, catalogue=lambda _: [{"id": card, "name": NAMES[card], "kind": "card"} for card in NAMES]),
    card_use=CardUse(["card"], lambda each, _: [(each.seat, each.card)] if isinstance(each, bluff.CardLaid) else []),
    length=lambda state: {"rounds": state.round - 1},
)
PLAN = Plan(GAME, GAME.standard_pack, ["standard", "random"], matches=4)


def summary(number, winners, uses, reason="rules"):
    thinking = [Thinking(number + 1, number / 10) if bot == "standard" else Thinking() for bot in PLAN.seating(number)]
    return Summary(PLAN.seating(number), reason, winners, [10, 2 * number], {"turns": number + 1}, uses, thinking)


REPORT = report_on(
    PLAN,
    [
        summary(0, [0], {(0, "ace"): 3, (1, "ace"): 1}),
        summary(1, [1], {(1, "ace"): 1, (0, "two"): 1}),
        summary(2, [0, 1], {(0, "two"): 1}),
        summary(3, [], {}, "turn_limit"),
    ],
)


def test_bots_move_through_the_seats():
    plan = replace(PLAN, bots="abc")
    assert ["".join(plan.seating(number)) for number in range(4)] == ["abc", "cab", "bca", "abc"]


def test_a_shared_win_is_split_and_a_draw_is_nobodys():
    assert [(each.wins.count, each.fair_share, each.mean_score) for each in REPORT.by_seat] == [
        (1.5, 0.375, 10),
        (1.5, 0.375, 3),
    ]
    assert {each.bot: each.wins.share for each in REPORT.by_bot} == {"standard": 2.5 / 4, "random": 0.5 / 4}
    assert {name: each.count for name, each in REPORT.results.items()} == {"one_winner": 2, "shared": 1, "no_winner": 1}
    assert {name: each.share for name, each in REPORT.endings.items()} == {"rules": 0.75, "turn_limit": 0.25}


def test_a_bots_cpu_time_follows_it_through_the_seats():
    times = [(each.cpu_seconds_a_match, each.most_cpu_seconds_a_decision) for each in REPORT.by_bot]
    assert times == [(2.5, 0.3), (0, 0)]


def test_a_cards_win_rate_counts_each_user_once_a_match():
    ace, two, three = REPORT.cards[:3]
    assert (ace.uses, ace.matches.share, ace.wins.count, ace.wins.out_of) == (5, 0.5, 2, 3)
    assert (two.wins.count, two.wins.out_of) == (0.5, 2)
    assert three.wins is None
    assert REPORT.unused_cards == list(bluff.CARDS[2:])


def test_a_match_is_summed_up_from_its_log():
    played = play_match(PLAN, 0)
    # Created and started; two cards and a resolution a round; ended.
    assert played.length == {"rounds": 3, "turns": 3, "events": 2 + 3 * 3 + 1}
    assert sorted(seat for seat, _ in played.uses) == [0, 0, 0, 1, 1, 1]
    assert played == play_match(PLAN, 0)
    assert played.uses != play_match(PLAN, 2).uses != play_match(replace(PLAN, seed=1), 2).uses


def test_a_rule_that_raises_names_its_match():
    with pytest.raises(MatchFailed, match="Match 3 of seed 0 failed: ZeroDivisionError"):
        play_match(replace(PLAN, game=replace(GAME, resolve=lambda table: 1 / 0)), 2)


def test_a_cards_name_stays_text():
    page, console = html_report(REPORT), Console(file=io.StringIO(), width=120)
    console.print(*terminal_report(REPORT))
    assert "<script>[bold]Ace" in console.file.getvalue()
    assert "&lt;script&gt;[bold]Ace" in page
    assert not any(outside in page for outside in ("<script", "<link", "src=", "href=", "url("))
