"""The account page of a browser whose token has ended."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def test_a_dead_token_is_signed_out_and_comes_back_with_its_signing_key(visit):
    ada = visit("Ada Gone")
    ada.expected_errors.append("status of 401")
    page = ada.page
    page.goto("/account#advanced")
    fingerprint = page.locator("#fingerprint").inner_text()
    token = ada.http.post("/v1/me/token", json={}).raise_for_status().json()["token"]
    with ada.server.http(token) as elsewhere:
        elsewhere.get("/v1/me").raise_for_status()
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator("h1")).to_have_text("Sign in")
    expect(page.locator("main")).to_contain_text("key for Ada Gone no longer works")
    expect(page.locator("#masthead")).not_to_contain_text("Ada Gone")
    expect(page.get_by_role("button", name="Copy my key")).to_have_count(0)
    ada.inspect("account-signed-out")

    page.get_by_label("Key", exact=True).fill(token)
    ada.press("Use this key")
    page.wait_for_url("/")
    page.get_by_role("link", name="Ada Gone").first.click()
    page.get_by_text("Advanced").click()
    expect(page.locator("#fingerprint")).to_have_text(fingerprint)
