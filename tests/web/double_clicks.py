"""A player whose every click comes twice: the second at the worst moment, when the page has just answered the first."""

from contextlib import contextmanager
from unittest.mock import patch

from playwright.sync_api import Locator, Page

# The guard's time stands still from the first click to the second, so that a slow machine makes no difference.
_WATCH = """() => {
  const setTime = (time) => document.documentElement.style.setProperty("--settle", time);
  const isSending = () => Boolean(document.querySelector(".match[data-sending]"));
  let first = null;
  let taken = [];
  addEventListener("click", ({ clientX: x, clientY: y, pointerType, target }) => {
    first ??= { x, y, touch: pointerType === "touch", counts: Boolean(target.closest(".step, [data-step]")) };
    setTime("3600000ms");
  }, true);
  addEventListener("click", ({ target }) => {
    first.sent ??= isSending();
    taken.push(target.closest("button, [role=button], a, summary, [data-clickable]")?.outerHTML);
  });
  window.answered = () =>
    first && (!first.sent || document.querySelector(".match[data-prompt], .match[data-status=finished]")) && first;
  window.letTimePass = () => {
    setTime("0ms");
    for (const each of document.querySelectorAll("[data-settling]")) each.removeAttribute("data-settling");
    const tookSecond = taken[1] ?? null;
    [first, taken] = [null, []];
    return tookSecond;
  };
}"""


@contextmanager
def every_click_doubled(visitor):
    """For a match against bots. A stepper is there to count each click, so it gets just one."""
    page, posted, meant = visitor.page, [], []
    page.evaluate(_WATCH)
    page.on("request", lambda request: request.url.endswith("/actions") and posted.append(request))

    def twice(press):
        def pressing(*arguments, **options):
            press(*arguments, **options)
            first = page.wait_for_function("() => answered()").json_value()
            if first["sent"]:
                meant.append(posted[-1])
            if not first["counts"]:
                (page.touchscreen.tap if first["touch"] else page.mouse.click)(first["x"], first["y"])
            assert page.evaluate("letTimePass()") is None

        return pressing

    with (
        patch.object(Locator, "click", twice(Locator.click)),
        patch.object(Locator, "tap", twice(Locator.tap)),
        patch.object(Page, "click", twice(Page.click)),
    ):
        yield

    def moves(bodies):
        return [(body["prompt"], body["action"], body["args"]) for body in bodies]

    stored = [event["data"] for event in visitor.events() if event.get("data", {}).get("by") == "player"]
    accepted = [request.post_data_json for request in meant if request.response().ok]
    assert posted == meant
    assert moves(stored) == moves(accepted) != []
