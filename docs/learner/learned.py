"""What train.py saved in the current folder, as a bot."""

import torch
from sb3_contrib import MaskablePPO

from eonlog import rl

torch.set_num_threads(1)
model = MaskablePPO.load("policy.zip")


def policy(observation, mask):
    action, _ = model.predict(observation, action_masks=mask, deterministic=True)
    return action


bot = rl.Encoding.load("encoding.json").bot(policy)
