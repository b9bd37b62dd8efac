"""The fusion chart: every way in which one star can fuse."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from eonlog.games.eons.cards import Recipe
from eonlog.games.eons.cubes import Heap, add, covers, tidy


@dataclass(frozen=True)
class Reaction:
    """Recipes performed together. Its id gives each with its number of times: `carbon-fusion:1,fission:2`."""

    id: str
    spent: Heap
    made: Heap
    essence: int

    def times(self, recipe: str) -> int:
        runs = dict(run.split(":") for run in self.id.split(","))
        return int(runs.get(recipe, 0))

    def fits(self, stockpile: Mapping[str, int]) -> bool:
        """The spent cubes reach the stockpile before the new ones are taken from it."""
        return all(stockpile.get(element, 0) + self.spent.get(element, 0) >= n for element, n in self.made.items())


def reactions(recipes: Sequence[Recipe], fuel: Mapping[str, int], essence: int) -> list[Reaction]:
    """All that the fuel and Essence allow, whatever the stockpile holds. New cubes never feed another recipe."""
    found = [Reaction("", {}, {}, 0)]
    for recipe in recipes:
        if not covers(fuel, recipe.takes.heap):
            continue
        for start in found.copy():
            spent, made, times = dict(start.spent), dict(start.made), 1
            add(spent, recipe.takes.heap)
            while covers(fuel, spent) and (cost := start.essence + times * recipe.essence) <= essence:
                add(made, recipe.gives.heap)
                found.append(Reaction(f"{start.id},{recipe.id}:{times}".lstrip(","), tidy(spent), tidy(made), cost))
                add(spent, recipe.takes.heap)
                times += 1
    return found[1:]
