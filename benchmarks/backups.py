"""What a running backup costs players."""

from dataclasses import replace

from benchmarks.rig import Figures, Plan, Rounds, eonlog, scratch
from benchmarks.throughput import play

_SECONDS_FOR_FOUR_CUTS = 12


def while_playing(plan: Plan) -> None:
    longer = replace(plan, seconds=max(plan.seconds, _SECONDS_FOR_FOUR_CUTS))

    def without() -> Figures:
        with eonlog() as server:
            return play(server, longer)

    def with_a_backup() -> Figures:
        """A backup that falls behind would seem cheap, so its age is given too."""
        with scratch() as folder, eonlog(options=["--backup-to", folder / "backup"]) as server:
            operator = server.http(server.token("operator"))
            figures = play(server, longer)
            return figures | {"s behind at the end": operator.get("/v1/status").json()["backup"]["age_seconds"]}

    rounds = Rounds(plan.rounds, {"backup": with_a_backup, "none": without})
    for figure, target in (("actions/s", "above 0.95"), ("CPU ms", ""), ("p99 ms", "")):
        rounds.compare(figure, "backup", "none", target)
