"""Made the files beside it, with the code of commit 2fd7852 and Redis 7.0. It is kept to show how.

PYTHONPATH=. .venv/bin/python tests/frozen/release-1/make.py
"""

import io
import json
import lzma
import shutil
import sys
import tarfile
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from random import Random

from eonlog import Client
from eonlog.client import StalePrompt, random_answer
from tests.frozen import release, surface
from tests.support.processes import Server, eonlog, eventually

GAMES = ("age-of-eon", "eons", "epoch", "eschaton")
LONG_CLOCK = {"seconds": 14 * 24 * 3600, "bank": 600}
ALLOW = ("--webhook-allow", "127.0.0.1")
random = Random(1)


def succeeded(result):
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def save(name, value):
    if name.endswith(".xz"):
        (release.FOLDER / name).write_bytes(lzma.compress(json.dumps(value).encode()))
    else:
        (release.FOLDER / name).write_text(json.dumps(value, indent=1) + "\n")


def pack(name, folder, scratch):
    with tarfile.open(release.FOLDER / f"{name}.tar.xz", "w:xz") as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and path.suffix not in (".lock", ".log", ".pid"):
                # RQ notes each worker's socket, and never reads it. The same length keeps Redis's file sound.
                address = str(folder / "redis" / "redis.sock").encode()
                content = path.read_bytes().replace(address, b"-" * len(address))
                for local in (scratch, Path.cwd(), sys.prefix):
                    assert str(local).encode() not in content, f"{path} names {local}"
                member = tarfile.TarInfo(path.relative_to(folder).as_posix())
                member.size, member.mode = len(content), path.stat().st_mode & 0o777
                archive.addfile(member, io.BytesIO(content))


class Maker:
    def __init__(self, scratch):
        self.scratch, self.data = scratch, scratch / "made"
        self.accounts, self.matches, self.told = {}, {}, {}

    def client(self, name):
        return Client(self.server.url, self.accounts[name]["token"])

    def start(self, label, game, seats, **terms):
        """Each seat is a player's name, a bot or `open`."""
        kinds = ["open" if seat in self.accounts else seat for seat in seats]
        match = self.client("Ada").create_match(game, kinds, **{"clock": None} | terms)
        return self.seat(label, match, seats)

    def seat(self, label, match, seats):
        players = [seat for seat in seats if seat in self.accounts]
        self.matches[label] = {"id": match["id"], "game": match["game"], "players": players}
        for name in players:
            self.client(name).join(match, seat=seats.index(name), invite=match.get("invite"))
        return match

    def play(self, label, moves):
        """Until the match ends, or has had these moves and waits for players alone."""
        clients = [self.client(name) for name in self.matches[label]["players"]]
        while True:
            seen = [each.match(self.matches[label]["id"]) for each in clients]
            match = seen[-1]
            if match["status"] == "finished":
                return
            waiting = [match["seats"][each["seat"]] for each in match["waiting_for"]]
            if not waiting or any(seat["bot"] for seat in waiting) or seen[0]["seq"] != match["seq"]:
                time.sleep(0.01)
                continue
            if not moves:
                return
            player, match = next(
                (each, shown)
                for each, shown in zip(clients, seen, strict=True)
                if shown["prompt"] and not shown["prompt"].get("optional")
            )
            with suppress(StalePrompt):  # A bot may withdraw an offer meanwhile.
                player.act(match, random_answer(match["prompt"], random))
            moves -= 1

    def command(self, label, name):
        path = f"/v1/matches/{self.matches[label]['id']}/{name}"
        self.client("operator").request("POST", path, json={"reason": "A disputed move"})

    def settle(self):
        """Until the ledger has every match that ended here."""
        operator = self.client("operator")
        shown = [operator.match(each["id"]) for each in self.matches.values()]
        ended = sum(each["status"] == "finished" and not each.get("imported") for each in shown)
        eventually(lambda: operator.request("GET", "/v1/ledger/checkpoint").text.split("\n")[1] == str(ended))
        time.sleep(3)  # For the other read models.

    def audit(self):
        self.settle()
        options = ["--url", self.server.url, "--token", self.accounts["auditor"]["token"]]
        succeeded(eonlog("audit", *options, "--state", self.scratch / "audit-state.json"))

    def make(self):
        with release.StoredReceiver() as receiver, Server(self.data, *ALLOW) as self.server:
            self.open_accounts(receiver)
            self.finish_and_archive()
            self.audit()
            self.start("running-across-rotation", "epoch", ["Bo", "bot:standard", "bot:random"])
            self.play("running-across-rotation", 3)
            succeeded(self.server.run("key", "rotate"))
            time.sleep(1.5)
            self.play("running-across-rotation", 3)
            self.finish_more()
            self.audit()
            self.import_one()
            self.leave_unfinished()
            self.start("erased-player", "epoch", ["erased", "Bo"])
            self.client("erased").request("DELETE", "/v1/me")
            self.matches["erased-player"]["players"].remove("erased")
            self.settle()
            # A refused message stays in the outbox.
            receiver.statuses += [500] * 100
            self.start("webhook-waiting", "epoch", ["Bo", "Ada"])
            self.play("webhook-waiting", 0)
            eventually(lambda: len(receiver.statuses) < 100)
            time.sleep(1)
        with release.without_workers(self.data) as self.server:
            self.leave_unread()
            for match in self.matches.values():
                shown = self.client("operator").match(match["id"])
                match |= {"status": shown["status"], "seq": shown["seq"]}
        assert (self.data / "redis" / "made-by").read_text() == "redis 7.0\n", "Later servers read what 7.0 wrote."
        pack("data", self.data, self.scratch)
        shutil.copy(self.scratch / "audit-state.json", release.FOLDER)
        save("contents.json", {"matches": self.matches, "accounts": self.accounts} | self.told)

    def open_accounts(self, receiver):
        for name in ("Ada", "Bo", "Zoe", "erased"):
            account = Client(self.server.url).sign_up({"Zoe": "Zoë 時"}.get(name, name))
            self.accounts[name] = {"id": account["id"], "token": account["token"]}
        for name, role in (("operator", "operator"), ("auditor", "auditor"), ("revoked", "operator")):
            self.accounts[name] = {"token": self.server.token(role)}
            self.accounts[name]["id"] = self.client(name).me()["id"]
        succeeded(self.server.run("token", "revoke", self.accounts["revoked"]["id"]))
        self.told["webhook_secret"] = self.client("Bo").set_webhook(receiver.url(host="127.0.0.1"))["secret"]
        folder = self.scratch / "pack"
        succeeded(eonlog("pack", "export", "epoch", folder, "--name", "short"))
        settings = folder / "pack.toml"
        settings.write_text(settings.read_text().replace("turn_limit = 60", "turn_limit = 5"))
        self.told["pack_hash"] = json.loads(succeeded(self.server.run("pack", "add", folder, "--json")))["hash"]

    def finish_and_archive(self):
        self.start("archived", "age-of-eon", ["Ada", "bot:standard"])
        self.play("archived", 10_000)
        # Three seats, so that the ratings hold a tie between losers.
        self.start("archived-three-seats", "epoch", ["bot:standard", "Zoe", "bot:random"])
        self.play("archived-three-seats", 10_000)
        self.settle()
        assert json.loads(succeeded(self.server.run("archive", "--archive-after", 0, "--json")))["archived"] == 2

    def finish_more(self):
        self.start("finished", "age-of-eon", ["Ada", "Bo"])
        self.play("finished", 10_000)
        self.start("finished-custom-pack", "epoch", ["Ada", "bot:standard"], pack="short")
        self.play("finished-custom-pack", 10_000)
        for label, game, visibility in (("resigned", "eons", "public"), ("finished-private", "eschaton", "private")):
            match = self.start(label, game, ["Zoe", "Bo"], visibility=visibility)
            self.play(label, 5)
            self.client("Zoe").resign(match)
        self.start("cancelled", "eschaton", ["Ada", "open"])
        self.command("cancelled", "cancel")
        for label, parent in (("finished-fork", "finished"), ("running-fork", "archived")):
            fork = self.client("Ada").fork(self.matches[parent]["id"], 20, ["open", "bot:standard"], clock=None)
            self.seat(label, fork, ["Ada", "bot:standard"])
            self.play(label, 10_000 if label == "finished-fork" else 2)

    def import_one(self):
        with Server(self.scratch / "elsewhere") as elsewhere, Client(elsewhere.url) as stranger:
            stranger.sign_up("Stranger")
            match = stranger.play(stranger.create_match("age-of-eon", ["open", "bot:random"]), lambda *_: None)
            (self.scratch / "import.jsonl").write_bytes(stranger.export(match))
            (self.told["import_key"],) = stranger.public_keys()
        succeeded(self.server.run("import", self.scratch / "import.jsonl", "--key", self.told["import_key"]))
        self.matches["imported"] = {"id": match["id"], "game": match["game"], "players": []}

    def leave_unfinished(self):
        for game in GAMES:
            self.start(f"running-{game}", game, ["Ada", "Zoe"])
            self.play(f"running-{game}", 10)
            self.start(f"running-{game}-bot", game, ["Ada", "bot:standard"])
            self.play(f"running-{game}-bot", 6)
        self.start("running-clock", "age-of-eon", ["Ada", "Bo"], clock=LONG_CLOCK)
        private = self.start("running-private", "epoch", ["Ada", "Zoe"], visibility="private", pack="short")
        self.told["invite"] = private["invite"]
        self.start("paused", "age-of-eon", ["Zoe", "bot:random"], clock=LONG_CLOCK)
        self.start("ended-unread", "age-of-eon", ["Ada", "Bo"])
        for label in ("running-clock", "running-private", "paused", "ended-unread"):
            self.play(label, 4)
        self.command("paused", "pause")
        self.client("operator").match(self.matches["running-eons"]["id"], as_="all")
        body, headers = {"game": "age-of-eon", "seats": ["open", "open"], "clock": None}, {"Idempotency-Key": "once"}
        self.told["creation"] = {"json": body, "headers": headers}
        created = self.client("Ada").request("POST", "/v1/matches", json=body, headers=headers)
        self.seat("open", created.json(), ["Zoe", "open"])

    def leave_unread(self):
        self.client("Ada").resign(self.matches["ended-unread"]["id"])
        self.start("running-unread", "epoch", ["Bo", "Zoe"], pack="short")
        self.start("bot-due", "epoch", ["Ada", "bot:standard"], pack="short")
        ada = self.client("Ada")
        match = ada.match(self.matches["running-epoch"]["id"])
        name = "Ada" if match["prompt"] and match["prompt"]["default"] else "Zoe"
        match = self.client(name).match(match)
        body = {"prompt": match["prompt"]["id"], **match["prompt"]["default"]}
        self.told["action"] = {"by": name, "json": body, "receipt": self.client(name).act(match)["receipt"]}


def questions_of_logs():
    """The operators' log comes first, since an operator's export of an unfinished match adds to it."""
    yield from ("auditor /v1/operators-log", "nobody /v1/keys", "Bo /v1/me/webhook", "Ada /v1/operators-log")
    yield from (f"{name} /v1/me" for name in release.contents()["accounts"])
    yield f"invited /v1/matches/{release.match_id('running-private')}"
    for match in release.contents()["matches"].values():
        path = f"/v1/matches/{match['id']}"
        yield from (f"{who} {path}" for who in ("nobody", "auditor", *match["players"]))
        yield from (f"{who} {path}/events?limit=1000" for who in ("nobody", *match["players"][:1]))
        yield from (
            f"operator {path}{rest}" for rest in ("/export", "/pack", "?as=all", f"?at={match['seq'] // 2 + 1}")
        )
        yield f"nobody {path}/export"


def questions_of_read_models():
    players = [release.contents()["accounts"][name]["id"] for name in ("Ada", "Bo", "Zoe", "erased")]
    yield from (f"{who} /v1/matches?limit=1000" for who in ("nobody", "Ada", "Bo", "operator"))
    yield from (f"operator /v1/matches?status={status}" for status in ("open", "running", "paused", "finished"))
    for game in GAMES:
        yield f"operator /v1/matches?game={game}"
        yield from (f"nobody /v1/games/{game}/{part}" for part in ("leaderboard", "statistics"))
    for player in players:
        yield f"operator /v1/matches?player={player}"
        yield from (f"nobody /v1/players/{player}{rest}" for rest in ("", "/history"))
    yield from (f"auditor /v1/ledger/{part}" for part in ("checkpoint", "entries", "consistency?from=2"))
    yield from (f"auditor /v1/ledger/inclusion/{release.match_id(label)}" for label in ("archived", "ended-unread"))


def record(scratch):
    """From copies of the packed folder, which is all that the tests have."""
    answers = {}
    with release.without_workers(release.unpack_data(scratch / "stopped")) as server, server.http() as http:
        answers["logs"] = release.ask(server, questions_of_logs())
        answers["behind"] = release.ask(server, questions_of_read_models())
        answers["staff"] = json.loads(succeeded(server.run("token", "list", "--json")))
        save("openapi.json", http.get("/openapi.json").json())
    with release.StoredReceiver() as receiver, Server(release.unpack_data(scratch / "going"), *ALLOW) as server:
        time.sleep(10)
        answers["caught_up"] = release.ask(server, questions_of_read_models())
        answers["webhooks"] = receiver.messages()
    save("answers.json.xz", answers)
    data = release.unpack_data(scratch / "backed-up")
    assert json.loads(succeeded(eonlog("backup", scratch / "backup", "--data", data, "--json")))["stopped"]
    pack("backup", scratch / "backup", scratch)
    save("commands.json", surface.commands())
    save("python-names.json", surface.python_names())


if __name__ == "__main__":
    if (release.FOLDER / "contents.json").exists():
        sys.exit("The release's fixtures exist, and are never made again.")
    with tempfile.TemporaryDirectory() as folder:
        Maker(Path(folder)).make()
        record(Path(folder))
