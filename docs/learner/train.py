"""Train sb3-contrib's MaskablePPO on Age of EON against `random`, and save it in the current folder."""

import sys

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from eonlog import rl

torch.set_num_threads(1)
steps = int(sys.argv[1]) if len(sys.argv) > 1 else 160_000

encoding = rl.Encoding.survey("age-of-eon")
tables = make_vec_env(lambda: rl.SoloEnv("age-of-eon", opponents=["random"], encoding=encoding), n_envs=32, seed=1)
model = MaskablePPO("MlpPolicy", tables, n_steps=128, batch_size=512, n_epochs=3, learning_rate=1e-3, seed=1, verbose=1)
model.learn(steps, log_interval=10)

model.save("policy.zip")
encoding.save("encoding.json")
