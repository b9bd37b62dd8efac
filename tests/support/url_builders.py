"""Werkzeug compiles two URL builders for each route of each app. That is most of the time that a `World` takes to make.

A builder follows from the rule's text and defaults, and is bound to its rule afterwards, so all apps can share them.
"""

from werkzeug.routing import Rule

_compile_builder, _builders = Rule._compile_builder, {}


def compile_once(rule, append_unknown=True):
    if (key := (rule.rule, repr(rule.defaults), append_unknown)) not in _builders:
        _builders[key] = _compile_builder(rule, append_unknown)
    return _builders[key]


def install():
    Rule._compile_builder = compile_once
