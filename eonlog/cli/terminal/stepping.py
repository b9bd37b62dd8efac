"""Steps through a match by key, on the terminal's alternate screen."""

import os
import re
import sys
import termios
import tty
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from rich.console import Console
from rich.text import Text

from eonlog.client import EonlogError
from eonlog.output import plain

_HELP = "←/→ step  PgUp/PgDn 10  Home/End  12⏎ go to  v viewer  ↑/↓ scroll  q quit"
_KEY = re.compile(r"\x1b(?:\[[0-9;]*|O)[A-Za-z~]|.", re.DOTALL)
_NAMES = {
    "[A": "k", "[B": "j", "[C": "n", "[D": "p", "[H": "g", "[F": "G",
    "[1~": "g", "[7~": "g", "[4~": "G", "[8~": "G", "[5~": "P", "[6~": "N",
}  # fmt: skip
_STEPS = {"n": 1, "l": 1, " ": 1, "\n": 1, "p": -1, "h": -1, "N": 10, "P": -10}
_QUIT = ("q", "Q", "\x04")
_BACKSPACE = ("\x7f", "\b")


class Stepper:
    def __init__(
        self, scene: Callable[[int, str], str], last: Callable[[], int], viewers: Sequence[str], seq: int, eyes: str
    ) -> None:
        self._scene, self._find_last, self._viewers = scene, last, viewers
        self._seq, self._eyes, self._last = seq, eyes, last()
        self._text = scene(seq, eyes)
        self._scrolled = 0
        self._typed = self._message = ""

    def run(self) -> str:
        """Gives the scene that was on the screen at the end."""
        console = Console()
        with suppress(KeyboardInterrupt), _keys_at_once(), console.screen():
            self._show(console)
            while pressed := os.read(sys.stdin.fileno(), 1024).decode(errors="ignore"):
                for key in _KEY.findall(pressed):
                    if key in _QUIT:
                        return self._text
                    self._press(_NAMES.get(key[1:].replace("O", "["), key))
                self._show(console)
        return self._text

    def _press(self, key: str) -> None:
        typed, self._typed, self._message = self._typed, "", ""
        if key in "0123456789":
            self._typed = (typed + key)[:9]
        elif key in _BACKSPACE:
            self._typed = typed[:-1]
        elif key == "\n" and typed:
            self._go(int(typed), self._eyes)
        elif key in _STEPS:
            self._go(self._seq + _STEPS[key], self._eyes)
        elif key in ("g", "G"):
            self._go(1 if key == "g" else sys.maxsize, self._eyes)
        elif key in ("j", "k"):
            self._scrolled = max(0, self._scrolled + (1 if key == "j" else -1))
        elif key == "v":
            after = self._viewers.index(self._eyes) + 1
            for eyes in [*self._viewers[after:], *self._viewers[:after]]:
                if self._go(self._seq, eyes):  # Eyes that the caller may not use are passed over.
                    break

    def _go(self, seq: int, eyes: str) -> bool:
        try:
            if seq > self._last:  # A match in play may have moved on.
                self._last = self._find_last()
            seq = max(1, min(seq, self._last))
            self._text, self._seq, self._eyes = self._scene(seq, eyes), seq, eyes
        except EonlogError as error:
            self._message = plain(str(error))
            return False
        return True

    def _show(self, console: Console) -> None:
        width, height = console.size
        lines = [line.plain for line in Text(self._text).wrap(console, width)]
        room = max(1, height - 1)
        self._scrolled = min(self._scrolled, max(0, len(lines) - room))
        visible = lines[self._scrolled : self._scrolled + room]
        more = " ↓" if self._scrolled + room < len(lines) else ""
        hint = f"go to event {self._typed}" if self._typed else self._message or _HELP
        bar = Text(f"{self._seq}/{self._last}{more}  {hint}")
        bar.truncate(width - 1, pad=True)
        rows = [*visible, *[""] * (room - len(visible)), f"\x1b[7m{bar.plain}\x1b[0m"]
        sys.stdout.write("\x1b[H" + "\n".join(f"\x1b[2K{row}" for row in rows))
        sys.stdout.flush()


@contextmanager
def _keys_at_once() -> Iterator[None]:
    before = termios.tcgetattr(sys.stdin)
    try:
        tty.setcbreak(sys.stdin, termios.TCSANOW)
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, before)
