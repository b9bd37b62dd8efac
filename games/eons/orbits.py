"""Orbits and rogue planets: which bodies score."""

from eonlog.games.eons.cards import Kind
from eonlog.games.eons.state import Architect, Body


def capacity(architect: Architect) -> int:
    return sum(body.card.orbits for body in architect.bodies.values())


def needing_orbit(architect: Architect) -> list[Body]:
    """A focused planet scores without a star, so it takes no place."""
    return [body for body in architect.bodies.values() if body.card.kind is Kind.PLANET and body.id != architect.focus]


def rogues(architect: Architect) -> list[str]:
    """The planets left out by the seat's choice at this ACCOUNT; failing one, those worth least."""
    planets = needing_orbit(architect)
    if architect.chosen_orbits is not None:
        return [planet.id for planet in planets if planet.id not in architect.chosen_orbits]
    places = capacity(architect)
    if len(planets) <= places:
        return []
    planets.sort(key=lambda planet: (-planet.points, -planet.income))
    return [planet.id for planet in planets[places:]]


def scoring(architect: Architect) -> list[Body]:
    left_out = rogues(architect)
    return [body for body in architect.bodies.values() if body.id not in left_out]
