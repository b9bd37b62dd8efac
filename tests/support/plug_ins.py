"""Read models installed as a package is: a module and its metadata, in a folder on the path."""

from contextlib import closing
from textwrap import dedent

SEEN = """
    def fold(item, rows):
        rows.setdefault(item.get("match") or item["log"], []).append(item["event"]["seq"])
"""


def install(folder, name, source=SEEN, *, version=1, public=False, more=""):
    """`source` defines `fold`."""
    declaration = f"from eonlog import ReadModel\nMODEL = ReadModel({name!r}, {version}, fold, {public}, {more})\n"
    (metadata := folder / f"{name}-1.dist-info").mkdir(parents=True, exist_ok=True)
    (metadata / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(f"[eonlog.projections]\n{name} = model_{name}:MODEL\n")
    # Python takes a file for unchanged if it has the same size and second.
    for compiled in folder.glob(f"__pycache__/model_{name}.*"):
        compiled.unlink()
    (folder / f"model_{name}.py").write_text(dedent(source) + declaration)


def runner_of(world, name):
    return closing(next(each for each in world.service.plug_ins.runners() if each.name == f"plug-in:{name}"))


def catch_up(runner):
    while runner.follow():
        pass


def follow(world, name):
    """As a worker that has just started."""
    with runner_of(world, name) as runner:
        catch_up(runner)
