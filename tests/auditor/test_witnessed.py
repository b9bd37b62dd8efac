"""What witnesses catch. The operator has Redis and the key, and each auditor starts with no saved state."""

import json
from base64 import b64decode, b64encode
from itertools import count

import pytest

from eonlog.cli import remote
from eonlog.events.ledger.checkpoints import read_checkpoint
from eonlog.events.ledger.witnessing.cosignatures import cosign
from eonlog.events.signing.signatures import SigningKey
from tests.support import ledgers
from tests.support.auditors import Auditor
from tests.support.command_line import run
from tests.support.forgery import failures
from tests.support.ledgers import GAMES, entered
from tests.support.witnesses import UNKNOWN_KIND, Panel, falsified


@pytest.fixture
def panel(world, tmp_path):
    return Panel(world, tmp_path / "panel")


@pytest.fixture
def newcomer(world, tmp_path, monkeypatch):
    names = count()

    def make():
        auditor = Auditor(world, tmp_path / f"audit-{next(names)}.json")
        monkeypatch.setattr(remote, "Client", auditor.client)
        return auditor

    return make


@pytest.fixture
def verify(world, panel, tmp_path):
    """Gives the checks that fail, each with its event, counted from the log's end."""

    def failed(match_id, *arguments, proof=None, status=1):
        (tmp_path / "log.jsonl").write_bytes(world.spectator.get(f"/v1/matches/{match_id}/export").data)
        (tmp_path / "proof").write_bytes(proof or world.spectator.get(f"/v1/ledger/proof/{match_id}").data)
        line = ["verify", tmp_path / "log.jsonl", "--json", "--proof", tmp_path / "proof", "--witnesses", panel.file]
        line += ["--keyring", world.service.keyring.path]
        report = json.loads(run(*line, *arguments, status=status).stdout)
        assert {"ledger", "witnesses"} <= {check["name"] for check in report["checks"]}
        return {name: seq - report["events"] for name, seq in failures(report["checks"]).items()}

    return failed


def only_fault(auditor, *arguments):
    (fault,) = auditor.run(*arguments, status=1)["faults"]
    assert fault["check"] == "witnesses"
    return fault["detail"]


def go_back(world, saved):
    """As an operator would who keeps a second copy of everything."""
    ledgers.roll_back(world.redis, saved)
    world.service.notary._signed_before.largest = lambda _: None
    world.clock.advance(60)


@pytest.mark.parametrize("game", GAMES)
def test_of_two_ledgers_shown_to_two_auditors_only_one_gets_its_quorum(world, panel, newcomer, verify, game):
    majority = ("--witnesses", str(panel.file), "--quorum", "2")
    entered(world, 1, game)
    panel.ask()
    saved = ledgers.snapshot(world.redis)
    [shown_to_first] = entered(world, 1, game)
    panel.take_down("c")  # The operator keeps one witness back for the other ledger.
    panel.ask()
    first = newcomer().run(*majority)
    assert verify(shown_to_first, "--quorum", 2, status=0) == {}

    go_back(world, saved)
    [shown_to_second] = entered(world, 1, game)
    panel.take_down()
    panel.ask()
    unaided = newcomer().run()
    assert (unaided["origin"], unaided["size"]) == (first["origin"], first["size"]), "alone, each ledger is sound"
    assert only_fault(newcomer(), *majority) == "1 of the 2 witnesses needed have cosigned. No cosignature: a, b."
    assert verify(shown_to_second, "--quorum", 2) == {"witnesses": 0}
    assert panel.answers() == {"a": "inconsistent", "b": "inconsistent", "c": "cosigned"}
    assert [path.parts[-3] for path in sorted(panel.folder.glob("*/evidence/split-*"))] == ["a", "b"]


@pytest.mark.parametrize("game", GAMES)
def test_a_rolled_back_ledger_has_only_old_cosignatures_and_gets_no_new_ones(world, panel, newcomer, verify, game):
    everyone = ("--witnesses", str(panel.file))
    entered(world, 1, game)
    panel.lag = 7200
    panel.ask()
    saved, panel.lag = ledgers.snapshot(world.redis), 0
    entered(world, 1, game)
    panel.ask()
    go_back(world, saved)
    panel.ask()
    assert set(panel.answers().values()) == {"inconsistent"}
    assert only_fault(newcomer(), *everyone).endswith("Too old: a, b, c.")
    assert newcomer().run(*everyone, "--cosigned-within", "8000")["ok"], "which is why their age counts"
    *_, later = entered(world, 2, game)
    panel.ask()
    assert only_fault(newcomer(), *everyone).endswith("No cosignature: a, b, c.")
    assert verify(later, "--quorum", 1) == {"witnesses": 0}
    assert len(list(panel.folder.glob("*/evidence/unproved-*"))) == 3


def forgeries(note, old_note):
    """Checkpoints that a and b have cosigned, each with a line that is passed off as c's."""
    honest, line = note.rsplit("— c ", 1)
    material = b64decode(line)
    by_the_operator = b64decode(cosign("c", SigningKey(b"x" * 32), note, 2**33).split()[2])
    lines = [
        material[:4] + by_the_operator[4:],
        material[:4] + (2**33).to_bytes(8) + material[12:],
        material[:4] + b64decode(honest.split()[-1])[4:],
        b64decode(old_note.split()[-1]),
        material[:-1],
    ]
    return [f"{honest}— c {b64encode(each).decode()}\n" for each in lines]


@pytest.mark.parametrize("game", GAMES)
def test_a_forged_cosignature_does_not_count(world, panel, newcomer, verify, monkeypatch, game):
    panel.ask()
    old_note = world.service.cosignatures.newest()
    [match_id] = entered(world, 1, game)
    panel.ask()
    note = world.service.cosignatures.newest()
    for forged in forgeries(note, old_note):
        monkeypatch.setattr(world.service.cosignatures, "best_from", lambda _, forged=forged: forged)
        assert verify(match_id) == {"witnesses": 0}
    assert only_fault(newcomer(), "--witnesses", str(panel.file)).endswith("A false cosignature: c.")
    assert only_fault(newcomer(), "--witnesses", str(panel.file), "--quorum", "2").endswith("A false cosignature: c.")


def test_a_false_line_beside_a_true_one_spoils_a_proof(world, panel, verify):
    [match_id] = entered(world, 1)
    panel.ask()
    proof = world.spectator.get(f"/v1/ledger/proof/{match_id}").text
    by_log, *_, by_witness = proof.rpartition("\n\n")[2].splitlines(True)
    assert verify(match_id, proof=(proof + falsified(by_log)).encode()) == {"ledger": 0, "witnesses": 0}
    assert verify(match_id, "--quorum", 1, proof=(proof + falsified(by_witness)).encode()) == {"witnesses": 0}


def test_a_key_of_an_unknown_kind_is_passed_over_and_never_counts(world, panel, verify, tmp_path):
    [match_id] = entered(world, 1)
    panel.file.write_text(f"{UNKNOWN_KIND}\n{panel.file.read_text()}")
    panel.ask()
    assert panel.answers() == dict.fromkeys("abc", "cosigned")
    assert verify(match_id, status=0) == {}
    line = ["verify", tmp_path / "log.jsonl", "--proof", tmp_path / "proof", "--witnesses", panel.file]
    refusal = run(*line, "--quorum", 4, status=2).stderr
    assert ("counts towards no quorum" in refusal, "names only 3" in refusal) == (True, True)
    panel.file.write_text(UNKNOWN_KIND)
    assert "names no witness" in run(*line, status=2).stderr


def test_one_witness_counts_once(world, panel, verify):
    [match_id] = entered(world, 1)
    panel.take_down("b", "c")
    panel.ask()
    proof = world.spectator.get(f"/v1/ledger/proof/{match_id}").data
    assert verify(match_id, "--quorum", 2, proof=proof + proof.splitlines(True)[-1]) == {"witnesses": 0}


@pytest.mark.parametrize("more", [0, 1])
def test_the_other_ledgers_quorum_is_no_use(world, panel, newcomer, monkeypatch, more):
    saved = ledgers.snapshot(world.redis)
    entered(world, 1 + more)
    panel.ask()
    other = world.service.cosignatures.newest()
    go_back(world, saved)
    entered(world, 1)
    monkeypatch.setattr(world.service.cosignatures, "best_from", lambda _: other)
    assert "does not extend" in only_fault(newcomer(), "--witnesses", str(panel.file))


def test_an_audit_waits_for_witnesses_while_the_ledger_grows(world, panel, newcomer, monkeypatch):
    entered(world, 1)
    best_from = world.service.cosignatures.best_from

    def only_later(size):
        if not (found := best_from(size)):
            entered(world, 2)
            panel.ask()
        return found

    monkeypatch.setattr(world.service.cosignatures, "best_from", only_later)
    assert newcomer().run("--witnesses", str(panel.file), "--wait", "1")["size"] == 1
    assert read_checkpoint(best_from(0)).size == 3


def test_a_missing_quorum_cannot_be_acknowledged_away(world, panel, newcomer):
    auditor, everyone = newcomer(), ("--witnesses", str(panel.file), "--acknowledge")
    assert only_fault(auditor, *everyone) == only_fault(auditor, *everyone)
    panel.ask()
    assert auditor.run(*everyone)["ok"]


def test_a_proof_holds_however_it_was_saved_and_only_for_its_match(world, panel, verify):
    mine, other = entered(world, 2)
    panel.ask()
    text = world.spectator.get(f"/v1/ledger/proof/{mine}").text
    panel.file.write_text(f"# Ours\n\n{panel.file.read_text()}".replace(" http", " \thttp"), "utf-16", newline="\r\n")
    for saved in (text.rstrip().encode("utf-8-sig"), f"{text}\n".replace("\n", "\r\n").encode("utf-16")):
        assert verify(mine, proof=saved, status=0) == {}
    assert verify(other, proof=text.encode()) == {"ledger": 0, "witnesses": 0}
    unsigned = "".join(line for line in text.splitlines(True) if not line.startswith("— eonlog/ledger"))
    assert verify(mine, proof=unsigned.encode()) == {"ledger": 0, "witnesses": 0}


def test_bad_input_is_named(panel, tmp_path):
    line, path = panel.file.read_text().splitlines()[0], tmp_path / "bad.txt"
    key = line.split()[0]
    for text, cause in {
        "": "names no witness",
        key: "Line 1",
        f"\n{key} witness.example": "Line 2",
        f"{key} https://user:secret@witness.example": "no query or password",
        f"{key} http://witness.example:port": "needs a URL",
        f"{line}\n{line}": "same key",
        f"{panel.logs[0].key.text} http://a.test": "not a witness's",
        f"{key[:-44]}C{key[-43:]} http://a.test": "not a witness's",
        "#" * 70_000: "64 KiB",
    }.items():
        path.write_text(text)
        assert cause in run("audit", "--token", "t", "--witnesses", path, status=2).output
    path.write_text("{}")
    for arguments, cause in {
        ("--quorum", 1): "needs --witnesses",
        ("--witnesses", panel.file): "needs --proof",
        ("--witnesses", panel.file, "--quorum", 4): "names only 3",
        ("--proof", path): "is not a proof",
    }.items():
        assert cause in run("verify", path, *arguments, status=2).output
