"""What the terminal checks for its player: that the seat shows their key, and that its moves are theirs."""

from contextlib import suppress
from itertools import islice

from eonlog.cli.terminal.screen import say
from eonlog.client import Client, EonlogError, Event, Match
from eonlog.client.signing import SeatWatch
from eonlog.output import Unusable

_ELSEWHERE = "To bring your key over, run `eonlog account sign-in` with the key of the device that you joined on."


def check_seat(client: Client, match: Match, *, is_new: bool) -> None:
    """`is_new` says that the player has just sat down here."""
    if match["you"] is None or match["referee"] < 2 or client.signs_in(match):
        return
    seat = match["seats"][match["you"]]
    if is_new:
        _warn("Your seat does not show the key that you joined with. The server can move in your name.")
    elif seat.get("signed_only"):
        raise Unusable(f"Your seat takes only moves that are signed with a key that is not here. {_ELSEWHERE}")
    elif "public_key" in seat:
        say(f"Your seat shows a key that is not here, so your moves are unsigned. {_ELSEWHERE}", fg="yellow")
        say("If you joined it from here, distrust this match.", fg="yellow")
    else:
        say(
            "Your seat has no key, so your moves are unsigned. If you joined it from here, distrust this match.",
            fg="yellow",
        )


def key_option(client: Client, match: Match) -> list[str]:
    """For `eonlog verify`."""
    own = ["--player-key", f"{client.me()['id']}={client.public_key}"] if client.signs_in(match) else []
    return [*(word for key in client.public_keys() for word in ("--key", key)), *own]


class Lookout:
    def __init__(self, client: Client, match: Match) -> None:
        self._client, self._match = client, match
        self._watch = client.signer and SeatWatch(client.signer, match["id"], client.me()["id"])

    def look_back(self, up_to: int) -> None:
        """Over the events that came before this sitting."""
        for event in islice(self._client.events(self._match), up_to):
            self.see(event)

    def see(self, event: Event) -> None:
        if not (self._watch and self._watch.is_foreign(event)):
            return
        if self._may_be_from_another_device(event):
            say(
                f"Event {event['seq']} is an unsigned move of yours, as from a device that lacks your signing key. "
                "If you did not make it, end the devices that you do not know, and keep your receipts.",
                fg="yellow",
            )
        else:
            _warn(
                f"Event {event['seq']} is a move for your seat that you did not sign. Unless you made it with your "
                "token alone, someone else has your token, or the server is playing for you. Keep your receipts."
            )

    def _may_be_from_another_device(self, event: Event) -> bool:
        seat, data = self._match["seats"][event["seat"] or 0], event.get("data", {})
        if "signed" in data or data.get("by") in ("bot", "service") or seat.get("signed_only"):
            return False
        with suppress(EonlogError):
            return len(self._client.tokens()) > 1
        return False


def _warn(text: str) -> None:
    say(f"WARNING: {text}", fg="red", bold=True)
