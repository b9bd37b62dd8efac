"""Two players of one match, for `traffic.py`. Any release runs it with `URL GAME WAY`. It prints how many events."""

import runpy
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any

from eonlog.client import Client, MatchNotRunning, StalePrompt

# By its path, since the checkout on `sys.path` would hide the release's client.
random_answer = runpy.run_path(str(Path(__file__).parents[1] / "tests/support/answers.py"))["random_answer"]


def play(client: Client, match: Any, way: str, random: Random) -> None:
    def bot(view: Any, prompt: Any) -> Any:
        return random_answer(prompt, random)

    if way == "play":
        client.play(match, bot)
    elif way == "run":
        client.join(match)
        client.run(bot, until_done=True)
    else:  # As the terminal does.
        send: Any = getattr(client, "submit", client.act)
        client.join(match)
        answered_at = 0
        for frame in client.stream(match):
            shown = frame.get("match")
            if shown and shown["seq"] >= answered_at and shown["prompt"] and shown["prompt"]["default"]:
                with suppress(StalePrompt, MatchNotRunning):
                    answered_at = send(shown, bot(shown["view"], shown["prompt"]))["seq"]


def main(url: str, game: str, way: str) -> None:
    clients = [Client(url), Client(url)]
    for client, name in zip(clients, ("Ada", "Bo"), strict=True):
        client.sign_up(name)
    match = clients[0].create_match(game, ["open", "open"])
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda seat: play(clients[seat], match, way, Random(seat)), range(2)))
    print(clients[0].match(match)["seq"])


if __name__ == "__main__":
    main(*sys.argv[1:])
