"""The checker in a real browser: on the score sheet, on the audit page, and as a file."""

import json

import pytest
from playwright.sync_api import expect

from eonlog.events.signing.signatures import key_id
from tests.support.command_line import run
from tests.support.processes import eventually
from tests.web.visitor import MARKUP

pytestmark = pytest.mark.slow


def test_a_player_checks_their_match_with_the_server_and_without_it(visit, server, tmp_path):
    ada = visit(MARKUP)
    page, match_id = ada.page, ada.watch(ada.create("epoch", ["open", "bot:random"]))
    ada.press("Sit")
    expect(page.locator(".match")).to_have_attribute("data-status", "running")
    with server.http(server.token("operator")) as operator:
        operator.get(f"/v1/matches/{match_id}?as=all").raise_for_status()
    expect(page.locator(".chip.looks")).to_have_text("1 look by an operator")
    ada.inspect("looked-at")
    ada.press("Resign")
    page.get_by_role("dialog").get_by_role("button", name="Resign").click()
    expect(page.locator(".check-mark")).to_have_text("Fair play checked")
    ada.look("check-mark")

    eventually(lambda: ada.http.get(f"/v1/ledger/proof/{match_id}").is_success)
    page.locator(".check-mark").click()
    own = ["Chain", "Signatures", "Pack", "Seed", "Players", "Shuffles", "Ending", "Receipts", "Ledger", "Result"]
    expect(page.locator(".own-checks .check:not(.failed, .skipped) b")).to_have_text(own)
    expect(page.locator(".server-checks .check b")).to_have_text(["Actions", "Rules", "Clocks"])
    expect(page.locator(".own-checks .facts")).to_contain_text(f"{MARKUP}2 signed commands, 0 unsigned")
    expect(page.locator(".own-checks .looks")).to_contain_text("during play: 1 look, at event")
    ada.inspect("own-checks")
    key = page.locator(".server-key").inner_text()
    export, proof = ada.download("Export"), ada.download("Save the proof")
    with page.expect_download() as started:
        page.get_by_role("link", name="the checker").click()
    run("checker", tmp_path / "checker.html")
    assert (tmp_path / "checker.html").read_bytes() == started.value.path().read_bytes()

    # A server that lies about the score, and then about the log too, while its own audit says that all is well.
    shown = ada.match()
    shown["outcome"]["scores"][0] += 1
    page.route(f"**/v1/matches/{match_id}", lambda route: route.fulfill(json=shown))
    edited = export.read_bytes().replace(b'"type":"player_resigned"', b'"type":"player_returned"')
    page.route("**/export", lambda route: route.fulfill(body=edited))
    page.reload()
    expect(page.locator(".verdict")).to_have_text(["This log fails a check", "The server finds no fault"])
    expect(page.locator(".check.failed b")).to_have_text(["Chain", "Result"])
    page.goto(f"/matches/{match_id}")
    expect(page.locator(".check-mark")).to_have_text("This match fails a fair-play check")

    (listed,) = ada.http.get("/v1/keys").json()["items"]
    assert key == listed["public_key"]
    other_id = ada.create("epoch", ["open", "open"])
    ada.http.post(f"/v1/matches/{other_id}/cancel", json={}).raise_for_status()
    other = ada.http.get(f"/v1/matches/{other_id}/export").content
    receipts = page.evaluate(f"localStorage['eonlog.receipts.{match_id}']")
    ada.context.set_offline(True)
    page.goto((tmp_path / "checker.html").as_uri())
    files = {"match.jsonl": export.read_bytes(), "match.tlog-proof": proof.read_bytes(), MARKUP: receipts.encode()}
    drop(page, files)
    expect(page.locator(".check:not(.failed) b")).to_have_text(own[:-1])
    expect(page.locator(".check.skipped b")).to_have_text(["Signatures", "Receipts", "Ledger"])
    expect(page.locator(".verdict")).to_have_text("Anyone could have made this log")
    ada.inspect("checker-without-a-key")
    page.get_by_label("One a line").fill(key_id(key))
    expect(page.get_by_role("status")).to_contain_text("only a key's id")
    page.get_by_label("One a line").fill(key)
    expect(page.locator(".verdict")).to_have_text("These checks passed")
    expect(page.get_by_role("status")).not_to_contain_text("Nobody vouches")
    expect(page.locator(".looks")).to_contain_text("during play: 1 look, at event")
    ada.inspect("checker")

    # Another match's proof is known by the export that it fitted, or by its name. Any other must fit.
    drop(page, {"other.jsonl": other})
    expect(page.get_by_role("status")).to_contain_text(f"for another match, {match_id}")
    expect(page.locator(".verdict")).to_have_text("These checks passed")
    ada.look("checker-stray-proof")
    for name, failed in ((other_id, ["Ledger"]), (match_id, []), ("unnamed", ["Ledger"])):
        drop(page, {f"{name}.tlog-proof": proof.read_bytes()})
        expect(page.locator("li.row").last).to_contain_text(name)
        expect(page.locator(".verdict")).to_have_text("This log fails a check" if failed else "These checks passed")
        expect(page.locator(".check.failed b")).to_have_text(failed)
    page.get_by_label("One a line").fill("A" * 43 + "=")
    expect(page.locator(".check.failed").first).to_contain_text("not among the trusted keys")
    page.locator("input[type=file]").set_input_files({"name": "cut", "mimeType": "text/plain", "buffer": edited[:-9]})
    expect(page.get_by_role("status")).to_contain_text("cut is cut short")


def drop(page, files):
    page.evaluate(
        """(files) => {
          const dataTransfer = new DataTransfer();
          for (const [name, text] of JSON.parse(files)) dataTransfer.items.add(new File([text], name));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
        }""",
        json.dumps([[name, data.decode()] for name, data in files.items()]),
    )
