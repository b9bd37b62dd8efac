"""An answer, built a word at a time. Each word that is allowed leads on to a legal answer."""

import operator
from collections import Counter
from collections.abc import Collection, Generator, Iterable
from typing import Any, SupportsIndex, TypeAlias, TypeVar

from eonlog.games.kit import Answer, Counts, Field, Integer, Many, One, Prompt
from eonlog.rl.vocabulary import BASE, DONE, LONG, MINUS, WAIT, Vocabulary

T = TypeVar("T")
Steps: TypeAlias = Generator[list[int], int, T]
"""Yields the words that are allowed, is sent the one chosen, and returns what they came to."""

PARTS = ("action", "earlier_values", "field", "picked", "begun")


class Answering:
    """While `allowed` has words, `say` one. Then `answer` is the result, or None if the seat waits.

    `parts` has the words so far: of the action, its earlier fields' values, this field's name, what has been picked
    for it, and the name or number that is half said. `needed` and `room` are the fewest and most picks to come.
    """

    def __init__(self, vocabulary: Vocabulary, prompt: Prompt) -> None:
        self.vocabulary, self.prompt = vocabulary, prompt
        self.parts: dict[str, list[int]] = {part: [] for part in PARTS}
        self.needed = self.room = 0
        self.answer: Answer | None = None
        self._said: list[int] = []
        self._steps = self._whole()
        self.allowed = next(self._steps)

    def say(self, word: SupportsIndex) -> None:
        index = operator.index(word)
        if index not in self.allowed:
            allowed = ", ".join(f"{each} ({self.vocabulary.words[each]})" for each in self.allowed[:20])
            more = ", ..." * (len(self.allowed) > 20)
            raise ValueError(f"The action mask does not allow {index}. It allows: {allowed}{more}")
        self._said.append(index)
        try:
            self.allowed = self._steps.send(index)
        except StopIteration as stop:
            self.allowed, self.answer = [], stop.value

    def __reduce__(self) -> tuple[Any, ...]:
        """A generator cannot be copied, so a copy says the same words again."""
        return Answering, (self.vocabulary, self.prompt), list(self._said)

    def __setstate__(self, said: list[int]) -> None:
        for word in said:
            self.say(word)

    def _whole(self) -> Steps[Answer | None]:
        actions = {action.id: action for action in self.prompt.actions}
        chosen = yield from self._name(actions, WAIT if self.prompt.optional else None)
        if chosen is None:
            return None
        self._move("picked", "action")
        args = {}
        for field in actions[chosen].fields:
            self.parts["field"] = list(self.vocabulary.spell(field.name))
            args[field.name] = yield from self._value(field)
            self._move("picked", "earlier_values")
        if not self._said:
            # There is one legal answer. It still takes a step, so that the agent sees every position.
            self.parts["field"], self.needed, self.room = [], 0, 0
            yield [DONE]
        return self.prompt.fit(Answer(chosen, args))

    def _value(self, field: Field) -> Steps[Any]:
        self.needed = self.room = 1
        match field:
            case One():
                return (yield from self._name(field.options))
            case Integer():
                number = yield from self._integer(field.min, field.max)
                self._move("begun", "picked")
                return number
            case Many():
                return (
                    yield from self._picks(Counts(field.name, dict.fromkeys(field.options, 1), field.min, field.max))
                )
            case Counts():
                return dict(Counter((yield from self._picks(field))))

    def _picks(self, field: Counts) -> Steps[list[str]]:
        """One unit at a time, until there is no room or the agent is done."""
        left, costs, money = Counter(field.limits), Counter(field.costs or {}), field.budget
        picked: list[str] = []
        while len(picked) < field.max:
            self.needed, self.room = max(field.min - len(picked), 0), field.max - len(picked)
            names = [name for name, count in left.items() if count]
            if costs:
                names = [name for name in names if self._least_price_with(name, left, costs) <= money]
            name = yield from self._name(names, DONE if not self.needed and money >= 0 else None)
            if name is None:
                break
            picked.append(name)
            left[name] -= 1
            money -= costs[name]
        return picked

    def _least_price_with(self, name: str, left: Counter[str], costs: Counter[str]) -> int:
        """Of the picks to come, if the next is this one. A unit of negative cost is worth taking unasked."""
        price, taken = costs[name], 1
        for other in sorted(left, key=costs.__getitem__):
            wanted = (self.room if costs[other] < 0 else self.needed) - taken
            count = max(min(wanted, left[other] - (other == name)), 0)
            price, taken = price + count * costs[other], taken + count
        return price

    def _name(self, names: Collection[str], instead: int | None = None) -> Steps[str | None]:
        """One of the names, or None if the control word `instead` is chosen."""
        spellings: dict[tuple[int, ...], str | None] = {self.vocabulary.spell(name): name for name in names}
        if instead is not None:
            spellings[instead,] = None
        begun = self.parts["begun"]
        while len(spellings) > 1:
            at = len(begun)
            word = yield from self._word({spelling[at] for spelling in spellings})
            spellings = {spelling: name for spelling, name in spellings.items() if spelling[at] == word}
        ((spelling, name),) = spellings.items()
        begun.clear()
        self.parts["picked"] += spelling
        return name

    def _integer(self, low: int, high: int) -> Steps[int]:
        """`<minus>` if it is negative, `<long>` for each digit after the first, and its digits in base 100."""
        if low < 0:
            first = yield from self._word({MINUS, *_first_words(0, high)})
            if first == MINUS:
                return -(yield from self._natural(max(-high, 1), -low))
            return (yield from self._natural(0, high, first))
        return (yield from self._natural(low, high))

    def _natural(self, low: int, high: int, first: int | None = None) -> Steps[int]:
        word = first if first is not None else (yield from self._word(_first_words(low, high)))
        unit = 1
        while word == LONG:
            unit *= BASE
            low = max(low, unit)
            word = yield from self._word(_first_words(low // unit, high // unit))
        number = word
        while unit := unit // BASE:
            number *= BASE
            digits = range(max(low // unit - number, 0), min(high // unit - number + 1, BASE))
            number += yield from self._word(digits)
        return number

    def _word(self, words: Iterable[int]) -> Steps[int]:
        """The agent is asked only where it has a choice."""
        allowed = sorted(words)
        word = allowed[0] if len(allowed) == 1 else (yield allowed)
        self.parts["begun"].append(word)
        return word

    def _move(self, source: str, target: str) -> None:
        self.parts[target] += self.parts[source]
        self.parts[source].clear()


def _first_words(low: int, high: int) -> list[int]:
    return [*range(low, min(high + 1, BASE)), *[LONG] * (high >= BASE)]
