"""What the workers found when they tried the installed games on the stored matches."""

from eonlog.cli.checkup import Finding, Level
from eonlog.games.registry import Games
from eonlog.rehearsal.verdicts import NO_CODE, State, Verdicts


def examine_rehearsals(verdicts: Verdicts, games: Games) -> Finding:
    found, known = verdicts.all(), verdicts.code()
    notes = [each.problem for each in found if each.problem]
    if any(each.state is State.FAILED for each in found):
        return Finding("rehearsal", Level.FAILED, f"{' '.join(notes)} `eonlog rehearse` names them all.")
    notes += [f"{each.game} has {each.left} of {each.matches} matches to go." for each in found if each.left]
    if other := [game for game, code in known.items() if games.fingerprints.get(game, NO_CODE) != code]:
        notes.append(f"The workers last rehearsed other code of {', '.join(sorted(other))} than is installed here.")
    if notes:
        return Finding("rehearsal", Level.WARNING, " ".join(notes))
    passed = ", ".join(f"{each.game} {each.matches}" for each in found)
    return Finding("rehearsal", Level.OK, f"Matches that passed: {passed}." if found else "No worker has begun one.")
