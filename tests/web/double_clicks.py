"""A player whose every press comes twice: the second at the worst moment, when the page has answered the first."""

from contextlib import contextmanager
from random import Random
from unittest.mock import patch

from playwright.sync_api import Locator, Page, expect

MILLISECONDS_APART = (100, 200, 300, 400, 500)

# From the first press to the second, the page's short timers and its events' times follow a clock that only the
# test moves. So the page seems to answer at once, on a machine of any speed. Between pairs, the guard is off.
_WATCH = """() => {
  const { style } = document.documentElement;
  const [setReal, clearReal] = [setTimeout, clearTimeout];
  const timers = new Map();
  let now = performance.now();
  let first = null;
  let taken = [];
  Object.defineProperty(Event.prototype, "timeStamp", { get: () => now });
  window.setTimeout = (task, delay, ...values) => {
    if (!first || !(delay > 0 && delay < 1000)) return setReal(task, delay, ...values);
    const id = setReal(() => {});
    timers.set(id, { due: now + delay, run: () => task(...values) });
    return id;
  };
  window.clearTimeout = (id) => timers.delete(id) || clearReal(id);
  const isStepper = (element) => Boolean(element.closest(".step, [data-step]"));
  const begin = ({ clientX: x, clientY: y, target }) => {
    first ??= { x, y, counts: isStepper(target) };
    style.removeProperty("--settle");
  };
  window.doubling = new AbortController();
  const untilAborted = { capture: true, signal: doubling.signal };
  addEventListener("pointerdown", begin, untilAborted);
  addEventListener("keydown", (event) => event.key === "Enter" && begin(event), untilAborted);
  addEventListener("click", ({ target }) => {
    if (!first) return;
    if (!taken.length) first.counts ||= isStepper(target);
    // With confirming off, the page sends in a microtask.
    queueMicrotask(() => (first.sent ??= Boolean(document.querySelector(".match[data-sending]"))));
    taken.push(target.closest("button, [role=button], a, summary, [data-clickable]")?.outerHTML);
  });
  const isAsked = () => document.querySelector(".match:is([data-prompt], [data-status=finished]):not([data-sending])");
  window.answered = () => taken.length > 0 && (!first.sent || isAsked()) && first;
  window.letTimePass = (milliseconds) => {
    now += milliseconds;
    for (const [id, { due, run }] of timers) if (due <= now && timers.delete(id)) run();
  };
  window.endPair = () => {
    const tookSecond = taken[1] ?? null;
    style.setProperty("--settle", "0ms");
    [first, taken] = [null, []];
    letTimePass(1000);
    return tookSecond;
  };
}"""


@contextmanager
def every_click_doubled(visitor):
    """For a match against bots. Each `click()` or `tap()` is made twice, by mouse, touch or key.

    Touch needs `visit(has_touch=True)`. A stepper is there to count each press, so it gets just one.
    """
    page, posted, meant, random = visitor.page, [], [], Random(0)
    page.evaluate(_WATCH)
    ways = ["mouse", "key", "touch"] if page.evaluate("navigator.maxTouchPoints") else ["mouse", "key"]
    page.on("request", lambda request: request.url.endswith("/actions") and posted.append(request))

    def press_enter(control, **_):
        expect(control).to_be_enabled()
        control.press("Enter")

    presses = {
        "mouse": (Locator.click, page.mouse.click),
        "touch": (Locator.tap, page.touchscreen.tap),
        "key": (press_enter, lambda *_: page.keyboard.press("Enter")),
    }

    def twice(control, **options):
        way, apart, before = random.choice(ways), random.choice(MILLISECONDS_APART), len(posted)
        press, press_again = presses[way]
        press(control, **options)
        first = page.wait_for_function("() => answered()").json_value()
        if first["sent"]:
            meant.extend(posted[before:])
        page.evaluate("letTimePass", apart)
        if not first["counts"]:
            press_again(first["x"], first["y"])
        taken = page.evaluate("endPair()")
        assert taken is None, f"{apart} ms after a press of {control} by {way}, a second one reached {taken}"

    def twice_on_page(page, selector, **options):
        twice(page.locator(selector).first, **options)

    with (
        patch.multiple(Locator, click=twice, tap=twice),
        patch.multiple(Page, click=twice_on_page, tap=twice_on_page),
    ):
        yield
    page.evaluate("doubling.abort()")

    def moves(bodies):
        return [(body["prompt"], body["action"], body["args"]) for body in bodies]

    stored = [event["data"] for event in visitor.events() if event.get("data", {}).get("by") == "player"]
    accepted = [request.post_data_json for request in meant if request.response().ok]
    assert posted == meant
    assert moves(stored) == moves(accepted) != []
