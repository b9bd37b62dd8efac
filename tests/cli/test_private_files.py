"""What a command writes may hold a private match's secrets, so it is for its owner alone."""

import os
import stat

import pytest

from eonlog.client import Client
from eonlog.files import make_folder, write_output
from tests.support.command_line import run, saved
from tests.support.logs import KEY, short_log
from tests.support.processes import eonlog, eventually


@pytest.fixture(autouse=True)
def _open_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def open_to_others(folder):
    return [path.name for path in folder.rglob("*") if path.stat().st_mode & 0o077 and path.stat().st_size]


def test_tables_a_querys_own_file_and_reports(tmp_path):
    log, out = saved(short_log("age-of-eon"), tmp_path), tmp_path / "out"
    run("tables", log, "--out", out / "deep" / "tables")
    run("sql", f"COPY effects TO '{out}/effects.csv'", log)
    run("verify", log, "--key", KEY.public_key, "--html", out / "report.html")
    run("simulate", "age-of-eon", "--matches", 1, "--html", out / "balance.html")
    assert len(list(out.rglob("*.*"))) == 7
    assert open_to_others(tmp_path) == [log.name]
    assert os.umask(0) == 0


@pytest.mark.slow
def test_what_is_fetched_from_a_service(server, tmp_path):
    token = server.token("auditor")
    with Client(server.url) as ada:
        ada.sign_up("Ada")
        match = ada.create_match("age-of-eon", seats=["open", "bot:random"], visibility="private")
        ada.resign(ada.join(match))
    at, out = ["--url", server.url, "--token", token], tmp_path / "out"
    eventually(lambda: run("export", "--all", out / "all", *at) and any(out.glob(f"all/{match['id']}*")))
    run("export", match["id"], "-o", out / "one.jsonl", *at)
    run("audit", "--state", out / "audits" / "state", "--keep", out / "kept", "--html", out / "audit.html", *at)
    run("feed", "--cursor-file", out / "cursor", *at)
    assert server.run("backup", out / "backup").returncode == 0
    assert open_to_others(tmp_path) == []
    assert eonlog("export", match["id"], "-o", "/dev/stdout", *at).stdout == (out / "one.jsonl").read_text()


def test_a_file_that_was_there_becomes_private_and_a_link_to_it_stays(tmp_path):
    (tmp_path / "file").write_text("older and longer")
    (tmp_path / "link").symlink_to("file")
    write_output(tmp_path / "link", b"secret")
    assert (tmp_path / "link").is_symlink()
    assert ((tmp_path / "file").read_text(), open_to_others(tmp_path)) == ("secret", [])


def test_a_folder_that_was_there_keeps_its_mode(tmp_path):
    (tmp_path / "shared").mkdir(0o755)
    make_folder(tmp_path / "shared" / "new" / "newer")
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")}
    assert modes == {"shared": 0o755, "new": 0o700, "newer": 0o700}
