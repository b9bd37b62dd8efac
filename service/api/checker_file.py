"""The browser's checker as one HTML file, made from the modules that the web table loads.

Each module keeps its text and its own scope, so a reader can compare the file with the source.
"""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from os.path import normpath
from pathlib import Path
from typing import NamedTuple

from eonlog.service.api.editions import IMPORT, STATIC

FILE_NAME = "eonlog-checker.html"

_STATIC = STATIC.resolve()
_STYLES = ("styles/tokens.css", "styles/base.css", "styles/pieces.css", "styles/pages.css", "checker/page.css")
_EXPORT = re.compile(r"^export ((?:async )?\w+\*? (\w+))", re.MULTILINE)

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Check an Eonlog match</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<main><noscript><p class="empty-page">The checker needs JavaScript.</p></noscript></main>
<script type="module">{script}</script>
</body>
</html>
"""


class CheckerFile(NamedTuple):
    html: bytes
    policy: str
    """Its Content-Security-Policy, which lets it run its own script and reach nothing."""


@cache
def checker_file() -> CheckerFile:
    modules: dict[str, str] = {}
    _include(_STATIC / "checker" / "page.js", modules)
    script = "\n".join(["\nconst modules = {};\n", *modules.values()])
    style = "\n".join(["", *((_STATIC / name).read_text("utf-8") for name in _STYLES)])
    policy = (
        f"default-src 'none'; script-src {policy_source(script)}; style-src {policy_source(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    return CheckerFile(_PAGE.format(policy=policy, style=style, script=script).encode(), policy)


def _include(path: Path, modules: dict[str, str]) -> str:
    """Add a module after those that it imports. Gives the expression for its exports."""
    name = f'modules["{path.relative_to(_STATIC)}"]'
    if name not in modules:
        text = IMPORT.sub(
            lambda found: f"const {found[1]} = {_include(Path(normpath(path.parent / found[2])), modules)};",
            path.read_text("utf-8"),
        )
        exported, body = ", ".join(found[2] for found in _EXPORT.finditer(text)), _EXPORT.sub(r"\1", text)
        modules[name] = f"{name} = (() => {{\n{body}\nreturn {{ {exported} }};\n}})();\n"
    return name


def policy_source(text: str) -> str:
    """How a Content-Security-Policy allows this inline text, and no other."""
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
