"""Tournaments for tests: one that is only a fold, and one in a `World`."""

from dataclasses import asdict
from hashlib import sha256

from eonlog.referee.tournaments import pairing
from eonlog.referee.tournaments.replay import apply_event
from eonlog.referee.tournaments.state import System, Terms, Tournament


class PaperCup:
    """Paired by the real code, with no store and no matches."""

    def __init__(self, players, system="swiss", table_size=2, rounds=None, smallest_table=2, seed=0):
        terms = Terms("p_0", "tally", System(system), rounds, table_size, smallest_table, {}, {}, 300)
        self.state, self._seed = Tournament("t_paper", terms, 0), seed
        self.write("tournament_created", **asdict(terms))
        for player in players:
            self.write("player_entered", player=player)
        self.write("tournament_started", rounds=pairing.rounds_for(terms, len(players)))

    def write(self, event_type, **data):
        seq = self.state.head.seq + 1
        event = {"seq": seq, "at": 1, "type": event_type, "data": data}
        apply_event(self.state, event, sha256(f"{self._seed} {seq}".encode()).hexdigest())

    def start_round(self, paired=None):
        tables, byes = paired or pairing.pair(self.state)
        number = len(self.state.rounds) + 1
        named = [{"match": f"m_{number}_{place}", "players": players} for place, players in enumerate(tables)]
        self.write("round_paired", round=number, tables=named, byes=byes)
        self.write("round_started", round=number)
        return self.state.rounds[-1]

    def decide(self, winners_of):
        for table in self.state.undecided:
            self.write("table_decided", match=table.match, winners=winners_of(table.players), absent=[], seq=1, hash="")

    def decide_at_random(self, random):
        self.decide(lambda players: random.sample(players, random.choice([1] * 6 + [0, 2])))


class Cup:
    """Through the API. Its first player created it."""

    def __init__(self, world, players, *, start=True, **terms):
        self.world = world
        self.players = {user.id: user for user in (world.player(f"Player {n}") for n in range(players))}
        self.creator = next(iter(self.players.values()))
        body = {"title": "The Cup", "game": "tally", "system": "swiss"} | terms
        self.id = self.creator.ok("POST", "/v1/tournaments", body)["id"]
        self.path = f"/v1/tournaments/{self.id}"
        for user in self.players.values():
            user.ok("POST", f"{self.path}/join")
        if start:
            self.creator.ok("POST", f"{self.path}/start")

    def shown(self):
        """After the workers have done all that they can."""
        self.world.run_tasks("standings", "tournaments")
        return self.world.spectator.ok("GET", self.path)

    def tables(self):
        return [table for table in self.shown()["rounds"][-1]["tables"] if table["winners"] is None]

    def sit(self, table, players=None):
        for player in table["players"] if players is None else players:
            self.players[player].ok("POST", f"/v1/matches/{table['match']}/join", {})

    def let_win(self, table, winner):
        self.sit(table)
        for player in set(table["players"]) - {winner}:
            self.players[player].ok("POST", f"/v1/matches/{table['match']}/resign")

    def finish(self):
        """At each table, whoever entered first wins."""
        while self.shown()["status"] != "finished":
            for table in self.tables():
                self.let_win(table, min(table["players"], key=list(self.players).index))
        return self.shown()

    def save(self, folder):
        folder.mkdir(exist_ok=True)
        tables = [table for each in self.shown()["rounds"] for table in each["tables"]]
        replaced = [before for table in tables for before in table.get("replaced", [])]
        tables = replaced + [table for table in tables if table["winners"] is not None]
        for path in (self.path, *(f"/v1/matches/{table['match']}" for table in tables if "given_up" not in table)):
            (folder / f"{path.rpartition('/')[2]}.jsonl").write_bytes(self.world.spectator.get(f"{path}/export").data)
        return folder
