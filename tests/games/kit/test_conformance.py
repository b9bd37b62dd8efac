"""Faults are planted in Bluff, and the suite must name the check that each one breaks."""

from dataclasses import replace
from itertools import count, islice

import pytest

from eonlog.games.kit import ALL, PUBLIC, Action, Answer, Effect, Integer, LayeredView, Many, One, Sandbox, Viewer
from eonlog.games.kit.conformance import Check, Nonconformance, RiggedChance, check_game, make_twins
from tests.games.kit import bluff
from tests.games.kit.bluff import CARDS, GAME, State


class Announced(Effect[State]):
    what: object

    def apply(self, state):
        pass

    def tell(self, words):
        return "Something is announced."


class Noted(Effect[State]):
    number: int

    def apply(self, state):
        state.note = self.number

    def tell(self, words):
        return f"{self.number} is noted."


class Mute(Effect[State]):
    def apply(self, state):
        pass


class CardBurnt(Announced):
    def apply(self, state):
        del state.deck[:1]


class DeckAliased(Announced):
    def apply(self, state):
        state.note = [1]


def strength(state, seat):
    return sum(map(CARDS.index, state.hands[seat]))


def planted(**changes):
    return replace(GAME, effects=[*GAME.effects, Announced, Noted, Mute, CardBurnt, DeckAliased], **changes)


def after_set_up(effect, **changes):
    def set_up(table):
        bluff.set_up(table)
        table.emit(effect(table.state))

    return planted(set_up=set_up, **changes)


def after_answer(effect):
    def decide(table, seat, answer):
        bluff.decide(table, seat, answer)
        if emitted := effect(table.state, answer):
            table.emit(emitted)

    return planted(decide=decide)


def with_view(**parts):
    return planted(view=lambda state, viewer: bluff.view(state, viewer) | {k: f(state) for k, f in parts.items()})


def reveal_in_place(public, state, viewer):
    public.update(bluff.view(state, viewer))
    return public


def with_prompt(change):
    def prompt(state, seat):
        asked = bluff.prompt(state, seat)
        return asked and change(asked, state, seat)

    return planted(prompt=prompt)


def with_action(action):
    return with_prompt(lambda prompt, state, seat: replace(prompt, actions=[*prompt.actions, action]))


def strong_hands_go_first(prompt, state, seat):
    first = strength(state, 0) % 2
    return prompt if seat == first or state.laid[first] or any(state.laid) else None


def scribbles(state, *_):
    state.note += 1


class Lenient(Integer):
    def fit(self, value):
        return value


def lenient_raise(prompt, state, seat):
    lay = prompt.actions[0]
    return replace(prompt, actions=[lay, Action("raise", "Raise", [*lay.fields, Lenient("by", 1, 2)])])


def bad_breakdown(state, contenders):
    return replace(bluff.score(state, contenders), breakdown=[{"stakes": 1}] * state.setup.seats)


def stamps(ticks):
    return after_answer(lambda state, answer: Announced(next(ticks)))


FAULTS = {
    "the view shows the deck": (Check.LEAK, with_view(shown=lambda state: list(state.deck))),
    "the view shows laid cards": (Check.LEAK, with_view(shown=lambda state: list(filter(None, state.laid)))),
    "an effect shows the deal": (Check.LEAK, after_set_up(lambda state: Announced(tuple(state.hands[0])))),
    "an effect shows a secret choice": (Check.LEAK, after_answer(lambda _, answer: Announced(answer.one("card")))),
    "an effect comes with some choices only": (
        Check.LEAK,
        after_answer(lambda _, answer: CARDS.index(answer.one("card")) % 2 and Announced(0)),
    ),
    "a prompt depends on the deck": (
        Check.LEAK,
        with_prompt(lambda prompt, state, seat: replace(prompt, text=f"Lay a card, not the {state.deck}")),
    ),
    "who is asked depends on a hand": (Check.LEAK, with_prompt(strong_hands_go_first)),
    "the phase depends on a hand": (Check.LEAK, planted(phase=lambda state: f"lay-{strength(state, 0)}")),
    "a count that the mask keeps": (Check.TELL, after_set_up(lambda state: Noted(strength(state, 0)))),
    "view and mask both forget the hands": (
        Check.LEAK,
        planted(view=lambda state, _: bluff.view(state, ALL), mask=lambda state, _: bluff.mask(state, ALL)),
    ),
    "the mask hides nothing": (Check.TWINS, planted(mask=lambda state, viewer: None)),
    "resolve does nothing": (Check.DEAD_END, planted(resolve=lambda table: None)),
    "a default does nothing": (
        Check.DEAD_END,
        planted(decide=lambda table, seat, answer: answer.verb == "raise" and bluff.decide(table, seat, answer)),
    ),
    "the match goes round for ever": (
        Check.DEAD_END,
        planted(resolve=lambda table: table.emit(Noted(table.state.note + 1))),
    ),
    "two actions share an id": (Check.PROMPT, with_action(Action("lay", "Again"))),
    "a field has no option": (Check.PROMPT, with_action(Action("pick", "Pick", [One("card", [])]))),
    "a field wants too many": (Check.PROMPT, with_action(Action("pick", "Pick", [Many("cards", ["ace"], 2, 2)]))),
    "the default does not fit": (Check.PROMPT, with_prompt(lambda prompt, *_: replace(prompt, default=Answer("x")))),
    "an action cannot be played": (Check.ANSWER, with_action(Action("fold", "Fold"))),
    "a field lets anything through": (Check.NEAR_MISS, with_prompt(lenient_raise)),
    "a prompt changes the state": (Check.PURITY, with_prompt(lambda prompt, state, _: scribbles(state) or prompt)),
    "a view shares a list": (Check.PURITY, with_view(shown=lambda state: state.shown)),
    "a viewer's secrets go into the view that all share": (
        Check.PURITY,
        planted(view=LayeredView(lambda state: bluff.view(state, PUBLIC), reveal_in_place)),
    ),
    "a hint hides a list from clone": (Check.CLONE, after_set_up(lambda state: DeckAliased(0))),
    "an effect holds a float": (Check.EFFECT, after_set_up(lambda state: Announced(0.5))),
    "an effect has a key that is not ASCII": (Check.EFFECT, after_set_up(lambda state: Announced({"é": 1}))),
    "a rule changes the state itself": (Check.REPLAY, after_answer(scribbles)),
    "a rule reads something outside the match": (Check.REPLAY, stamps(count())),
    "a card is lost": (Check.CENSUS, after_answer(lambda state, answer: CardBurnt(0))),
    "an effect has no sentence": (Check.NARRATION, after_set_up(lambda state: Mute())),
    "the view has an undeclared key": (Check.VIEW, with_view(round=lambda state: state.round)),
    "the view has a wrong type": (Check.VIEW, with_view(stake=lambda state: "high")),
    "the drawing is too wide": (Check.DRAW, planted(draw=lambda *_: "-" * 101)),
    "a breakdown does not add up": (Check.SCORE, planted(score=bad_breakdown)),
    "a seat that resigned can win": (Check.SCORE, planted(score=lambda state, _: bluff.score(state, [0, 1]))),
    "a bot cheats": (Check.BOT, planted(bots={"standard": lambda *_: Answer("lay", {"card": "joker"})})),
    "a bot keeps silent": (Check.BOT, planted(bots={"standard": lambda *_: None})),
    "two effects share a name": (Check.DECLARATION, replace(GAME, effects=[*GAME.effects, bluff.RoundWon])),
}


def test_a_sound_game_passes_at_every_seat_count():
    tally = check_game(GAME, rounds=5)
    assert tally.matches == 2 * 5 * 3
    assert tally.twins >= 2 * 5 * 6


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_fails_its_check(fault):
    check, game = FAULTS[fault]
    with pytest.raises(Nonconformance) as caught:
        check_game(game, 2, most_events=200)
    assert caught.value.check == check, caught.value


def test_a_failure_names_its_check_seed_and_step():
    with pytest.raises(AssertionError, match=r"\[dead-end\] resolve changed nothing.*2 seats.*seed 7, step 3\)"):
        check_game(FAULTS["resolve does nothing"][1], 2, seed=7)


def test_a_total_that_the_rules_show_is_no_leak():
    assert check_game(after_set_up(lambda state: Noted(strength(state, 0)), disclosures=[Noted])).twins


class HandDealt(bluff.DeckShuffled):
    seat: int

    def apply(self, state):
        state.hands[self.seat] = sorted(self.cards)
        del state.deck[: len(self.cards)]

    def seen_by(self):
        return [self.seat]


def test_the_order_in_which_a_seat_drew_its_own_cards_is_no_leak():
    def set_up(table):
        table.emit(bluff.DeckShuffled(table.shuffle(CARDS)))
        for seat in (0, 1):
            table.emit(HandDealt(tuple(table.state.deck[:3]), seat))

    assert check_game(replace(GAME, set_up=set_up, effects=[*GAME.effects, HandDealt]), 2, twins=40).twins


def test_a_seat_count_that_cannot_be_played_is_refused_not_passed():
    game = replace(GAME, refuse_setup=lambda setup: "Not with three." if setup.seats == 3 else None)
    assert check_game(game).matches == 3
    with pytest.raises(ValueError, match="Not with three"):
        check_game(game, 3)


def acted_out(script):
    box = Sandbox(GAME, 3, chance=script.chance())
    for step in script.steps:
        box.act(step.seat, step.answer.action, **step.answer.args) if step.answer else box.resolve()
    return box


@pytest.mark.parametrize("viewer", [None, Viewer(1)])
def test_twins_can_be_played_again_from_their_scripts(viewer):
    pairs = list(islice(make_twins(GAME, 3, viewer=viewer), 12))
    assert {twins.branch > 0 for twins in pairs} == {True, False}
    for twins in pairs:
        first, second = acted_out(twins.first), acted_out(twins.second)
        assert viewer in (None, twins.viewer)
        assert first.history != second.history
        assert first.view(twins.viewer) == second.view(twins.viewer)
    assert any(acted_out(twins.first).view(ALL) != acted_out(twins.second).view(ALL) for twins in pairs)


def test_a_rigged_shuffle_puts_a_stranger_in_the_missing_cards_place():
    chance = RiggedChance(b"key", orders={0: ["c", "a", "d", "b"]})
    assert chance.shuffle(["b", "c", "d", "z"]) == ["c", "z", "d", "b"]
