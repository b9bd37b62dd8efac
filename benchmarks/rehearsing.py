"""Whether `eonlog rehearse` and `eonlog scan` take time in step with the matches, and no more memory."""

import gzip
from functools import partial

from benchmarks.rig import Plan, Rounds, run_timed, scratch
from tests.support.logs import Play

_PLAYED = 20
_EVENTS = 12


def ten_times_the_matches(plan: Plan) -> None:
    """A tenth of `--stored-matches`, against a hundredth, once each. Neither command spares itself a log's copies."""
    many = plan.stored_matches // 10
    plays = [Play.new("age-of-eon", seed=seed, event_limit=_EVENTS).fill_seats() for seed in range(_PLAYED)]
    for play in plays[_PLAYED // 10 :]:  # The others are unfinished, and so are played on.
        play.play()
    files = [gzip.compress(play.export().to_bytes(), 1) for play in plays]
    with scratch() as logs:
        for number in range(many):
            (tenth := logs / str(number * 10 // many)).mkdir(exist_ok=True)
            (tenth / f"{number}.jsonl.gz").write_bytes(files[number % _PLAYED])
        more, fewer = f"{many:,} matches", f"{many // 10:,} matches"
        # No state is false, so the scan goes through every event.
        for command in (["rehearse"], ["scan", "operator:not_"]):
            print(f"  {command[0]}")
            rounds = Rounds(
                1, {fewer: partial(run_timed, *command, logs / "0"), more: partial(run_timed, *command, logs)}
            )
            rounds.compare("s", more, fewer, "about 10")
            rounds.compare("MiB", more, fewer, "about 1")
