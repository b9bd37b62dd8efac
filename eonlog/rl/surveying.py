"""A game declares neither its words nor the sizes of its views, so they are found by playing it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count
from random import Random
from typing import Any, TypeVar

from eonlog.games.kit import Counts, Many, One, Prompt, Sight
from eonlog.games.kit.game import Bot
from eonlog.rl.episodes import Episode, Terms
from eonlog.rl.shapes import Lookup, Name, Named, Number, Pile, Place, Record, Row, kind_of, without_serials
from eonlog.rl.vocabulary import Vocabulary

N = TypeVar("N", bound=Named)

_USUAL = 0.05
"""A list that is at its longest in this share of the views is taken to be held there by the rules."""
_ONLOOKER_EVERY = 8


def survey(terms: Terms, bots: Sequence[Bot], positions: int) -> tuple[Vocabulary, Place]:
    views, names = [], set[str]()
    for seed in count():
        episode, random = Episode(terms, seed), Random(seed)
        while episode.asked:
            seat, prompt = episode.asked
            sight = Sight(seat, episode.view(seat), prompt, terms.pack.contents)
            views.append(sight.view)
            if len(views) % _ONLOOKER_EVERY == 0:
                views.append(episode.view(random.randrange(terms.seats)))
            names.update(names_in(prompt))
            episode.give(bots[(seat + seed) % len(bots)](sight, random))
        views += map(episode.view, range(terms.seats))
        if len(views) >= positions:
            break
    kinds = {entry["id"]: entry["kind"] for entry in terms.pack.catalogue}
    return Vocabulary(tuple(kinds)).widened_for(names), shape_of(views, kinds)


def names_in(prompt: Prompt) -> Iterator[str]:
    for action in prompt.actions:
        yield action.id
        for field in action.fields:
            yield field.name
            if isinstance(field, One | Many):
                yield from field.options
            elif isinstance(field, Counts):
                yield from field.limits


def shape_of(views: Sequence[Any], catalogue: Mapping[str, str]) -> Place:
    """A shape that holds these views and their like. `catalogue` gives each id's kind."""
    shaper = _Shaper(catalogue)
    shape = shaper.place(views)
    shaper.widen()
    return shape


class _Shaper:
    """Each method makes a shape from all the values that were seen in one place."""

    def __init__(self, catalogue: Mapping[str, str]) -> None:
        self._catalogue = catalogue
        self._named: list[Named] = []

    def place(self, values: Sequence[Any]) -> Place:
        types = set(map(type, values))
        by_kind: dict[str, list[Any]] = {}
        for each in types - {type(None)}:
            alike = values if len(types) == 1 else [value for value in values if type(value) is each]
            by_kind.setdefault(kind_of(alike[0]), []).extend(alike)
        makers: dict[str, Callable[[Any], Any]] = {
            "number": self._number,
            "string": self._string,
            "list": self._list,
            "object": self._object,
        }
        kinds = {kind: make(by_kind[kind]) for kind, make in makers.items() if kind in by_kind}
        return Place(kinds, varies=bool(kinds) and (type(None) in types or len(kinds) > 1))

    def widen(self) -> None:
        """Where a card was seen, any of its kind may come, or of a kind that shares some place with it.

        Where nothing was seen, any card may.
        """
        mixes = [{self._catalogue[name] for name in each.names if name in self._catalogue} for each in self._named]
        for shape, seen in zip(self._named, mixes, strict=True):
            kinds = seen.union(*(mix for mix in mixes if mix & seen))
            cards = [name for name, kind in self._catalogue.items() if kind in kinds or not shape.names]
            shape.names = tuple(sorted({*shape.names, *cards}))

    def _number(self, numbers: Sequence[float]) -> Number:
        largest = int(max(max(numbers), -min(numbers), 1))
        return Number(1 << (largest - 1).bit_length())

    def _string(self, texts: Sequence[str]) -> Name:
        split = [without_serials(str(text), self._catalogue) for text in set(texts)]
        serials = [
            self._number([numbers[index] for _, numbers in split if index < len(numbers)])
            for index in range(max(len(numbers) for _, numbers in split))
        ]
        return self._noted(Name(_distinct(name for name, _ in split), tuple(serials)))

    def _list(self, lists: Sequence[Sequence[Any]]) -> Pile | Row:
        items, lengths = [item for each in lists for item in each], list(map(len, lists))
        longest = max(lengths)
        if not items or (min(lengths) < longest and all(issubclass(each, str) for each in set(map(type, items)))):
            return self._noted(Pile(_distinct(items), ordered=any(list(each) != sorted(each) for each in lists)))
        return Row(longest if lengths.count(longest) >= _USUAL * len(lists) else 2 * longest, self.place(items))

    def _object(self, objects: Sequence[Mapping[Any, Any]]) -> Lookup | Record:
        names = set[Any]().union(*objects)
        if names <= self._catalogue.keys() or min(map(len, objects)) < len(names):
            values = [value for each in objects for value in each.values()]
            return self._noted(Lookup(_distinct(names), self.place(values or [0])))
        return Record({str(name): self.place([each[name] for each in objects]) for name in sorted(names, key=str)})

    def _noted(self, shape: N) -> N:
        self._named.append(shape)
        return shape


def _distinct(names: Iterable[Any]) -> tuple[str, ...]:
    return tuple(map(str, set(names)))
