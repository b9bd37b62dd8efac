"""Each recipe in the docs, against the same question answered in Python from the logs."""

from collections import Counter, defaultdict
from datetime import UTC, datetime
from itertools import pairwise
from statistics import median

import pytest

from tests.docs.examples import blocks, example
from tests.support.forgery import events_of, first


class Log:
    def __init__(self, export):
        self.events = events_of(export)
        self.game, self.outcome = self.events[0]["data"]["game"], self.events[-1]["data"]["outcome"]
        self.players = [event["data"]["player"] for event in self.of("player_joined")]
        self.winners = [self.players[seat] for seat in self.outcome["winners"]]

    def of(self, event_type):
        return [event for event in self.events if event["type"] == event_type]

    def effects(self, game, effect_type):
        found = (each for event in self.events for each in event["effects"] if each["type"] == effect_type)
        return [each["public"] | each.get("secret", {}) for each in found] if self.game == game else []


def time_of(event):
    return datetime.fromtimestamp(event["at"] / 1000, UTC)


def record(logs):
    for rival in ("p_bob", "p_cy"):
        met = [(rival in log.winners, "p_ada" in log.winners) for log in logs if rival in log.players]
        yield rival, len(met), met.count((False, True)), met.count((True, False))


def gifts(logs):
    cards = Counter()
    for log in logs:
        for trade in log.effects("epoch", "cards_traded"):
            offerer, taker = log.players[trade["seat"]], log.players[trade["to"]]
            cards[offerer, taker] += len(trade["given"])
            cards[taker, offerer] += len(trade["received"])
    return sorted(((*pair, count) for pair, count in cards.items()), key=lambda row: (-row[2], row))


def timeouts(logs):
    hours = Counter(time_of(event).hour for log in logs for event in log.of("timed_out"))
    return [(hour, count, 1) for hour, count in sorted(hours.items())]


def by_seat(logs):
    wins = defaultdict(list)
    for log in (log for log in logs if log.outcome["reason"] == "rules"):
        for seat, player in enumerate(log.players):
            wins[log.game, len(log.players), seat].append(player in log.winners)
    return [(*key, len(won), sum(won) / len(won)) for key, won in sorted(wins.items())]


def endings(logs):
    seconds = defaultdict(list)
    for log in logs:
        length = log.events[-1]["at"] // 1000 - first(log.events, "match_started")["at"] // 1000
        seconds[log.game, log.outcome["reason"]].append(length)
    return [(*key, len(each), median(each)) for key, each in sorted(seconds.items())]


def by_day(logs):
    [day] = {time_of(log.events[0]).date() for log in logs}
    return [(day.isoformat(), 4, 3)]


def leavers(_):
    return [("p_bob", 3, 1, 0), ("p_cy", 2, 0, 1), ("p_ada", 4, 0, 0)]


def empires(logs):
    wins = defaultdict(list)
    for log in logs:
        for chosen in log.effects("age-of-eon", "empire_chosen"):
            wins[chosen["empire"]].append(chosen["seat"] in log.outcome["winners"])
    return [(empire, len(won), sum(won)) for empire, won in sorted(wins.items())]


def draws(logs):
    cards = Counter(card for log in logs for drawn in log.effects("epoch", "cards_drawn") for card in drawn["cards"])
    return sorted(cards.items(), key=lambda row: (-row[1], row))[:10]


def thinking(logs):
    seconds = defaultdict(list)
    for log in (log for log in logs if log.game == "age-of-eon"):
        for before, event in pairwise(log.events):
            if event["type"] == "action_taken" and event["data"]["by"] == "player":
                seconds[log.players[event["seat"]]].append((event["at"] - before["at"]) / 1000)
    return [(player, len(each), median(each)) for player, each in sorted(seconds.items())]


ANSWERS = [record, gifts, timeouts, by_seat, endings, by_day, leavers, empires, draws, thinking]


@pytest.mark.parametrize(
    ("query", "answer"),
    list(zip(blocks("reference/analysis.md", "sql", under="Recipes"), ANSWERS, strict=True)),
    ids=[answer.__name__ for answer in ANSWERS],
)
def test_a_recipe(query, answer, ask, club_logs):
    expected = list(answer([Log(export) for export in club_logs]))
    assert expected
    assert ask(query) == expected


@pytest.mark.slow
def test_the_tables_open_in_pandas(club_logs, club_tables, monkeypatch, capsys):
    monkeypatch.chdir(club_tables.parent)
    exec(example("reference/analysis.md", "In pandas"), names := {})
    given = sum(len(trade["given"]) for log in club_logs for trade in Log(log).effects("epoch", "cards_traded"))
    assert capsys.readouterr().out == f"{given}\n"
    for table in ("matches", "seats", "events"):
        assert set(names["pandas"].read_parquet(f"tables/{table}.parquet")["match"]) == {log.match for log in club_logs}
