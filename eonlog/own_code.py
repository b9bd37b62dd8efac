"""Functions that a user names on the command line, as `module:function`."""

import os
import sys
from functools import cache
from pkgutil import resolve_name
from typing import Any


class Unloadable(ValueError):
    def __init__(self, name: str, error: BaseException) -> None:
        super().__init__(f"{name} cannot be loaded. {type(error).__name__}: {error}")


@cache
def load_function(name: str) -> Any:
    """The module may also be in the working folder, which comes last so that nothing in it shadows a library."""
    if (here := os.getcwd()) not in sys.path:  # noqa: PTH109
        sys.path.append(here)
    try:
        function = resolve_name(name)
    except (Exception, SystemExit) as error:
        raise Unloadable(name, error) from None
    if not callable(function):
        raise Unloadable(name, TypeError("it is not a function"))
    return function
