"""Witnesses in this process, and a world's submitter wired to them."""

import time
from base64 import b64encode

from eonlog.auditor.witness.cosigner import Cosigner, TrustedLog
from eonlog.auditor.witness.folder import WitnessFolder
from eonlog.workers.witnesses.posting import Unreachable
from eonlog.workers.witnesses.submitter import Submitter

UNKNOWN_KIND = f"future.example+0badcafe+{b64encode(bytes([6]) + bytes(1312)).decode()} http://future.test"
"""A line of a witnesses' file, with a key as long as one of ML-DSA-44."""


def falsified(line):
    """A signature line with the same name and key id."""
    return line[:-20] + ("A" if line[-20] != "A" else "B") + line[-19:]


class Panel:
    """`hooks[name]` runs before that witness is asked, and may answer in its place."""

    def __init__(self, world, folder, names=("a", "b", "c")):
        self.world, self.folder, self.file = world, folder, folder / "witnesses.txt"
        self.logs, self.hooks, self.asked, self.lag = [], {}, [], 0
        self.witnesses = {name: self._open(name) for name in names}
        self.file.write_text("".join(f"{each.key.text} http://{name}.test/\n" for name, each in self.witnesses.items()))
        self.tell_key()
        self.submitter = self.submitter_for(world)

    def _open(self, name):
        (self.folder / name).mkdir(parents=True)
        return Cosigner(WitnessFolder(self.folder / name, name), self.logs, lambda: time.time() - self.lag)

    def tell_key(self, world=None):
        self.logs.append(TrustedLog.parse((world or self.world).spectator.get("/v1/ledger/key").text[:-1]))

    def submitter_for(self, world):
        return Submitter(self.file, world.service.ledger, world.service.cosignatures, world.clock, self._post)

    def _post(self, url, body):
        name = url.removeprefix("http://").removesuffix(".test/add-checkpoint")
        self.asked.append(name)
        if name in self.hooks and (answer := self.hooks[name]()):
            return answer
        reply = self.witnesses[name].add_checkpoint(body)
        return reply.status, reply.text.encode()

    def take_down(self, *names):
        def refuse():
            raise Unreachable("It cannot be reached.")

        self.hooks = dict.fromkeys(names, refuse)

    def ask(self, submitter=None):
        submitter = submitter or self.submitter
        while submitter.is_pending():
            submitter.send_off()
            submitter.wait()

    def answers(self, world=None):
        return {each.name: each.answer for each in (world or self.world).service.cosignatures.standings().values()}


def cosigners(note):
    """The names on a checkpoint after the log's own."""
    return [line.split()[1] for line in note.rpartition("\n\n")[2].splitlines()[1:]]
