"""A simulated club: honest players of mixed strength and habits, and cheats to plant among them."""

import gzip
from dataclasses import dataclass, replace
from random import Random

from eonlog.games.kit import Answer, Sight, Viewer
from eonlog.referee import commands, duties
from tests.support.logs import Play

_USUAL_MOVES = {"age-of-eon": 30, "epoch": 30, "eons": 60}


@dataclass(frozen=True)
class Sitter:
    """How one account behaves in one match."""

    id: str
    strength: float = 1.0
    """The share of its moves that the standard bot chooses. The rest are random."""
    concedes: bool = False
    """It resigns once it is clearly behind."""
    resigns_after: int | None = None
    """Of its own moves."""
    vanishes_after: int | None = None
    gives_to: str | None = None
    """In Epoch, the account that gets some of its Advances every turn."""


@dataclass(frozen=True)
class Fixture:
    game: str
    sitters: tuple[Sitter, ...]
    seed: str


def played(fixture):
    play = Play.new(fixture.game, ["open"] * len(fixture.sitters), fixture.seed)
    play.now += play.random.randrange(30 * 86_400_000)
    for sitter in fixture.sitters:
        play.run(commands.join, sitter.id, None)
    moves = [0] * len(fixture.sitters)
    while not play.match.finished:
        play.now += 1000
        asked = [n for n, seat in enumerate(play.match.seats) if seat.question and not seat.bot]
        # Optional prompts first, or an offer to a seat that is ready would lapse.
        asked.sort(key=play.match.waiting_for().__contains__)
        if not any(_move(play, fixture.sitters, seat, moves) for seat in asked) and not play.step():
            play.now = max(play.now, duties.clock_due(play.match))
    return play.export()


def save(folder, fixture):
    export = played(fixture)
    (folder / f"{export.match}.jsonl.gz").write_bytes(gzip.compress(export.to_bytes(), 1))
    return export.match


def _move(play, sitters, seat, moves):
    sitter, match = sitters[seat], play.match
    game, prompt = match.terms.game, match.prompt(seat)
    if sitter.vanishes_after is not None and moves[seat] >= sitter.vanishes_after:
        return False
    is_leaving = sitter.resigns_after is not None and moves[seat] >= sitter.resigns_after
    if is_leaving or (sitter.concedes and _is_lost(match, seat)):
        return play.run(commands.resign, seat)
    sight = Sight(seat, game.view(match.state, Viewer(seat)), prompt, match.terms.pack.contents)
    bot = game.bot_levels["standard" if play.random.random() < sitter.strength else "random"]
    answer = _collusion(sight, sitters) or bot(sight, play.random) or prompt.default
    moves[seat] += answer is not None
    return answer and play.act(seat, answer)


def _is_lost(match, seat):
    scores = match.terms.game.score(match.state, range(len(match.seats))).scores
    return max(scores) - scores[seat] >= (2 if match.terms.game.id == "age-of-eon" else 15)


def _collusion(sight, sitters):
    if not any(sitter.gives_to for sitter in sitters):
        return None
    me, offers = sitters[sight.seat], sight.view["offers"]
    for offer in offers:
        if sitters[offer["seat"]].gives_to == me.id and (accept := sight.prompt.action(f"accept:{offer['id']}")):
            return None if accept.fields else Answer(accept.id)
    if me.gives_to and sight.prompt.action("gift") and all(offer["seat"] != sight.seat for offer in offers):
        cards = sight.pack.advances_in(sight.view["seats"][sight.seat]["hand"])[:2]
        to = [sitter.id for sitter in sitters].index(me.gives_to)
        return Answer("gift", {"to": str(to), "give": cards}) if cards else None
    return None


@dataclass(frozen=True)
class Member:
    id: str
    strength: float
    concedes: bool
    quits: float
    """The share of its matches that it resigns on a whim."""
    drops: float
    """The share in which it loses its connection for good."""

    def sit(self, game, random):
        moment, fate = random.randrange(_USUAL_MOVES[game]), random.random()
        return Sitter(
            self.id,
            self.strength,
            self.concedes,
            resigns_after=moment if fate < self.quits else None,
            vanishes_after=moment if fate > 1 - self.drops else None,
        )


@dataclass(frozen=True)
class Plot:
    kind: str
    winner: str
    helpers: tuple[str, ...]
    manner: str
    fixtures: tuple[Fixture, ...]


class Club:
    """Its honest players do much that looks bad: friends meet again and again, and one welcomes the newcomers."""

    def __init__(self, seed, regulars=100):
        self.seed, self.random, self._fixtures, self._accounts = seed, Random(seed), 0, 0
        self.regulars = [self._regular() for _ in range(regulars)]
        self._activity = [self.random.lognormvariate(0, 0.8) for _ in self.regulars]
        self._friends = [self.random.sample(self.regulars, 2) for _ in range(regulars // 5)]
        self._host = max(self.regulars[:5], key=lambda member: member.strength)

    def honest(self, count):
        fixtures = []
        while len(fixtures) < count:
            game = self.random.choices(["age-of-eon", "epoch", "eons"], [68, 30, 2])[0]
            seats, occasion = self.random.choice([2, 3, 4]) if game == "epoch" else 2, self.random.random()
            members, rounds = [], 1
            if occasion < 0.3:
                members = list(self.random.choice(self._friends))
            elif occasion < 0.4:
                members = [self._newcomer(), *([self._host] if self.random.random() < 0.15 else [])]
                rounds = self.random.choice([1, 1, 2, 3])
            members = self._filled(members, seats)
            fixtures += [self._fixture(game, [each.sit(game, self.random) for each in members]) for _ in range(rounds)]
        return fixtures[:count]

    def plots(self, sizes=(3, 4, 6, 8, 12)):
        """For each kind and manner, one of each size: a pair's matches, or a ring's accounts."""
        makers = [
            (self._pair, "resignations", "at once"),
            (self._pair, "resignations", "at any moment"),
            (self._pair, "timeouts", "from the start"),
            (self._pair, "timeouts", "at any moment"),
            (self._pair, "one_sided_trades", "two cards a turn"),
            (self._ring, "ring", "resigning"),
            (self._ring, "ring", "playing to lose"),
        ]
        free = self.random.sample([each for each in self.regulars if each is not self._host], len(self.regulars) - 1)
        return [make(kind, manner, size, free) for make, kind, manner in makers for size in sizes]

    def _pair(self, kind, manner, size, free):
        """The helper is a regular with an honest record too, or else an account made for the purpose."""
        winner, helper = free.pop(), free.pop() if self.random.random() < 0.5 else self._newcomer()
        game, fixtures = "epoch" if kind == "one_sided_trades" else "age-of-eon", []
        for _ in range(size):
            moment = self.random.randrange(_USUAL_MOVES[game] if manner == "at any moment" else 3)
            ways = {
                "resignations": {"resigns_after": moment},
                "timeouts": {"vanishes_after": moment},
                "one_sided_trades": {"gives_to": winner.id},
            }
            others = self._filled([winner, helper], self.random.choice([2, 3]) if game == "epoch" else 2)[2:]
            sitters = [Sitter(winner.id, winner.strength), Sitter(helper.id, helper.strength, **ways[kind])]
            fixtures.append(self._fixture(game, sitters + [each.sit(game, self.random) for each in others]))
        return Plot(kind, winner.id, (helper.id,), manner, tuple(fixtures))

    def _ring(self, kind, manner, size, free):
        winner, helpers, fixtures = free.pop(), [self._account() for _ in range(size)], []
        for helper in helpers:
            for _ in range(self.random.choice([1, 2, 3])):
                loser = Sitter(helper, 0.0)
                if manner == "resigning":
                    loser = replace(loser, resigns_after=self.random.randrange(8))
                fixtures.append(self._fixture("age-of-eon", [Sitter(winner.id, max(0.8, winner.strength)), loser]))
        return Plot(kind, winner.id, tuple(helpers), manner, tuple(fixtures))

    def _account(self):
        self._accounts += 1
        return f"p_{self._accounts:04}"

    def _regular(self):
        random = self.random
        quits, drops = (random.uniform(0.05, 0.3) if random.random() < 0.15 else 0.01 for _ in range(2))
        return Member(self._account(), min(1.0, random.uniform(0.3, 1.2)), random.random() < 0.35, quits, drops)

    def _newcomer(self):
        return Member(self._account(), self.random.uniform(0.1, 0.9), self.random.random() < 0.2, 0.1, 0.1)

    def _filled(self, members, seats):
        members = list(members)
        while len(members) < seats:
            if (member := self.random.choices(self.regulars, self._activity)[0]) not in members:
                members.append(member)
        return members

    def _fixture(self, game, sitters):
        self._fixtures += 1
        return Fixture(game, tuple(self.random.sample(sitters, len(sitters))), f"{self.seed}/{self._fixtures}")
