from base64 import b64decode, b64encode
from hashlib import sha256

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from eonlog.events.ledger.checkpoints import BadCheckpoint, Checkpoint, open_checkpoint
from eonlog.events.signing.signatures import SigningKey
from tests.support.witnesses import falsified

KEY, OTHER = SigningKey(bytes(32)), SigningKey(bytes([1]) * 32)
CHECKPOINT = Checkpoint("example.org/log", 12, bytes(range(32)))
NOTE = CHECKPOINT.signed(KEY)


def test_a_note_has_the_form_of_the_specifications():
    text, line = NOTE.split("\n\n")
    assert text.split("\n") == ["example.org/log", "12", b64encode(bytes(range(32))).decode()]
    dash, name, encoded = line.removesuffix("\n").split(" ")
    assert (dash, name, line[-1]) == ("\u2014", "example.org/log", "\n")
    public_key, signature = b64decode(KEY.public_key), b64decode(encoded)
    assert signature[:4] == sha256(b"example.org/log\x0a\x01" + public_key).digest()[:4]
    Ed25519PublicKey.from_public_bytes(public_key).verify(signature[4:], f"{text}\n".encode())


def test_unknown_signatures_are_passed_over():
    cosigned = CHECKPOINT.signed(OTHER) + "— witness.example AAAAAAAA\n" * 15 + NOTE.split("\n\n")[1]
    assert open_checkpoint(cosigned, [KEY.public_key]) == CHECKPOINT


@pytest.mark.parametrize(
    "note",
    [
        "",
        CHECKPOINT.text,
        CHECKPOINT.signed(OTHER),
        NOTE.replace("\n12\n", "\n13\n"),
        NOTE.replace("\n12\n", "\n012\n"),
        NOTE.replace("— example.org", "— example.com"),
        NOTE.replace("\n\n", "\nadded line\n\n"),
        NOTE + falsified(NOTE.splitlines(True)[-1]),
        NOTE[:-1],
        NOTE[:-3] + "\n",
    ],
)
def test_anything_else_is_refused(note):
    with pytest.raises(BadCheckpoint):
        open_checkpoint(note, [KEY.public_key])
