"""A strict tournament in a `World`, whose players use the Python client."""

from eonlog.client import new_signing_key
from tests.client.wiring import wired
from tests.support.cups import Cup


class StrictCup(Cup):
    def __init__(self, world, players, **terms):
        self.world, self.players = world, {}
        for number in range(players):
            client, _ = wired(world, f"Player {number}", signing_key=new_signing_key())
            self.players[client.me()["id"]] = client
        self.creator = next(iter(self.players.values()))
        self.id = self.creator.create_tournament("The Cup", "eschaton", strict=True, **terms)["id"]
        self.path = f"/v1/tournaments/{self.id}"
        for client in self.players.values():
            client.join_tournament(self.id)
        self.creator.start_tournament(self.id)

    def sit(self, table, players=None):
        for player in table["players"] if players is None else players:
            self.players[player].join(table["match"])

    def let_win(self, table, winner):
        self.sit(table)
        for player in set(table["players"]) - {winner}:
            self.players[player].resign(table["match"])
