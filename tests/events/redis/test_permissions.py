"""The check of a Redis user's permissions asks about every command with which the code reads or writes data."""

import re
from pathlib import Path

from eonlog.events.redis.permissions import refused_in_store

ROOT = Path(__file__).parents[3]
_NAMED = re.compile(r"""["']([A-Z]+)["']|(?:redis|pipe|pipeline|server)\)?\.([a-z]+)(?:_iter)?\(""")


def test_a_user_who_lacks_any_command_that_the_code_names_is_told_which(real_redis):
    folders = [ROOT / name for name in ("events", "projections", "service", "workers")]
    files = {file for folder in folders for kind in ("py", "lua") for file in folder.rglob(f"*.{kind}")}
    sources = [file.read_text() for file in files - {ROOT / "events/redis/replicas.py"}]  # It only sorts commands.
    named = {(quoted or called).upper() for source in sources for quoted, called in _NAMED.findall(source)}
    on_data = {name.upper() for kind in ("read", "write") for name in real_redis.acl_cat(kind)}
    real_redis.acl_setuser("default", enabled=True, categories=["-@read", "-@write"])
    try:
        refused = {command.split()[0] for command in refused_in_store(real_redis, waits_for_replicas=False)}
    finally:
        real_redis.acl_setuser("default", enabled=True, categories=["+@all"])
    assert named & on_data - refused == set()
