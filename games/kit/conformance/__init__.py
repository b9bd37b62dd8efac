"""The checks that every game must pass. Call `check_game` from a test, with any test runner."""

from eonlog.games.kit.conformance.failure import Check, Nonconformance
from eonlog.games.kit.conformance.suite import Tally, check_game, make_twins
from eonlog.games.kit.conformance.trial import Step
from eonlog.games.kit.conformance.twins import RiggedChance, Script, Twins

__all__ = ["Check", "Nonconformance", "RiggedChance", "Script", "Step", "Tally", "Twins", "check_game", "make_twins"]
