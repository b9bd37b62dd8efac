"""Tally, with rules that raise until they are mended."""

from dataclasses import replace

from eonlog.games.registry import Games
from tests.support.tally import TALLY


class Faults:
    """`broken` names the functions that raise. `decide` does so only on adding `number`, half-way through."""

    def __init__(self):
        self.broken, self.number = set(), 7
        wrapped = {name: self._wrap(name) for name in ("set_up", "decide", "resolve", "score", "prompt", "view")}
        self.games = Games([replace(TALLY, **wrapped)])

    def _wrap(self, name):
        def rule(*arguments):
            result = getattr(TALLY, name)(*arguments)
            if name in self.broken and (name != "decide" or arguments[2].args.get("number") == self.number):
                raise KeyError("the hidden card")
            return result

        return rule


def plug_in(site, *broken):
    """Installs the game in a folder for PYTHONPATH, in place of the one before."""
    (site / "tally-1.dist-info").mkdir(parents=True, exist_ok=True)
    (site / "tally-1.dist-info/METADATA").write_text("Name: tally\nVersion: 1\n")
    (site / "tally-1.dist-info/entry_points.txt").write_text("[eonlog.games]\ntally = installed_tally:GAME\n")
    lines = [f"from {__name__} import Faults", "faults = Faults()", f"faults.broken = {broken!r}"]
    (site / "installed_tally.py").write_text("\n".join([*lines, "GAME = faults.games['tally']"]))
