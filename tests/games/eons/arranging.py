"""Tables arranged by hand."""

from dataclasses import replace

from eonlog.games.eons import GAME, cycle
from eonlog.games.eons.cubes import Cubes
from eonlog.games.eons.state import Body, Phase
from eonlog.games.kit import Pack, Sandbox

STANDARD = GAME.standard_pack.contents


def cubes(text):
    return dict(Cubes.from_cell(text).heap)


def pack_with(**tables):
    return Pack.of(GAME.pack, "eons", "test", replace(STANDARD, **tables))


class Universe(Sandbox):
    """Seats in their own order, each with an empty pool, 10 Essence and one card that it cannot play."""

    def __init__(self, seats=2, pack=None):
        super().__init__(GAME, seats, pack=pack)
        self.state.order, self.state.queue = list(range(seats)), list(range(seats))
        self.state.stockpile = cubes("10 H + 10 C + 10 O + 10 Fe + 5 U")
        self.state.entropy = 10
        for seat in range(seats):
            self.give(seat, hand=["civilization"], pool="")

    def __getitem__(self, seat):
        return self.state.architects[seat]

    def give(self, seat, *, pool=None, **fields):
        if pool is not None:
            self[seat].pool = cubes(pool)
        for name, value in fields.items():
            setattr(self[seat], name, value)

    def place(self, seat, card, fuel="", *, carrying=(), focus=False):
        self.state.bodies_created += 1
        cards = self.state.pack.card
        body = Body(f"{card}-{self.state.bodies_created}", cards[card], cubes(fuel))
        body.attachments = [cards[each] for each in carrying]
        self[seat].bodies[body.id] = body
        if focus:
            self[seat].focus = body.id
        return body.id

    def begin(self, phase):
        return self.run(lambda table: cycle.begin(table, Phase(phase)))

    def account(self):
        self.begin("account")
        self.accept_defaults()
        self.resolve()

    def accept_defaults(self):
        while waiting := self.waiting_for():
            default = self.prompt(waiting[0]).default
            self.act(waiting[0], default.action, **default.args)

    def actions(self, seat):
        return [action.id for action in self.prompt(seat).actions]

    def field(self, seat, action):
        return self.prompt(seat).action(action).fields[0]
