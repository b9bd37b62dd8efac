import gzip
import json
from dataclasses import replace
from random import Random

import pytest

from eonlog.events.exports.reading import read_export
from eonlog.events.records import Sealed
from eonlog.games.kit import ALL, PUBLIC
from eonlog.games.kit.chance import Chance
from eonlog.games.registry import Games
from eonlog.projections.matches.exported import history_of
from eonlog.projections.matches.views import describe_event
from eonlog.referee.verification import verify
from tests.frozen.freeze import ENDINGS, FOLDER, freeze, path_of, view_path
from tests.support.logs import GAME_IDS, GAMES, Play

LOGS = sorted(FOLDER.glob("*/rules-*/*.jsonl.gz"))
KEYS = (FOLDER / "public-key.txt").read_text().split()


def ending_of(path):
    return path.name.removesuffix(".jsonl.gz")


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: str(path.relative_to(FOLDER)))


def as_far_as(recorded, view):
    """The view without the fields that were added after the log was frozen."""
    if isinstance(recorded, dict) and isinstance(view, dict) and recorded:
        return {name: as_far_as(recorded[name], view[name]) for name in recorded if name in view}
    if isinstance(recorded, list) and isinstance(view, list) and len(recorded) == len(view):
        return list(map(as_far_as, recorded, view))
    return view


def test_every_ending_is_frozen_under_todays_rules():
    missing = [path for game in GAME_IDS for ending in ENDINGS if (path := path_of(game, ending)) not in LOGS]
    assert not missing, "Run: python -m tests.frozen.freeze"


@each(LOGS)
def test_it_verifies_and_ends_as_its_name_says(path):
    ending = ending_of(path)
    verdict = verify(read_export(path.read_bytes()), GAMES, keys=KEYS, allow_unfinished=ending == "half-played")
    assert verdict.ok, f"{verdict.explain()} A change to what old inputs produce needs a new rules version."
    outcome = verdict.final.outcome
    if ending == "tie":
        assert outcome["reason"] in ("rules", "turn_limit")
        assert len(outcome["winners"]) != 1
    else:
        assert (outcome["reason"] if outcome else "half-played") == ending


@each(LOGS)
def test_it_replays_to_its_view_with_no_chance_prompt_or_rule(path, monkeypatch):
    def forbidden(*_):
        raise AssertionError("a replay only applies effects")

    monkeypatch.setattr(Chance, "below", forbidden)
    monkeypatch.setattr(Chance, "shuffle", forbidden)
    game = GAMES[path.parts[-3]]
    mute = replace(game, prompt=forbidden, decide=forbidden, resolve=forbidden, set_up=forbidden)
    history = history_of(read_export(path.read_bytes()), Games([mute]))
    recorded = json.loads(gzip.decompress(view_path(path).read_bytes()))
    assert as_far_as(recorded, json.loads(json.dumps(game.view(history.match.state, ALL)))) == recorded
    for viewer in (PUBLIC, ALL):
        assert all(describe_event(history.match, record, viewer, {}) for record in history.records)


@each([path for path in LOGS if ending_of(path) == "half-played"])
def test_a_half_played_match_plays_on_to_its_end(path):
    export = read_export(path.read_bytes())
    play = Play.new(path.parts[-3])
    play.match = history_of(export, GAMES).match
    play.events, play.now, play.random = [Sealed.of(r.event) for r in export.records], play.match.at, Random(0)
    whole = replace(export, records=play.play().export().records)
    assert play.match.outcome["reason"] in ("rules", "turn_limit")
    assert whole.records[: len(export.records)] == export.records
    assert verify(whole, GAMES, keys=KEYS).ok


def test_the_generator_only_adds_what_is_missing(tmp_path):
    kept, lost = freeze(tmp_path, ["age-of-eon"], ["turn_limit", "cancelled"])
    for path in (kept, view_path(kept), tmp_path / "public-key.txt"):
        path.write_bytes(b"as it was")
    lost.unlink()
    assert freeze(tmp_path, ["age-of-eon"], ["turn_limit", "cancelled"]) == [lost]
    assert {path.read_bytes() for path in (kept, view_path(kept), tmp_path / "public-key.txt")} == {b"as it was"}
