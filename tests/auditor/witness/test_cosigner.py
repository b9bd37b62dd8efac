"""The witness, spoken to in the protocol's own text. Its signatures are checked with `cryptography` alone."""

import asyncio
import json
import os
from base64 import b64decode, b64encode
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

import httpx
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from eonlog.auditor.state import UnusableState
from eonlog.auditor.witness import folder as folders
from eonlog.auditor.witness.cosigner import Cosigner, TrustedLog
from eonlog.auditor.witness.folder import WitnessFolder
from eonlog.auditor.witness.server import MOST_BYTES, WitnessApp
from eonlog.events.ledger import merkle
from eonlog.events.ledger.checkpoints import Checkpoint, open_checkpoint
from eonlog.events.ledger.witnessing.cosignatures import Signer, VerifierKey
from eonlog.events.signing.signatures import SigningKey
from tests.support.command_line import run
from tests.support.logs import KEY
from tests.support.witnesses import falsified

ORIGIN, TIME = "club.example/ledger", 1_798_761_600
LOG = VerifierKey(ORIGIN, Signer.LOG, KEY.public_key)


def root(leaves):
    return merkle.root_of(leaf.encode() for leaf in leaves)


def request(old, leaves, *, key=KEY, origin=ORIGIN, proof=None):
    """`leaves` is a text with one letter for each."""
    if proof is None:
        path = merkle.consistency_path(old, len(leaves)) if 0 < old <= len(leaves) else []
        proof = [root(leaves[span.start : span.stop]) for span in path]
    lines = "".join(f"{b64encode(each).decode()}\n" for each in proof)
    return f"old {old}\n{lines}\n{Checkpoint(origin, len(leaves), root(leaves)).signed(key)}".encode()


def start(folder):
    return Cosigner(WitnessFolder(folder, "witness.example"), [TrustedLog(ORIGIN, LOG)], lambda: TIME)


@pytest.fixture
def witness(tmp_path):
    witness = start(tmp_path)
    assert witness.add_checkpoint(request(0, "abc")).status == 200
    return witness


def test_a_cosignature_is_as_c2sp_defines_it(witness):
    name, key_id, material = witness.key.text.split("+", 2)
    kind, public_key = b64decode(material)[:1], b64decode(material)[1:]
    assert (kind, key_id) == (b"\x04", sha256(b"witness.example\n\x04" + public_key).hexdigest()[:8])
    reply = witness.add_checkpoint(request(3, "abcde"))
    dash, signer, encoded = reply.text.removesuffix("\n").split(" ")
    signature = b64decode(encoded)
    assert (dash, signer, signature[:4].hex(), signature[4:12]) == ("—", name, key_id, TIME.to_bytes(8, "big"))
    text = f"cosignature/v1\ntime {TIME}\n{ORIGIN}\n5\n{b64encode(root('abcde')).decode()}\n"
    Ed25519PublicKey.from_public_bytes(public_key).verify(signature[12:], text.encode())


*START, SIGNATURE = request(3, "abcd").decode().splitlines(True)
REFUSED = {
    "a false line after a true one": ("".join([*START, SIGNATURE, falsified(SIGNATURE)]).encode(), 403),
    "a false line before a true one": ("".join([*START, falsified(SIGNATURE), SIGNATURE]).encode(), 403),
    "an unknown origin": (request(0, "abc", origin="other.example"), 404),
    "an unknown key": (request(3, "abcd", key=SigningKey(b"x" * 32)), 403),
    "an old size past the new": (request(3, "ab"), 400),
    "another old size": (request(2, "abcd"), 409),
    "a ledger rolled back": (request(0, "ab"), 409),
    "another root of the same size": (request(3, "abX"), 422),
    "another history": (request(3, "abXd"), 422),
    "no proof": (request(3, "abcd", proof=[]), 422),
    "a proof where none is needed": (request(3, "abc", proof=[bytes(32)]), 422),
    "64 hashes": (request(3, "abcd", proof=[bytes(32)] * 64), 400),
    "a leading zero": (request(3, "abc").replace(b"old 3", b"old 03"), 400),
    "a checkpoint cut short": (request(3, "abc")[:-1], 400),
    "no text": (b"\xff\xfe", 400),
    "nothing": (b"", 400),
}


@pytest.mark.parametrize(("body", "status"), REFUSED.values(), ids=REFUSED)
def test_what_is_refused_changes_nothing(witness, tmp_path, body, status):
    reply = witness.add_checkpoint(body)
    assert reply.status == status
    assert "—" not in reply.text
    assert start(tmp_path).add_checkpoint(request(0, "abcd")) == (409, "3\n", "text/x.tlog.size")


def test_a_first_checkpoint_needs_no_proof_and_an_empty_one_the_empty_root(tmp_path):
    witness = start(tmp_path)
    assert witness.add_checkpoint(request(0, "ab", proof=[bytes(32)])).status == 422
    assert witness.add_checkpoint(f"old 0\n\n{Checkpoint(ORIGIN, 0, bytes(32)).signed(KEY)}".encode()).status == 422
    assert [witness.add_checkpoint(request(0, leaves)).status for leaves in ("", "", "ab")] == [200] * 3


def test_a_logs_origin_need_not_be_the_name_of_its_key(tmp_path):
    key = VerifierKey("key=name.example", Signer.LOG, KEY.public_key)
    witness = Cosigner(WitnessFolder(tmp_path), [TrustedLog.parse(f"{key.text}=a tree of a+b=c")])

    def status(origin, signer=key):
        text = Checkpoint(origin, 1, root("a")).text
        signature = b64encode(signer.id + b64decode(KEY.sign(text.encode()))).decode()
        return witness.add_checkpoint(f"old 0\n\n{text}\n— {signer.name} {signature}\n".encode()).status

    assert [status(key.name), status("a tree of a+b=c", LOG), status("a tree of a+b=c")] == [404, 403, 200]
    assert TrustedLog.parse(key.text) == (key.name, key)


def test_of_rival_branches_sent_together_one_is_cosigned(witness):
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(witness.add_checkpoint, [request(3, f"abc{number}") for number in range(8)])
    assert sorted(reply.status for reply in replies) == [200] + [409] * 7


def test_nothing_is_cosigned_that_did_not_reach_the_disk(witness, tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        assert witness.add_checkpoint(request(3, "abcd")).status == 503
    assert witness.add_checkpoint(request(0, "abcd")).text == "3\n"
    again = start(tmp_path)
    assert (again.key, again.add_checkpoint(request(3, "abcd")).status) == (witness.key, 200)
    assert (tmp_path / "witness.json").stat().st_mode & 0o077 == 0


def test_evidence_of_a_split_is_kept_once_and_convinces_a_third_party(witness, tmp_path):
    for old in (0, 3, 3):
        witness.add_checkpoint(request(old, "abX"))
    (path,) = (tmp_path / "evidence").iterdir()
    evidence = json.loads(path.read_text())
    signed = [open_checkpoint(evidence[name], [KEY.public_key]) for name in ("cosigned", "shown")]
    assert (evidence["kind"], signed) == ("split", [(ORIGIN, 3, root("abc")), (ORIGIN, 3, root("abX"))])


def test_bad_proofs_neither_fill_the_disk_nor_crowd_out_a_split(witness, tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "MOST_EVIDENCE", 2)
    for leaves in ("abXd", "abXde", "abXdef", "abX"):
        assert witness.add_checkpoint(request(3, leaves)).status == 422
    kinds = sorted(json.loads(path.read_text())["kind"] for path in (tmp_path / "evidence").iterdir())
    assert kinds == ["split", "unproved", "unproved"]


def test_a_damaged_state_is_never_taken_for_a_new_one(witness, tmp_path):
    state = tmp_path / "witness.json"
    state.write_bytes(state.read_bytes()[:-20])
    with pytest.raises(UnusableState):
        start(tmp_path)
    assert "not a witness's state" in run("witness", "--log", LOG.text, "--state", tmp_path, status=2).output


def test_the_command_names_what_is_wrong(witness, tmp_path):
    for arguments, cause in {
        ("--log", KEY.public_key): "NAME+ID+BASE64",
        ("--log", LOG.text, witness.key.text): "not a log's",
        ("--log", LOG.text.replace("club", "clue")): "mistyped",
        ("--log", LOG.text, "--name", "two words"): "no space",
        ("--log", LOG.text, "--name", "another"): "is named witness.example",
    }.items():
        assert cause in run("witness", "--state", tmp_path, *arguments, status=2).output


def test_over_http(witness):
    async def ask():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(WitnessApp(witness)), base_url="http://w") as http:
            bodies = (request(3, "abc"), request(0, "abc"), bytes(MOST_BYTES + 1))
            posted = [await http.post("/add-checkpoint", content=body) for body in bodies]
            return [*posted, await http.get("/add-checkpoint"), await http.post("/")]

    replies = asyncio.run(ask())
    assert [reply.status_code for reply in replies] == [200, 409, 413, 405, 404]
    assert (replies[1].headers["content-type"], replies[1].text) == ("text/x.tlog.size", "3\n")
