"""Writes a narrated match of each game, so that a change to rules or wording shows as a diff.

    python -m tests.games.playthroughs.write [GAME...]          tell the recorded answers again
    python -m tests.games.playthroughs.write --new [GAME...]    have the best bots play anew, with today's pack

A playthrough holds its answers and has its pack beside it, so tuning a bot or a pack leaves it as it is.
"""

import argparse
import json
import re
from pathlib import Path

from eonlog.games.kit import ALL, Answer, Pack, Sandbox, Sight, Viewer, Words, joined
from eonlog.games.registry import installed_games

FOLDER = Path(__file__).parent
NAMES = ("Ada", "Bo")
SEED = 1
ANSWER = re.compile(
    rf"^ +({'|'.join(NAMES)}) answers (\S+)(?: (\{{.*\}}))?$|^ *\d+ The phase is resolved\.$", re.MULTILINE
)


def recorded_steps(text):
    """Each is a seat and its answer, or None for a resolution."""
    for name, action, args in ANSWER.findall(text):
        yield (NAMES.index(name), Answer(action, json.loads(args or "{}"))) if name else None


def bots_step(box):
    bot = list(box.game.bot_levels.values())[-1]
    for seat in box.random.sample(range(len(NAMES)), len(NAMES)):
        prompt = box.prompt(seat)
        if prompt and (answer := bot(Sight(seat, box.view(Viewer(seat)), prompt, box.setup.pack), box.random)):
            return seat, prompt.fit(answer)
    return None


def tell(game, pack, next_step):
    box = Sandbox(game, len(NAMES), SEED, pack=pack)
    words = Words(NAMES, pack.card_names)
    lines = [
        f"{game.title}, rules version {game.rules}, seed {SEED}, told with every secret shown.",
        "After a change that is meant, write this file again: python -m tests.games.playthroughs.write",
        "",
        "   0 The table is set up.",
    ]
    while True:
        lines += [f"       {game.narrate(effect, ALL, words)}" for effect in box.history[-1]]
        if box.ended:
            break
        number = len(box.history)
        if step := next_step(box):
            seat, answer = step
            prompt = box.prompt(seat)
            box.act(seat, answer.action, **answer.args)
            args = json.dumps(answer.args, sort_keys=True) if answer.args else ""
            lines += [
                f"{number:4} {NAMES[seat]} is asked: {prompt.text}",
                f"     {NAMES[seat]} answers {answer.action} {args}",
            ]
        else:
            box.resolve()
            lines.append(f"{number:4} The phase is resolved.")
    result = box.result()
    lines += ["", *game.draw(box.view(ALL), pack.contents, words).splitlines(), ""] if game.draw else [""]
    for name, score, parts in zip(NAMES, result.scores, result.breakdown, strict=True):
        lines.append(f"{name} scores {score}: {', '.join(f'{part} {points}' for part, points in parts.items())}.")
    lines.append(f"Won by {joined((NAMES[seat] for seat in result.winners), 'nobody')}.")
    return "".join(line.rstrip() + "\n" for line in lines)


def recording(game):
    pack = Pack(game.pack, json.loads((FOLDER / f"{game.id}.pack.json").read_text("utf-8")))
    return pack, recorded_steps((FOLDER / f"{game.id}.txt").read_text("utf-8"))


def tell_again(game):
    pack, steps = recording(game)
    return tell(game, pack, lambda box: next(steps))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("games", nargs="*", default=list(installed_games()))
    parser.add_argument("--new", action="store_true")
    arguments = parser.parse_args()
    for game in (installed_games()[game_id] for game_id in arguments.games):
        text = tell(game, game.standard_pack, bots_step) if arguments.new else tell_again(game)
        if arguments.new:
            document = json.dumps(game.standard_pack.document, sort_keys=True, separators=(",", ":"))
            (FOLDER / f"{game.id}.pack.json").write_text(document + "\n", "utf-8")
        (FOLDER / f"{game.id}.txt").write_text(text, "utf-8")


if __name__ == "__main__":
    main()
