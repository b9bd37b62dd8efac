import pytest

from eonlog.events.signing.keyring import Keyring
from eonlog.text import decode


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_every_utf_is_read_with_or_without_a_byte_order_mark(encoding, mark):
    assert decode(f"{mark}name\r\nŁódź 🂡".encode(encoding)) == "name\r\nŁódź 🂡"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_keyring_that_was_saved_on_windows_is_read(tmp_path, encoding):
    path = tmp_path / "keyring.json"
    key = Keyring.create(path).signing_key
    path.write_text(path.read_text(), encoding, newline="\r\n")
    assert Keyring(path).signing_key.id == key.id
