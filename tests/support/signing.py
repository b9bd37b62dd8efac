"""Players who sign their moves: in this process (`SignedPlay`), and over the API (`Signer`)."""

import json
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256

from eonlog.client.signing import as_stored
from eonlog.events.signing.signatures import SigningKey
from eonlog.referee import commands, signed_moves
from eonlog.referee.drafting import Draft
from tests.support.logs import Play, eventful
from tests.support.world import User


@cache
def key_of(player):
    return SigningKey(sha256(player.encode()).digest())


def signature(key, match, player, seq, event_hash, command, **fields):
    """A command's `signed`, made as docs/reference/proof.md says and with none of the service's code."""
    move = {"match": match, "player": player, "seq": seq, "hash": event_hash, "command": command, **fields}
    text = "eonlog-move/1\n" + json.dumps(move, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return {"seq": seq, "hash": event_hash, "sig": key.sign(text.encode())}


class SignedPlay(Play):
    """`run` signs whatever command is a player's, and holds it to the service's rules. `forge` does neither."""

    signed_only = True
    keys = staticmethod(key_of)

    def authorship_for(self, command, *args):
        """What the player would send now with this command. Empty if it is no player's."""
        draft = Draft(self.match, self.now, replace(self.sources, salt=lambda: ""))
        command(draft, *args)
        if (event := draft.players_event) is None:
            return {}
        player = event["data"].get("player") or self.match.seats[event["seat"]].player
        key, signed_as = self.keys(player), signed_moves.command_in(event)
        added = {"public_key": key.public_key, "signed_only": self.signed_only} if signed_as.command == "join" else {}
        fields = {name: ({"entropy": ""} | event["data"] | added)[name] for name in signed_as.fields}
        return added | {"signed": signature(key, self.match.id, player, *self.match.head, signed_as.command, **fields)}

    def run(self, command, *args):
        return self.send(self.authorship_for(command, *args), command, *args)

    def send(self, authorship, command, *args):
        def admitted(draft, *args):
            command(draft, *args)
            if draft.players_event:
                signed_moves.admit(draft.before, draft.players_event, self.events)

        return self.forge(authorship, admitted, *args)

    def forge(self, authorship, command, *args):
        def authored(draft):
            draft.authorship = authorship
            command(draft, *args)

        return super().run(authored)

    def next_move(self, seat=0):
        """Play on until the seat is asked. Gives a command and its arguments, as `run` takes them."""
        self.play(until=lambda: seat in self.asked_players())
        return commands.act, seat, self.match.seats[seat].question.id, self.match.prompt(seat).sample(self.random)


@cache
def signed_log(game_id, seed=0):
    """`short_log`, with two `signed_only` players. It is shared: do not change it."""
    play = eventful(game_id, seed, play_as=SignedPlay).play(4)
    play.run(commands.resign, 1)
    return play.export()


@dataclass
class Signer:
    """A `User` with a key."""

    user: User

    @property
    def key(self):
        return key_of(self.user.id)

    def signed(self, match, command, **fields):
        """`match` is as the API shows it."""
        return signature(self.key, match["id"], self.user.id, match["seq"], match["hash"], command, **fields)

    def joining(self, match, entropy="fresh", signed_only=True):
        fields = {"entropy": entropy, "public_key": self.key.public_key, "signed_only": signed_only}
        return fields | {"signed": self.signed(match, "join", **fields)}

    def answering(self, match, answer=None):
        prompt, answer = match["prompt"], answer or match["prompt"]["default"]
        fields = {"prompt": prompt["id"], "action": answer["action"], "args": as_stored(prompt, answer)}
        return fields | {"signed": self.signed(match, "act", **fields)}

    def send(self, match_id, route, command=None, **fields):
        """Sign a command whose fields are also its body, on the match as it is now."""
        signed = self.signed(self.user.match(match_id), command or route, **fields)
        return self.user.post(f"/v1/matches/{match_id}/{route}", fields | {"signed": signed})


def start_signed(world, game="age-of-eon", seats=("open", "open"), signed_only=True, **request):
    """`World.start`, with a `Signer` in each open seat."""
    signers = [Signer(world.player(f"Player {seat}")) if kind == "open" else None for seat, kind in enumerate(seats)]
    match = next(filter(None, signers)).user.ok("POST", "/v1/matches", {"game": game, "seats": list(seats), **request})
    invite = {"Eonlog-Invite": match["invite"]} if "invite" in match else {}
    for signer in filter(None, signers):
        body = signer.joining(match, signer.user.id, signed_only)
        match = signer.user.ok("POST", f"/v1/matches/{match['id']}/join", body, headers=invite)
    return match["id"], signers
