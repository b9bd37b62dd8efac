"""Any installed game as an environment for reinforcement learning, and a trained policy as a bot."""

try:
    import pettingzoo as _  # noqa: F401 (it brings Gymnasium and NumPy)
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "eonlog.rl needs PettingZoo. Install it with: pip install 'eonlog[rl]'", name=error.name
    ) from error

from eonlog.rl.encoding import Encoding, Policy
from eonlog.rl.environments import GameEnv, SoloEnv, env
from eonlog.rl.shapes import UnencodedWarning

__all__ = ["Encoding", "GameEnv", "Policy", "SoloEnv", "UnencodedWarning", "env"]
