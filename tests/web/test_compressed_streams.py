"""A browser gives a page each frame of a compressed stream before the next one is written."""

import pytest

from tests.support.processes import eventually
from tests.web.test_firefox import firefox  # noqa: F401

pytestmark = pytest.mark.slow

_FOLLOW = """async (path) => {
  const reply = await fetch(path);
  window.heard = { coding: reply.headers.get("Content-Encoding"), fetch: "", source: [] };
  new EventSource(path).addEventListener("event", (frame) => heard.source.push(frame.lastEventId));
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  (async () => {
    for (let read; !(read = await reader.read()).done; ) heard.fetch += read.value;
  })();
}"""


def check(server, follow, heard):
    """The wait is shorter than that for the next comment, which could push a frame out of a buffer."""
    with server.player() as ada:
        path = ada.post("/v1/matches", json={"game": "epoch", "seats": ["open", "open"]}).headers["Location"]
        follow(f"{path}/stream")
        for seq, command in enumerate(["join", "leave"] * 3, start=1):

            def has_come(seq=seq):
                now = heard()
                return (
                    now
                    and f"id: {seq}\n" in now["fetch"]
                    and now["fetch"].endswith("\n\n")
                    and str(seq) in now["source"]
                )

            eventually(has_come, seconds=8)
            ada.post(f"{path}/{command}").raise_for_status()
    assert heard()["coding"] == "gzip"


def test_in_chromium(browser, server):
    with browser.new_page() as page:
        page.goto(server.url)
        check(server, lambda path: page.evaluate(_FOLLOW, path), lambda: page.evaluate("window.heard"))


def test_in_firefox(firefox, server):  # noqa: F811
    firefox.get(server.url)
    run = firefox.execute_script
    check(server, lambda path: run(f"({_FOLLOW})(arguments[0])", path), lambda: run("return window.heard"))
