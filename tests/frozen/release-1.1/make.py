"""Made the files beside it, with the code of commit 27a9703 and Redis 7.0. It is kept to show how.

It stores all that release 1.0's script stored, by running that script's steps, and adds a club.

PYTHONPATH=. .venv/bin/python tests/frozen/release-1.1/make.py
"""

import json
import shutil
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

from redis import Redis

from eonlog import Client
from eonlog.client import new_signing_key
from tests.frozen import surface
from tests.frozen.release import RELEASE_1_1 as RELEASE
from tests.frozen.release import StoredReceiver, without_workers
from tests.frozen.witness import witnessing
from tests.support.processes import Server, eonlog, eventually

first = import_module("tests.frozen.release-1.make")
# Its steps then read and write this release's folder.
first.release = SimpleNamespace(FOLDER=RELEASE.folder, contents=lambda: RELEASE.contents, match_id=RELEASE.match_id)
pack, save, succeeded = first.pack, first.save, first.succeeded

ENTRANTS = ("Ada", "Bo", "Zoe", "Cy", "Di", "Eve")
CENTURY_MS = 100 * 365 * 24 * 3600 * 1000


class Maker(first.Maker):
    def client(self, name):
        account = self.accounts[name]
        return Client(self.server.url, account["token"], signing_key=account.get("signing_key"))

    def id_of(self, label):
        return self.matches[label]["id"]

    def make(self):
        witnesses = self.scratch / "witnesses.txt"
        with StoredReceiver(RELEASE) as receiver:
            with Server(self.data, *first.ALLOW) as self.server:
                self.open_accounts(receiver)
                self.open_the_club(receiver)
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
                self.sign_moves()
                self.agree_on_things()
                self.talk_and_moderate()
                self.hold_tournaments()
                self.told["ledger_key"] = self.client("auditor").request("GET", "/v1/ledger/key").text.strip()
            with (
                witnessing(self.scratch / "witness", [self.told["ledger_key"]], witnesses),
                Server(self.data, *first.ALLOW, "--witnesses", witnesses) as self.server,
            ):
                self.told["witness_key"] = witnesses.read_text().split()[0]
                self.settle()
                with self.server.http() as http:
                    eventually(lambda: http.get("/v1/ledger/checkpoint?witnessed=true").is_success)
                # A refused message stays in the outbox.
                receiver.statuses += [500] * 100
                self.start("webhook-waiting", "epoch", ["Bo", "Ada"])
                self.play("webhook-waiting", 0)
                eventually(lambda: len(receiver.statuses) < 100)
                time.sleep(1)
        with without_workers(self.data) as self.server:
            self.told["feed_cursor"] = self.client("auditor").feed()["cursor"]
            self.leave_unread()
            self.leave_an_offer_unread()
            self.put_off_expiry()
            for match in self.matches.values():
                shown = self.client("operator").match(match["id"])
                match |= {"status": shown["status"], "seq": shown["seq"]}
        assert (self.data / "redis" / "made-by").read_text() == "redis 7.0\n", "Later servers read what 7.0 wrote."
        pack("data", self.data, self.scratch)
        pack("witness", self.scratch / "witness", self.scratch)
        shutil.copy(self.scratch / "audit-state.json", RELEASE.folder)
        save("contents.json", {"matches": self.matches, "accounts": self.accounts} | self.told)

    def open_the_club(self, receiver):
        operator = self.client("operator")
        usable, revoked = (operator.create_invitation(uses=5, reason="Club night") for _ in range(2))
        operator.revoke_invitation(revoked["id"])
        self.told["invitations"] = {"usable": usable["code"], "revoked": revoked["code"]}
        for name in ("Cy", "Di", "Eve", "suspended"):
            account = Client(self.server.url).sign_up(name)
            self.accounts[name] = {"id": account["id"], "token": account["token"]}
        for name in ("Cy", "Di"):
            self.accounts[name]["signing_key"] = new_signing_key()
            self.accounts[name]["public_key"] = self.client(name).public_key
        self.told["recovery_code"] = self.client("Eve").recovery_code()
        events = ["match.your_turn", "match.ended", "match.offer"]
        self.told["webhook_secret"] = self.client("Bo").set_webhook(receiver.url(host="127.0.0.1"), events)["secret"]

    def sign_moves(self):
        for label, game, moves in (("signed", "age-of-eon", 10_000), ("running-signed", "epoch", 6)):
            match = self.start(label, game, ["Cy", "open"], title="Signed moves")
            self.client("Di").join(match, signed_only=True)
            self.matches[label]["players"].append("Di")
            self.play(label, moves)

    def agree_on_things(self):
        cy, eve = self.client("Cy"), self.client("Eve")
        for label in ("taken-back", "running-taken-back"):
            self.start(label, "age-of-eon", ["Cy", "Eve"], takebacks=True)
            self.play(label, 8)
            cy.propose(self.id_of(label), "take_back")
            eve.reply(eve.match(self.id_of(label)), True)
            self.play(label, 4)
        cy.resign(self.id_of("taken-back"))
        eve.propose(self.id_of("running-taken-back"), "take_back")
        rematch = eve.rematch(self.id_of("taken-back"))
        eve.join(rematch)
        self.matches["rematch"] = {"id": rematch["id"], "game": rematch["game"], "players": ["Eve", "Cy"]}

    def talk_and_moderate(self):
        operator, offender = self.client("operator"), self.accounts["suspended"]["id"]
        match = self.start("voided", "age-of-eon", ["suspended", "Eve"])
        self.play("voided", 10_000)
        self.client("suspended").say(match, "Buy cheap cards")
        self.client("Eve").mute(offender)
        for name, text in (("Ada", "Good luck"), ("Zoe", "頑張って 🎲")):
            self.client(name).say(self.id_of("running-eons"), text)
        closed = self.client("Eve").report(offender, "Adverts in table talk", match=match)
        self.client("Ada").report(offender, "The name is misleading")
        self.settle()
        list(operator.messages(match))
        operator.suspend(offender, "Adverts")
        operator.void(match, "A disputed result")
        operator.close_report(closed["id"], "Suspended")

    def hold_tournaments(self):
        self.told["tournaments"] = {}
        self.enter("open", "eschaton", "swiss", ("Ada", "Eve"))
        finished = self.enter("finished", "eons", "round_robin", ("Cy", "Di", "Eve"))
        self.client("Ada").start_tournament(finished)
        for number in (1, 2, 3):
            self.finish_round("finished", number)
        eventually(lambda: self.client("Ada").tournament(finished)["status"] == "finished")

        self.client("Ada").start_tournament(self.enter("running", "age-of-eon", "swiss", ENTRANTS))
        self.finish_round("running", 1)
        tables = sorted(self.tables("running", 2), key=lambda table: "Bo" not in table["players"])
        # Bo's table is to be the one ending that no worker has seen: with two, the ledger's order would be open.
        self.matches["resigned-early"] = self.matches.pop("ended-unread")
        self.client("Ada").resign(self.id_of("resigned-early"))
        self.matches |= zip(("ended-unread", "table-in-play", "table-waiting"), tables, strict=True)
        for label in ("ended-unread", "table-in-play"):
            self.sit_down_and_play(label, 10)
        self.client(tables[2]["players"][0]).join(tables[2]["id"])

    def enter(self, label, game, system, players):
        tournament = self.client("Ada").create_tournament(
            f"The {label} cup", game, system, clock=first.LONG_CLOCK, check_in_seconds=3600
        )
        self.told["tournaments"][label] = {"id": tournament["id"], "players": players}
        for name in players:
            self.client(name).join_tournament(tournament)
        return tournament

    def tables(self, label, number):
        ada, names = self.client("Ada"), {account["id"]: name for name, account in self.accounts.items()}
        tournament = self.told["tournaments"][label]["id"]
        eventually(lambda: ada.tournament(tournament)["round"] == number)
        shown = ada.tournament(tournament)
        return [
            {"id": table["match"], "game": shown["game"], "players": [names[each] for each in table["players"]]}
            for table in shown["rounds"][-1]["tables"]
        ]

    def finish_round(self, tournament, number):
        for place, table in enumerate(self.tables(tournament, number), 1):
            label = f"{tournament}-cup-round-{number}-table-{place}"
            self.matches[label] = table
            self.sit_down_and_play(label, 6)
            self.client(table["players"][0]).resign(table["id"])

    def sit_down_and_play(self, label, moves):
        for name in self.matches[label]["players"]:
            self.client(name).join(self.id_of(label))
        self.play(label, moves)

    def leave_unread(self):
        self.client("Bo").resign(self.id_of("ended-unread"))
        self.start("running-unread", "epoch", ["Bo", "Zoe"], pack="short")
        self.start("bot-due", "epoch", ["Ada", "bot:standard"], pack="short")
        seen = {name: self.client(name).match(self.id_of("running-epoch")) for name in ("Ada", "Zoe")}
        name, match = next(each for each in seen.items() if each[1]["prompt"] and each[1]["prompt"]["default"])
        body = {"prompt": match["prompt"]["id"], **match["prompt"]["default"]}
        self.told["action"] = {"by": name, "json": body, "receipt": self.client(name).act(match)["receipt"]}

    def leave_an_offer_unread(self):
        """Of three seats, so that one rival is not concerned."""
        ada = self.client("Ada")
        match = ada.match(self.start("offer-unread", "epoch", ["Ada", "Bo", "Zoe"], pack="short"))
        card = match["view"]["seats"][0]["hand"][0]
        terms = {"to": "1", "give": [card], "want": [], "want_any": {"advances": 1}}
        ada.act(match, {"action": "offer", "args": terms})

    def put_off_expiry(self):
        """Talk, notices, reports and invitations last a year at most. A century more keeps them there to be tested."""
        with Redis(unix_socket_path=str(self.data / "redis" / "redis.sock")) as redis:
            for key in (*redis.keys("eonlog:{talk}:*"), *redis.keys("eonlog:*:inbox:*")):
                assert redis.pttl(key) > 0, key
                redis.pexpire(key, CENTURY_MS)
            for name, times in (("reports", ("created_at", "closed_at")), ("invitations", ("expires_at",))):
                key = f"eonlog:{{accounts}}:{name}"
                for field, stored in redis.hgetall(key).items():
                    row = json.loads(stored)
                    row |= {each: row[each] + CENTURY_MS for each in times if row[each]}
                    redis.hset(key, field, json.dumps(row, separators=(",", ":")))


def questions_of_logs():
    yield from first.questions_of_logs()
    yield from ("operator /v1/reports", "operator /v1/reports?status=open", "operator /v1/invitations")
    yield from ("operator /v1/players?name=suspended", "Eve /v1/me/mutes", "nobody /v1/ledger/key")
    yield "nobody /v1/ledger/checkpoint?witnessed=true"
    yield from (f"nobody /v1/ledger/proof/{RELEASE.match_id(label)}" for label in ("archived", "signed"))
    for tournament in RELEASE.contents["tournaments"].values():
        yield from (f"nobody /v1/tournaments/{tournament['id']}{rest}" for rest in ("", "/export"))


def questions_of_talk():
    for who, label in (("Ada", "running-eons"), ("Bo", "running-eons"), ("Eve", "voided"), ("suspended", "voided")):
        yield f"{who} /v1/matches/{RELEASE.match_id(label)}/messages"
    yield from (f"{name} /v1/me/notices" for name in ENTRANTS)


def questions_of_read_models():
    yield from first.questions_of_read_models()
    ids = {name: account["id"] for name, account in RELEASE.contents["accounts"].items()}
    for name in ("Cy", "Di", "Eve", "suspended"):
        yield from (f"nobody /v1/players/{ids[name]}{rest}" for rest in ("", "/history"))
    yield f"Cy /v1/matches?reserved_for={ids['Cy']}&status=open"
    yield from (f"nobody /v1/tournaments{query}" for query in ("", "?status=running", f"?player={ids['Di']}"))


def record(scratch):
    """From copies of the packed folder, which is all that the tests have."""
    answers = {}
    with without_workers(RELEASE.unpack("data", scratch / "stopped")) as server, server.http() as http:
        answers["logs"] = RELEASE.ask(server, questions_of_logs())
        answers["talk"] = RELEASE.ask(server, questions_of_talk())
        answers["behind"] = RELEASE.ask(server, questions_of_read_models())
        answers["staff"] = json.loads(succeeded(server.run("token", "list", "--json")))
        assert RELEASE.client(server, "auditor").feed(cursor=RELEASE.contents["feed_cursor"])["items"]
        save("openapi.json", http.get("/openapi.json").json())
    with StoredReceiver(RELEASE) as receiver, Server(RELEASE.unpack("data", scratch / "going"), *first.ALLOW) as server:
        time.sleep(15)
        answers["caught_up"] = RELEASE.ask(server, questions_of_read_models())
        answers["webhooks"] = receiver.messages()
    save("answers.json.xz", answers)
    data = RELEASE.unpack("data", scratch / "backed-up")
    assert json.loads(succeeded(eonlog("backup", scratch / "backup", "--data", data, "--json")))["stopped"]
    pack("backup", scratch / "backup", scratch)
    save("commands.json", surface.commands())
    save("python-names.json", surface.python_names())


if __name__ == "__main__":
    if (RELEASE.folder / "contents.json").exists():
        sys.exit("The release's fixtures exist, and are never made again.")
    with tempfile.TemporaryDirectory() as folder:
        Maker(Path(folder)).make()
        record(Path(folder))
