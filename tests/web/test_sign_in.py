"""Signing in, in a real browser, through a provider that we did not write."""

import json
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.processes import Server, clean_environment, eventually, free_port

pytestmark = pytest.mark.slow

SECRET = "a secret: with + signs"
SIGN_IN = "Sign in with Acme"


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    """`open` is a public client. `closed` has a secret, and admits only the provider's people."""
    folder, ports = tmp_path_factory.mktemp("sign-in"), {"open": free_port(), "closed": free_port()}
    ways = {"open": {"token_endpoint_auth_method": "none"}, "closed": {"client_secret": SECRET}}
    clients = [
        {"client_id": name, "redirect_uris": [f"http://127.0.0.1:{port}/sign-in"]} | ways[name]
        for name, port in ports.items()
    ]
    line = ["node", Path(__file__).with_name("provider_host.js"), json.dumps(clients)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as provider:

        def server(name, *arguments, **variables):
            options = (
                "--no-workers",
                "--access-log",
                "--oidc-issuer",
                issuer,
                "--oidc-client",
                name,
                "--oidc-name",
                "Acme",
            )
            return Server(folder / name, *options, *arguments, env=clean_environment(**variables), port=ports[name])

        try:
            issuer = next(text for text in provider.stdout if text.startswith("http")).strip()
            with server("open") as public, server("closed", "--sign-up", "oidc", EONLOG_OIDC_SECRET=SECRET) as closed:
                yield SimpleNamespace(open=public, closed=closed, issuer=issuer)
        finally:
            provider.terminate()


def log_in(visitor, login):
    visitor.page.locator("[name=login]").fill(login)
    visitor.page.locator("[name=password]").fill("any")
    visitor.press("Sign-in")
    visitor.press("Continue")


def is_named(visitor, name):
    expect(visitor.page.locator("#masthead bdi")).to_have_text(name)


def test_two_browsers_sign_in_as_one_player(visit, club):
    laptop, phone = visit(at=club.open), visit(at=club.open)
    laptop.page.goto("/")
    laptop.page.get_by_label("Your name").fill("Ada")
    laptop.inspect("sign-in-lobby")
    laptop.press(SIGN_IN)
    log_in(laptop, "ada")
    expect(laptop.page.locator("h1")).to_have_text("Your table is ready, Ada")

    phone.page.goto("/account")
    expect(phone.page.get_by_role("button", name=SIGN_IN)).to_be_visible()
    phone.inspect("sign-in-account")
    phone.press(SIGN_IN)
    log_in(phone, "ada")
    is_named(phone, "Ada")
    laptop.adopt()
    assert len(laptop.http.get("/v1/me/tokens").json()["items"]) == 2


def test_the_commands_make_a_backends_token_and_check_the_provider(club):
    token = club.open.run("token", "create", "--for", "sign-in").stdout.strip()
    with club.open.http(token) as backend:
        assert backend.post("/v1/sign-in", json={"external_id": "chat:4711"}).status_code == 200
        assert "sign-in" in club.open.run("token", "list").stdout
        assert club.open.run("token", "revoke", token).returncode == 0
        eventually(lambda: backend.post("/v1/sign-in", json={"external_id": "chat:4711"}).status_code == 401)
    assert "chat:4711" not in club.open.log.read_text()
    checked = club.open.run("doctor", "--oidc-issuer", club.issuer, "--oidc-client", "open")
    assert "answers, and publishes its keys" in checked.stdout


def test_a_player_links_confirms_and_unlinks(visit, club):
    bo = visit("Bo", at=club.open)
    bo.page.goto("/account")
    bo.press("Link Acme")
    log_in(bo, "bo")
    expect(bo.page.get_by_role("button", name="Unlink bo")).to_be_visible()
    bo.press("Replace my key")
    bo.press("Replace")
    confirm = bo.page.get_by_role("button", name="Confirm bo")
    expect(confirm).to_be_visible()
    bo.inspect("sign-in-unconfirmed")

    other = visit(at=club.open)
    other.expected_errors.append("status of 403")
    other.page.goto("/")
    other.press(SIGN_IN)
    log_in(other, "bo")
    expect(other.page.locator("main")).to_contain_text("must be confirmed again")
    other.inspect("sign-in-refused")

    with bo.page.expect_response(lambda each: each.url.endswith("/identities") and each.request.method == "POST"):
        confirm.click()
    bo.page.wait_for_url("**/account")
    other.page.goto("/")
    other.press(SIGN_IN)
    is_named(other, "Bo")
    bo.press("Unlink bo")
    bo.page.get_by_role("dialog").get_by_role("button", name="Unlink").click()
    expect(bo.page.get_by_role("button", name="Unlink bo")).to_have_count(0)


def test_where_only_the_provider_admits_a_stranger_is_sent_there(visit, club):
    cy = visit(at=club.closed)
    cy.page.goto("/")
    cy.page.locator(".game .primary").first.click()
    expect(cy.page.get_by_role("dialog")).to_be_visible()
    cy.inspect("sign-in-needed")
    cy.press(SIGN_IN)
    log_in(cy, "cy")
    expect(cy.page.locator("h1")).to_contain_text("Your table is ready")


@pytest.mark.parametrize(
    ("changed", "cause"), [("state", "not begun in this tab"), ("nonce", "nonce"), ("verifier", "code is spent")]
)
def test_an_answer_to_another_request_signs_nobody_in(visit, club, changed, cause):
    di = visit(at=club.open)
    di.expected_errors.append("status of 401")
    di.context.add_init_script(
        f"""const kept = JSON.parse(location.pathname === "/sign-in" && sessionStorage["eonlog.sign-in"]);
        if (kept) sessionStorage["eonlog.sign-in"] = JSON.stringify({{ ...kept, {changed}: "0".repeat(48) }});"""
    )
    di.page.goto("/")
    di.press(SIGN_IN)
    log_in(di, "di")
    expect(di.page.locator("main")).to_contain_text(cause)
    is_named(di, "Sign in")
