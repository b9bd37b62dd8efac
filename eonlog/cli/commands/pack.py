"""`eonlog pack`: export, check and add card packs."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from eonlog.cli.options import store_options
from eonlog.cli.pack_folder import GameId, inspect_folder
from eonlog.events.canonical import digest
from eonlog.games.kit import Game, Pack, plural, write_pack
from eonlog.games.kit.packs.findings import Finding, UnreadablePack
from eonlog.games.kit.packs.manifest import MANIFEST, pack_name
from eonlog.games.kit.packs.proving import prove
from eonlog.output import json_option, notice, print_json
from eonlog.settings import Settings

_folder = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))


@click.group()
def pack() -> None:
    """Card packs: a game's cards, board and prices as tables for a spreadsheet."""


@pack.command()
@click.argument("game", type=GameId())
@_folder
@click.option("--name", help="A name for the copy. `add` needs another than standard.")
@json_option
def export(game: Game[Any], folder: Path, name: str | None, as_json: bool) -> None:
    """Write a game's standard pack to a folder, to start your own from."""
    try:
        copy = Pack.of(game.pack, game.id, pack_name(name or "standard"), game.standard_pack.contents)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--name") from None
    try:
        paths = write_pack(copy, folder)
    except OSError as error:
        cause = f"{folder} cannot be written: {error.strerror}." if error.strerror else f"{error}. Nothing was written."
        raise click.BadParameter(cause, param_hint="DIR") from None
    result = _identity(copy) | {"files": [path.name for path in paths]}
    _print(result, as_json, {"files": ", ".join(result["files"])})


@pack.command()
@_folder
@json_option
def check(folder: Path, as_json: bool) -> None:
    """List all of a pack's faults, or print its hash."""
    _, result = _accepted(folder, as_json)
    _print(result, as_json, {"seats": ", ".join(map(str, result["seats"]))})


@pack.command()
@_folder
@json_option
@store_options
def add(settings: Settings, folder: Path, as_json: bool) -> None:
    """Check a pack and store it, for new matches to ask for by name. Matches that exist keep the pack they have."""
    from eonlog.cli.store import open_service  # Here, so that `check` and `export` load no service.
    from eonlog.events.store.packs import BUILT_IN, PackStore

    accepted, result = _accepted(folder, as_json)
    if accepted.name == BUILT_IN:
        cause = f"The built-in pack is called {BUILT_IN}. Give yours another name."
        raise _refusal([Finding(MANIFEST, None, "name", cause)], [], as_json, status=1)
    with open_service(settings) as service:
        store = PackStore(service.redis)
        before = store.names(result["game"]).get(accepted.name)
        store.add(accepted.document)
    replaces = None if before == result["hash"] else before
    _print(result | {"replaces": replaces}, as_json, {"was": replaces} if replaces else {})
    notice(f'Added. To play it, create a match with "pack": "{accepted.name}".')


def _accepted(folder: Path, as_json: bool) -> tuple[Pack[Any], dict[str, Any]]:
    """The folder's pack and what `check` says of it. With any fault, the command ends here."""
    try:
        game, reading = inspect_folder(folder)
    except UnreadablePack as error:
        raise _refusal(error.faults, [], as_json, status=2) from None
    if game is None or reading.pack is None:
        raise _refusal(reading.faults, reading.notes, as_json, status=1)
    seats, findings = prove(game, reading.pack)
    notes = reading.notes + findings.notes
    if findings.faults:
        raise _refusal(findings.faults, notes, as_json, status=1)
    if not as_json:
        _print_notes(notes)
    found = {"seats": seats, "faults": [], "notes": list(map(asdict, notes))}
    return reading.pack, {"ok": True} | _identity(reading.pack) | found


def _refusal(faults: list[Finding], notes: list[Finding], as_json: bool, status: int) -> click.exceptions.Exit:
    if as_json:
        found = {"faults": list(map(asdict, faults)), "notes": list(map(asdict, notes))}
        print_json({"ok": False, "hash": None} | found)
    else:
        _print_notes(notes)
        click.echo("\n".join([*map(str, faults), plural(len(faults), "fault") + "."]), err=status == 2)
    return click.exceptions.Exit(status)


def _identity(pack: Pack[Any]) -> dict[str, Any]:
    return {"game": pack.document["game"], "name": pack.name, "private": pack.private, "hash": digest(pack.document)}


def _print_notes(notes: list[Finding]) -> None:
    for note in notes:
        notice(f"Note: {note}")


def _print(result: dict[str, Any], as_json: bool, more: dict[str, str]) -> None:
    if as_json:
        print_json(result)
        return
    name = result["name"] + (" (private matches only)" if result["private"] else "")
    for label, value in {"game": result["game"], "name": name, **more, "hash": result["hash"]}.items():
        click.echo(f"{label:6}{value}")
