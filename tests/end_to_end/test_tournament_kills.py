"""A strict Swiss tournament with rulings finishes through SIGKILL of every process, and makes each table once."""

import json
import os
import signal
from collections import Counter
from contextlib import suppress
from itertools import chain

import pytest

from eonlog.client import Client, new_signing_key
from tests.end_to_end.test_kills import VICTIMS, kill
from tests.support.processes import Server, descendants, eonlog, eventually

pytestmark = pytest.mark.slow

PLAYERS, ROUNDS, CHECK_IN_SECONDS = 33, 6, 30
KILLED_AFTER_ROUND = dict(enumerate([*VICTIMS, "twin"], 1))


def play_table(table, clients, no_show):
    """Each makes a move, and then the one with the later id resigns."""
    present = [player for player in table["players"] if player != no_show]
    for player in present:
        clients[player].join(table["match"])
    if no_show not in table["players"]:
        for player in present:
            if (match := clients[player].match(table["match"]))["prompt"]:
                clients[player].act(match)
        clients[max(present)].resign(table["match"])


def test_a_swiss_tournament_finishes_through_kills_with_each_table_made_once(tmp_path):
    with Server(tmp_path / "data") as server, server.worker() as twin, Client(server.url) as host:
        host.sign_up("Host")
        terms = {"clock": {"seconds": 3600}, "check_in_seconds": CHECK_IN_SECONDS}
        cup = host.create_tournament("Open", "age-of-eon", strict=True, **terms)
        clients = {}
        for number in range(PLAYERS):
            client = Client(server.url, signing_key=new_signing_key())
            clients[client.sign_up(f"Player {number}")["id"]] = client
            client.join_tournament(cup)
        host.start_tournament(cup)

        gone, no_show, ruled = {}, None, {}
        for number in range(1, ROUNDS + 1):
            tables = eventually(lambda n=number: host.tournament(cup)["rounds"][n - 1 :], 180)[0]["tables"]
            no_show = no_show or tables[0]["players"][0]
            if number in (2, 3, 4):  # In the middle of a round, after the last join of their table.
                for player in tables[0]["players"]:
                    clients[player].join(tables[0]["match"])
                clients[player].withdraw(cup)
                gone[player] = number
            for table in tables[:-1]:
                play_table(table, clients, no_show)
            if number == 5:
                cheat = min(tables[0]["players"])
                host.remove_from_tournament(cup, cheat, "Two accounts", disqualify=True)
                gone[cheat] = number
            last = tables[-1]  # A ruling on a match in play ends each round.
            for player in last["players"]:
                clients[player].join(last["match"])
            ruled[last["match"]] = [max(last["players"])]
            host.rule_on_table(cup, last["match"], ruled[last["match"]], "A line went dead")
            victim = KILLED_AFTER_ROUND.get(number)
            if victim and number > 1:  # As near as can be to the making of the next round's tables.
                eventually(lambda n=number: host.export_tournament(cup).count(b'"round_paired"') > n, 180)
            if victim == "twin":
                for pid in descendants(twin.pid):
                    with suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
            elif victim:
                kill(server, victim)

        eventually(lambda: host.tournament(cup)["status"] == "finished", 180)
        with Client(server.url, server.token("operator")) as operator:
            ruled[voided := tables[0]["match"]] = []
            for _ in range(2):
                operator.void(voided, "Both seats were one person")
        final = host.tournament(cup)
        made = [match["id"] for match in host.matches()]
        saved = eonlog("tournament", "export", cup["id"], tmp_path / "logs", "--url", server.url)
        (key,) = host.public_keys()
        for client in clients.values():
            client.close()

    tables = [table for each in final["rounds"] for table in each["tables"]]
    assert sorted(made) == sorted(table["match"] for table in tables)
    assert len({frozenset(table["players"]) for table in tables}) == len(tables)
    byes = [player for each in final["rounds"] for player in each["byes"]]
    assert len(set(byes)) == len(byes) > 0
    gone[no_show] = 1
    for each in final["rounds"]:
        paired = [player for table in each["tables"] for player in table["players"]] + each["byes"]
        assert sorted(paired) == sorted(player for player in clients if gone.get(player, ROUNDS) >= each["number"])
    winners = [ruled.get(table["match"], [min(set(table["players"]) - {no_show})]) for table in tables]
    earned = Counter(player for player in chain(byes, *winners) if player != cheat)
    assert len(final["rulings"]) == len(ruled) + 1
    assert (final["standings"][-1]["player"]["id"], final["standings"][-1]["rank"]) == (cheat, None)
    assert {each["player"]["id"]: each["points"] for each in final["standings"]} == {
        each: earned[each] for each in clients
    }

    assert saved.returncode == 0, saved.stderr
    verified = eonlog("verify", tmp_path / "logs", "--key", key, "--json")
    assert verified.returncode == 0, verified.stdout
    again = json.loads(verified.stdout.splitlines()[-1])["standings"]
    assert again == [each | {"player": {"id": each["player"]["id"]}} for each in final["standings"]]
