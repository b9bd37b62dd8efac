"""The commands, and the settings among their options."""

import inspect
import re
from collections.abc import Iterator
from dataclasses import fields
from functools import cache

import click

from eonlog.cli import main
from eonlog.settings import Settings
from manual.markdown import codes, table

_SETTINGS = {setting.name for setting in fields(Settings)}
_STORE = ("data", "redis", "keyring", "archive", "min_replicas")
_FLAG_OR_URL = re.compile(r"(?<![\w`-])(--[a-z][a-z-]*|[a-z+]+://\S*?(?=,? |$)|EONLOG_\w+)")


def commands() -> str:
    listed = [context for context in _contexts() if context.parent and not context.parent.parent]
    overview = table(
        ["Command", "What it does"],
        ([f"[`{each.info_name}`](#eonlog-{each.info_name})", _prose(_first_sentence(each.command))] for each in listed),
    )
    return "\n".join([overview, *(part for context in _contexts() if context.parent for part in _command(context))])


def settings() -> str:
    serve = next(context for context in _contexts() if context.info_name == "serve")
    rows = []
    for option in _options(serve):
        takers = [each.command_path.removeprefix("eonlog ") for each in _contexts() if _takes(each, option.name)]
        flag, meaning, default = _option(option, serve)
        taken_by = "all" if option.name in _STORE else codes(takers)
        rows.append([f"{flag}<br>`{option.envvar}`", meaning, default, taken_by])
    return table(["Flag and variable", "Meaning", "Default", "Commands"], rows)


@cache
def _contexts() -> list[click.Context]:
    def walk(context: click.Context) -> Iterator[click.Context]:
        yield context
        if isinstance(group := context.command, click.Group):
            for name in group.list_commands(context):
                command = group.get_command(context, name)
                assert command
                yield from walk(click.Context(command, context, name))

    return list(walk(click.Context(main, info_name="eonlog")))


def _options(context: click.Context) -> list[click.Option]:
    return [each for each in context.command.params if isinstance(each, click.Option) and not each.hidden]


def _opens_store(context: click.Context) -> bool:
    return set(_STORE) <= {option.name for option in _options(context)}


def _takes(context: click.Context, name: str | None) -> bool:
    return _opens_store(context) and any(option.name == name for option in _options(context))


def _command(context: click.Context) -> Iterator[str]:
    command, is_nested = context.command, bool(context.parent and context.parent.parent)
    yield f"{'###' if is_nested else '##'} {context.command_path}\n"
    yield f"```text\n{' '.join([context.command_path, *command.collect_usage_pieces(context)])}\n```\n"
    yield _prose(inspect.cleandoc(command.help or "").replace("\b\n", "")) + "\n"
    options = _options(context)
    if _opens_store(context):
        shared = [option for option in options if option.name in _SETTINGS]
        yield f"It takes these [settings](settings.md): {codes(option.opts[0] for option in shared)}.\n"
        options = [option for option in options if option not in shared]
    if options:
        yield table(["Option", "Meaning", "Default"], (_option(option, context) for option in options)).lstrip()


def _first_sentence(command: click.Command) -> str:
    return re.split(r"(?<=\.)\s", inspect.cleandoc(command.help or ""))[0]


def _option(option: click.Option, context: click.Context) -> list[str]:
    meaning, *stated = re.split(r"\s*\[?[Dd]efault: ", option.help or "")
    assert meaning, f"{context.command_path} {option.opts[0]} has no help text"
    extra = option.get_help_extra(context)
    default = stated[0].rstrip("].") if stated else "required" if option.required else extra.get("default", "")
    flag = "/".join([max(option.opts, key=len), *option.secondary_opts])
    values = "" if option.is_flag else option.make_metavar(context)
    first, *others = (values.strip("[]") if "|" in values else values).split("|")
    named = " or ".join(f"`{each}`" for each in (f"{flag} {first.removesuffix(' RANGE')}".strip(), *others))
    return [named, _prose(meaning), _prose(default)]


def _prose(text: str) -> str:
    """Help texts are written for a terminal, where flags and URLs stand bare."""
    parts = text.split("`")
    parts[::2] = [_FLAG_OR_URL.sub(r"`\1`", part).replace("*", r"\*") for part in parts[::2]]
    return "`".join(parts)
