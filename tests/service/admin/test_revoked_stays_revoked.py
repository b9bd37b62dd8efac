"""A service is backed up, takes much away, and is restored, by the commands that an operator would type."""

import json
import shutil
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from eonlog.events.redis.connection import connect
from eonlog.events.redis.private_socket import private_url
from tests.service.admin.test_erasure import SECRET, stored_text
from tests.support.processes import Server

pytestmark = pytest.mark.slow

REASON = {"reason": "For a test."}
INVITE_ONLY = "--sign-up", "invite"


def ask(server, token, method, path, body=None):
    with server.http(token) as http:
        return http.request(method, f"/v1/{path}", json=body)


def ok(*request):
    response = ask(*request).raise_for_status()
    return response.json() if response.content else None


def run(server, *arguments):
    result = server.run(*arguments)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def past(tmp_path_factory):
    """`early` is a backup from before the revocations. `late` is the same one, brought up to date after them."""
    folder = tmp_path_factory.mktemp("past")
    past = SimpleNamespace(data=folder / "data", early=folder / "early", late=folder / "late")
    with Server(past.data, "--no-workers", *INVITE_ONLY) as server:
        past.operator, past.sacked = operator, _ = server.token("operator"), server.token("operator")
        past.erased, past.suspended, past.robbed, past.rival = (
            ok(server, operator, "POST", "players", {"name": name}) for name in (SECRET, "Bo", "Cy", "Di")
        )
        past.revoked, past.spent, past.unused = (ok(server, operator, "POST", "invitations", {}) for _ in range(3))
        erased, robbed = past.erased["token"], past.robbed["token"]
        past.old_code = ok(server, robbed, "POST", "me/recovery-code")["code"]
        table = {"game": "epoch", "seats": ["open", "open"], "title": f"{SECRET}'s table"}
        past.match = f"matches/{ok(server, erased, 'POST', 'matches', table)['id']}"
        for token in (erased, past.rival["token"]):
            ok(server, token, "POST", f"{past.match}/join", {"entropy": "any"})
        ok(server, erased, "POST", f"{past.match}/messages", {"text": f"{SECRET} talks"})
        ok(server, erased, "POST", "reports", {"player": past.rival["id"], "text": f"{SECRET} reports"})
        run(server, "backup", past.late)
        shutil.copytree(past.late, past.early)
        past.until = datetime.now(UTC).isoformat()

        run(server, "token", "revoke", past.sacked)
        ok(server, erased, "DELETE", "me")
        ok(server, operator, "PATCH", f"players/{past.suspended['id']}", {"suspended": True} | REASON)
        past.new_token = ok(server, robbed, "POST", "me/token")["token"]
        past.new_code = ok(server, past.new_token, "POST", "me/recovery-code")["code"]
        ok(server, operator, "DELETE", f"invitations/{past.revoked['id']}")
        ok(server, None, "POST", "players", {"name": "Eve", "invitation": past.spent["code"]})
        run(server, "backup", past.late)
    return past


def assert_nothing_came_back(server, past):
    for token in (past.sacked, past.erased["token"], past.robbed["token"]):
        assert ask(server, token, "GET", "me").status_code == 401
    assert SECRET not in stored_text(connect(private_url(server.data)))
    assert ok(server, None, "GET", past.match)["outcome"]["reason"] == "resignation"
    assert ok(server, past.suspended["token"], "GET", "me")["suspended"]
    assert ok(server, past.new_token, "GET", "me")["id"] == past.robbed["id"]
    assert ask(server, None, "POST", "recover", {"code": past.old_code}).status_code == 401
    assert ok(server, None, "POST", "recover", {"code": past.new_code})["id"] == past.robbed["id"]
    assert not admits(server, past.revoked) and not admits(server, past.spent)


def admits(server, invitation):
    return ask(server, None, "POST", "players", {"name": "Flo", "invitation": invitation["code"]}).is_success


def test_the_data_folder_knows_what_the_backup_does_not(past):
    shutil.rmtree(past.data / "redis")
    server = Server(past.data, "--no-workers", *INVITE_ONLY)
    assert json.loads(run(server, "restore", past.early, "--json"))["revocations"] == {
        "erased": 1,
        "suspended": 1,
        "accounts_changed": 2,
        "staff_tokens": 1,
        "invitations": 2,
        "titles": 0,
        "ended_all_staff_tokens": False,
    }
    with server:
        assert_nothing_came_back(server, past)
        assert ok(server, past.operator, "GET", "operators-log/rows?type=revocations_reapplied")["items"]
        assert admits(server, past.unused)


def test_after_a_dead_disk_the_backups_later_cuts_count_and_all_staff_tokens_end(past, tmp_path):
    server = Server(tmp_path / "new", "--no-workers", *INVITE_ONLY)
    server.data.mkdir()
    shutil.copy(past.data / "keyring.json", server.data)
    assert "eonlog token create --role operator" in run(server, "restore", past.late, "--until", past.until)
    with server:
        assert_nothing_came_back(server, past)
        assert ask(server, past.operator, "GET", "me").status_code == 401
        assert not admits(server, past.unused)
        assert ok(server, server.token("operator"), "GET", "invitations")["items"] == []


def test_a_final_backup_keeps_staff_tokens_once_and_its_old_folder_no_longer_vouches_for_them(tmp_path):
    old, new, backup = Server(tmp_path / "old"), Server(tmp_path / "new"), tmp_path / "backup"
    operator = old.token("operator")
    run(old, "backup", backup, "--final")
    keyring = "--keyring", old.data / "keyring.json"
    assert "all other tokens keep working" in run(new, "restore", backup, *keyring)
    run(new, "token", "revoke", operator, *keyring)
    shutil.rmtree(old.data / "redis")
    run(old, "restore", backup)
    assert run(old, "token", "list") == ""
