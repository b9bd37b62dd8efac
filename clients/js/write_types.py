"""Writes openapi.d.ts from the service's OpenAPI file. `make types` runs it."""

import json
import subprocess
from pathlib import Path

from eonlog.games.registry import installed_games
from eonlog.service.api.app import GROUPS
from eonlog.service.api.openapi import describe_api

TYPES = Path(__file__).with_name("openapi.d.ts")
_GENERATOR = Path(__file__).parents[2] / "node_modules/.bin/openapi-typescript"


def current_types() -> str:
    described = json.dumps(describe_api(GROUPS, installed_games()))
    return subprocess.run([_GENERATOR], input=described, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


if __name__ == "__main__":
    TYPES.write_text(current_types(), "utf-8")
