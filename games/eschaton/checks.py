"""The faults of a pack that span its cells and rows."""

from collections.abc import Iterator

from eonlog.games.eschaton.cards import ARMAGEDDON, Aura, Cards, Edict, Event, Kind, Named
from eonlog.games.eschaton.state import HAND, POWER_COSTS, SEATS
from eonlog.games.eschaton.vocabulary import PRINTED, Bonus, Comparison, Condition, Measure, Stat
from eonlog.games.kit import Fault, slug

_ROWS = {"cultists": (1, 40), "events": (8, 100), "omens": (3, 100), "territories": (2, 30)}
_MOST_ARCANA = 400
_MOST_ITEMS = 4
_MOST_STARTING_CARDS = 20
_RESERVED = {ARMAGEDDON, *POWER_COSTS, Kind.CULTIST, Kind.FIEND}


def check(cards: Cards) -> Iterator[Fault]:
    yield from _sizes(cards)
    yield from _names(cards)
    yield from _starting_decks(cards)
    yield from _map(cards)
    for table, rows in cards.tables.items():
        for index, row in enumerate(rows):
            for column, cause in _wording(cards, row):
                yield Fault(cause, table, index, column)


def _sizes(cards: Cards) -> Iterator[Fault]:
    for table, rows in cards.tables.items():
        fewest, most = _ROWS.get(table, (0, 100))
        if not fewest <= len(rows) <= most:
            yield Fault(f"the table needs {fewest} to {most} rows, and has {len(rows)}", table)
    if len(cards.arcana) > _MOST_ARCANA:
        yield Fault(f"Fiends, Relics, Edicts and Auras come to {len(cards.arcana)} cards; the most is {_MOST_ARCANA}")


def _names(cards: Cards) -> Iterator[Fault]:
    taken: dict[str, str] = {}
    for table, rows in cards.tables.items():
        for index, row in enumerate(rows):
            if not row.id:
                yield Fault("a name needs a letter or a digit", table, index, "name")
            elif row.id in _RESERVED:
                yield Fault(f"the rules use the name {row.name!r}; choose another", table, index, "name")
            elif row.id in taken:
                yield Fault(f"the name {row.name!r} is already in {taken[row.id]}", table, index, "name")
            taken.setdefault(row.id, table)
    if cards.citadel_id not in cards.territory:
        yield Fault(f"no territory is called {cards.citadel!r}", column="citadel")
    if slug(cards.legion) not in cards.cultist:
        yield Fault(f"no cultist is called {cards.legion!r}", column="legion")


def _starting_decks(cards: Cards) -> Iterator[Fault]:
    for index, row in enumerate(cards.cultists):
        needed = max(row.starting, row.legacy) * SEATS[-1]
        if row.copies < needed:
            yield Fault(f"too few cards to deal: {SEATS[-1]} starting decks take {needed}", "cultists", index, "copies")
    for column in ("starting", "legacy"):
        size = len(cards.starting_deck(legacy=column == "legacy"))
        # A pack may leave `legacy` empty, and is then refused for that variant alone.
        if not HAND <= size <= _MOST_STARTING_CARDS and (size or column == "starting"):
            cause = f"a starting deck needs {HAND} to {_MOST_STARTING_CARDS} cards, and this column gives {size}"
            yield Fault(cause, "cultists", column=column)


def _map(cards: Cards) -> Iterator[Fault]:
    reached = _within_reach(cards)
    spots: dict[tuple[int, int], Named] = {}
    for index, row in enumerate(cards.territories):
        for cause in _border_faults(cards, row.id, row.borders):
            yield Fault(cause, "territories", index, "borders")
        if reached and row.id not in reached:
            yield Fault(f"no borders lead here from {cards.citadel}", "territories", index, "borders")
        if (other := spots.setdefault((row.x, row.y), row)) is not row:
            yield Fault(f"{other.name} has the same position", "territories", index, "x")


def _border_faults(cards: Cards, territory: str, borders: tuple[str, ...]) -> Iterator[str]:
    listed = set()
    for name in borders:
        other = slug(name)
        if other not in cards.territory:
            yield f"no territory is called {name!r}"
        elif other == territory:
            yield "a territory cannot border itself"
        elif other in listed:
            yield f"{name} is listed twice"
        elif territory not in cards.neighbours[other]:
            yield f"a one-way border: {name} does not list {cards.territory[territory].name}"
        listed.add(other)


def _within_reach(cards: Cards) -> list[str]:
    reached = [cards.citadel_id] if cards.citadel_id in cards.territory else []
    for territory in reached:
        reached += [each for each in cards.territory if each in cards.neighbours[territory] and each not in reached]
    return reached


def _wording(cards: Cards, row: Named) -> Iterator[tuple[str, str]]:
    for column in ("bonus", "pair", "deeds"):
        items = getattr(row, column, ())
        if len(items) > _MOST_ITEMS:
            yield column, f"a cell lists at most {_MOST_ITEMS} items"
        for item in items:
            if isinstance(item, Bonus) and (cause := _bonus_fault(cards, row, item)):
                yield column, cause
    for column in ("who", "condition"):
        if (condition := getattr(row, column, None)) and (cause := _condition_fault(cards, condition)):
            yield column, cause
    if isinstance(row, Aura) and not row.bonus:
        yield "bonus", "an Aura needs a bonus"
    if isinstance(row, Edict | Event) and not (row.bonus or row.deeds or getattr(row, "hasten", False)):
        yield "deeds", "the card does nothing; give it a bonus or a deed"


def _bonus_fault(cards: Cards, row: Named, bonus: Bonus) -> str | None:
    if not bonus.amount:
        return "a bonus adds or takes away 1 to 9"
    if bonus.stat is Stat.WARD and isinstance(row, Edict):
        return "an Edict is played after the plague has struck, so it cannot ward"
    if bonus.per is None:
        return None
    if bonus.stat not in PRINTED:
        return f"{bonus.stat} cannot be given per card"
    if bonus.per not in (Kind.CULTIST, Kind.FIEND) and not cards.printed.get(bonus.per):
        return f"after 'per' write cultist, fiend, or the name of one that has attributes, not {bonus.per!r}"
    return None


def _condition_fault(cards: Cards, condition: Condition) -> str | None:
    if (condition.measure is None) != (condition.comparison is Comparison.FIRST_PLAYER):
        return "every condition but 'first player' needs a measure"
    if condition.measure is Measure.CUBES_IN:
        return None if condition.subject in cards.territory else f"no territory is called {condition.subject or ''!r}"
    if condition.measure is Measure.COPIES_OF:
        return (
            None if condition.subject in cards.card else f"no cultist or Arcana is called {condition.subject or ''!r}"
        )
    return None if condition.subject is None else "only 'cubes in' and 'copies of' take a name"
