import json
from contextlib import suppress
from copy import deepcopy
from itertools import product
from random import Random

import pytest

from eonlog.games.kit import Action, Answer, Counts, Integer, Many, One, Prompt
from eonlog.rl.answering import Answering
from eonlog.rl.vocabulary import DONE, END, WAIT, Vocabulary
from tests.rl.scripts import actions_for

WORDS = Vocabulary(("red", "red-dwarf", "land-1")).widened_for(["play:red", "play-face-down"])
AWKWARD = [
    "red",
    "red-dwarf",
    "red-dwarf-3",
    "red-dwarf-31",
    "red-dwarf-031",
    "reddish",
    "land-1",
    "land-12",
    "7",
    "100",
]
AWKWARD += ["", "<done>", "<end>", "Red", "r e d", "é", "🂡", "\n", "play", "play:red", "play-face-down", "٣"]


def prompt_of(*actions, optional=False):
    return Prompt("?", actions, None if optional else Answer(actions[0].id), 1, "?")


def ends(prompt, said=()):
    """The end of every path that the masks allow."""
    answering = Answering(WORDS, prompt)
    for word in said:
        answering.say(word)
    if not answering.allowed:
        assert said
        return [answering.answer]
    return [end for word in answering.allowed for end in ends(prompt, (*said, word))]


def as_set(answers):
    return {json.dumps(answer.describe(), sort_keys=True) for answer in answers}


def random_field(random, name):
    names, low = random.sample(AWKWARD, random.randint(1, 3)), random.randint(0, 2)
    limits = {each: random.randint(0, 2) for each in names}
    costs = {each: random.randint(-2, 4) for each in names[random.randint(0, 1) :]}
    edge = random.choice([0, 1, -1, 100, -100, 200, 10_000, -10_000, 10**12])
    return random.choice(
        [
            One(name, names),
            Many(name, names, low, low + random.randint(0, 2), ordered=random.random() < 0.5),
            Integer(name, edge - random.randint(0, 2), edge + random.randint(0, 2)),
            Counts(name, limits, low, low + random.randint(0, 2)),
            Counts(name, limits, low, low + random.randint(0, 2), costs, random.randint(-1, 5)),
        ]
    )


def fitting_values(field):
    """By trial, so that nothing but `fit` says what is legal."""
    if not isinstance(field, Counts):
        return list(field.values())
    trials, found = [{}], []
    for name, limit in field.limits.items():
        trials = [{**trial, name: count} for trial in trials for count in range(limit + 1)]
    for trial in trials:
        with suppress(ValueError):
            found.append(field.fit(trial))
    return found


def test_the_paths_end_in_exactly_the_legal_answers():
    random, tried = Random(0), 0
    while tried < 250:
        actions = [
            Action(name, "?", [random_field(random, each) for each in "ab"[: random.randint(0, 2)]])
            for name in random.sample(AWKWARD, random.randint(1, 3))
        ]
        if not all(fitting_values(field) for action in actions for field in action.fields):
            continue
        legal = [
            Answer(action.id, {field.name: value for field, value in zip(action.fields, values, strict=True)})
            for action in actions
            for values in product(*map(fitting_values, action.fields))
        ]
        prompt = prompt_of(*actions)
        assert as_set(ends(prompt)) == as_set(legal), prompt
        actions_for(WORDS, prompt, random.choice(legal))
        tried += 1


def test_each_number_of_a_wide_range_has_one_path():
    found = [end.integer("n") for end in ends(prompt_of(Action("bet", "?", [Integer("n", -250, 350)])))]
    assert sorted(found) == list(range(-250, 351))
    huge = prompt_of(Action("bet", "?", [Integer("n", 0, 10**15)]))
    assert len(actions_for(WORDS, huge, Answer("bet", {"n": 10**15 - 1}))) == 15


def test_a_name_is_spelled_in_words_where_it_can_be_and_else_in_letters():
    def spelled(name):
        return " ".join(WORDS.words[word] for word in WORDS.spell(name))

    assert spelled("play:red-dwarf-31") == "play : red-dwarf - 31 <end>"
    assert spelled("land-1-0-2") == "land-1 - 0 - 2 <end>"
    assert spelled("red-sun") == "r e d - s u n <end>"
    assert spelled("é") == "<code> 0 0 2 33 <end>"
    assert len(set(map(WORDS.spell, AWKWARD))) == len(AWKWARD)


def test_only_choices_take_a_step_but_every_answer_takes_one():
    play = Action("play:red", "?", [One("card", ["red-dwarf"])])
    assert actions_for(WORDS, prompt_of(play), Answer("play:red", {"card": "red-dwarf"})) == [DONE]
    assert actions_for(WORDS, prompt_of(play, Action("play", "?")), Answer("play")) == [END]


def test_only_an_optional_prompt_can_be_left():
    assert ends(prompt_of(Action("play", "?"), optional=True), [WAIT]) == [None]
    with pytest.raises(ValueError, match=r"does not allow 101\. It allows: 100 \(<done>\)"):
        Answering(WORDS, prompt_of(Action("play", "?"))).say(WAIT)


def test_a_copy_goes_on_by_itself():
    answering = Answering(WORDS, prompt_of(Action("play", "?", [Many("cards", ["1", "2", "3"], 2, 2)])))
    answering.say(1)
    copy = deepcopy(answering)
    answering.say(2)
    copy.say(3)
    assert (answering.answer.many("cards"), copy.answer.many("cards")) == (("1", "2"), ("1", "3"))
