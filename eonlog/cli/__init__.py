"""The `eonlog` command."""

import ast
import os
import signal
import sys
from importlib import import_module
from importlib.resources import files
from pkgutil import iter_modules
from typing import Any

import click

from eonlog.cli import commands
from eonlog.runtime.disks import NO_ROOM

# Any other module in `commands` holds one command, of its own name.
_COMMANDS_IN = {
    "account": ["account", "report"],
    "analysis": ["tables", "sql", "screen"],
    "backup": ["backup", "restore"],
    "club": ["seek", "talk", "mute", "notices"],
    "importing": ["import"],
    "serve": ["serve", "worker"],
}
# Each is loaded when it is asked for, so that no command pays for another's imports.
_COMMANDS = {name: file for _, file, _ in iter_modules(commands.__path__) for name in _COMMANDS_IN.get(file, [file])}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        members = vars(import_module(f"eonlog.cli.commands.{_COMMANDS[cmd_name]}")).values()
        command = next(each for each in members if isinstance(each, click.Command) and each.name == cmd_name)
        _read_environment(command)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        listed = [click.Command(name, help=_docstring(name)) for name in _COMMANDS]
        click.Group(commands=listed).format_commands(ctx, formatter)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # As after `| head`. Python would complain again when it flushes on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(128 + signal.SIGPIPE)  # Never 0: a check whose verdict was not heard has not passed.
        except OSError as error:
            if error.errno not in NO_ROOM:
                raise
            click.echo(f"Error: {error.strerror}. Make room on the disk, and run the command again.", err=True)
            sys.exit(2)


def _docstring(command: str) -> str | None:
    """Read from the source, since importing every command to list it would load the whole service."""
    source = files(commands).joinpath(f"{_COMMANDS[command]}.py").read_bytes()
    functions = {each.name: each for each in ast.parse(source).body if isinstance(each, ast.FunctionDef)}
    return ast.get_docstring(functions.get(f"{command}_command") or functions[command])


def _read_environment(command: click.Command) -> None:
    """Let `--some-option` be set as EONLOG_SOME_OPTION."""
    for parameter in command.params:
        if isinstance(parameter, click.Option) and not parameter.envvar:
            parameter.envvar = "EONLOG_" + max(parameter.opts, key=len).lstrip("-").replace("-", "_").upper()
    for subcommand in getattr(command, "commands", {}).values():
        _read_environment(subcommand)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="eonlog")
def main() -> None:
    """An event-sourced server for tabletop games. Any --option can also be set as EONLOG_OPTION."""
