"""The commands and Python names that the installed code offers, as plain data."""

import inspect
from importlib import import_module
from importlib.metadata import entry_points

import click

PUBLIC_MODULES = (
    "eonlog",
    "eonlog.client",
    "eonlog.games.kit",
    "eonlog.games.kit.conformance",
    "eonlog.rl",
    "eonlog.service",
)
_PROTOCOLS = {"__enter__", "__exit__", "__call__", "__iter__", "__len__", "__getitem__", "__contains__"}
_LITERALS = (str, int, float, bool, type(None))


def commands():
    # Through the entry point, since --help does not show each flag's variable.
    (script,) = entry_points(group="console_scripts", name="eonlog")
    return dict(_commands("eonlog", script.load()))


def _commands(name, command):
    flags, arguments = {}, []
    for each in command.params:
        described = {"required": each.required, "repeats": each.multiple or each.nargs == -1}
        described["choices"] = sorted(map(str, getattr(each.type, "choices", ())))
        if isinstance(each, click.Option):
            variables = [each.envvar] if isinstance(each.envvar, str) else list(each.envvar or ())
            described |= {"takes_value": not each.is_flag, "variables": variables}
            flags |= dict.fromkeys([*each.opts, *each.secondary_opts], described)
        else:
            arguments.append(described)
    yield name, {"flags": flags, "arguments": arguments}
    if isinstance(command, click.Group):
        context = click.Context(command)
        for word in command.list_commands(context):
            yield from _commands(f"{name} {word}", command.get_command(context, word))


def python_names():
    names = {}
    for module in map(import_module, PUBLIC_MODULES):
        for name in module.__all__:
            names |= describe(f"{module.__name__}.{name}", getattr(module, name))
    # These exist only on an instance. Making one sends nothing.
    with import_module("eonlog").Client() as client:
        names |= {f"eonlog.Client.{name}": {} for name in vars(client) if not name.startswith("_")}
    return names


def describe(name, thing):
    """One name and, for a class, its members. Annotations are left out: they spell internal names."""
    if not inspect.isclass(thing):
        return {name: {"value": thing} if isinstance(thing, _LITERALS) else _signature(thing)}
    ours = [each for each in thing.__mro__ if each.__module__.partition(".")[0] == thing.__module__.partition(".")[0]]
    bases = [each.__name__ for each in thing.__mro__[1:]] if issubclass(thing, Exception) else []
    abstract = sorted(getattr(thing, "__abstractmethods__", ()))
    names = {name: _signature(thing) | {"bases": bases, "abstract": abstract}}
    for member in sorted({member for each in ours for member in (*vars(each), *inspect.get_annotations(each))}):
        if not member.startswith("_") or member in _PROTOCOLS:
            names[f"{name}.{member}"] = _signature(getattr(thing, member, None))
    return names


def _signature(thing):
    if not (inspect.isfunction(thing) or inspect.ismethod(thing) or inspect.isclass(thing)):
        return {}
    try:
        parameters = inspect.signature(thing).parameters.values()
    except ValueError:  # A built-in constructor.
        return {}
    return {
        "parameters": [
            {"name": each.name, "kind": each.kind.name.lower()}
            | {"required": each.default is each.empty and not each.kind.name.startswith("VAR_")}
            | ({"default": each.default} if isinstance(each.default, _LITERALS) else {})
            for each in parameters
        ]
    }
