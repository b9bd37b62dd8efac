"""Achievements for Sealed Bid. docs/reference/feed.md explains them."""

from collections.abc import MutableMapping
from typing import Any

from eonlog import ReadModel


def award(item: dict[str, Any], rows: MutableMapping[str, Any]) -> None:
    if item.get("game") != "sealed-bid":
        return
    event, table = item["event"], f"tables/{item['match']}"
    players = rows.setdefault(table, {})  # Who sits where. JSON's keys are strings.
    if event["type"] == "player_joined":
        players[str(event["seat"])] = event["data"]["player"]
    elif event["type"] == "player_left":
        del players[str(event["seat"])]
    elif event["type"] == "match_ended":
        del rows[table]
    for prize in (effect["public"] for effect in event["effects"] if effect["type"] == "prize_won"):
        player = players.get(str(prize["seat"]))
        if player and int(prize["bids"][prize["seat"]]) <= 10:
            rows[f"bargains/{player}"] = rows.get(f"bargains/{player}", 0) + 1


ACHIEVEMENTS = ReadModel("achievements", version=1, fold=award, public=True)
