"""Making a move on the board alone, given the controls that build it."""

from tests.web.board_checks import lay_out


def pick(visitor, prompt, controls):
    """Clicks those that are not picked already. False if the move went by itself, as it may with confirming off."""
    for control in controls:
        if control.get_attribute("aria-pressed") != "true":
            control.click()
        # A click that sends shows it at once, so there is nothing to wait for.
        if not visitor.page.locator(f'.match[data-prompt="{prompt["id"]}"]').count():
            return False
    return True


def _send(visitor, prompt, controls):
    if asked := pick(visitor, prompt, controls):
        visitor.page.locator("#confirm:enabled, #anyway").click()
    return asked


def make(visitor, prompt, answer, controls_for):
    assert visitor.sending(lambda: _send(visitor, prompt, controls_for(visitor, answer))) == answer["action"]


def is_asked_about(visitor, box, controls_for, action, **args):
    """Makes this move in an arranged position, and checks what is sent. Says whether it waited for Confirm."""
    page, answer = visitor.page, {"action": action, "args": args}
    lay_out(visitor, box)
    page.route("**/actions", lambda route: None, times=1)  # The server knows nothing of this position.
    with page.expect_request("**/actions") as sent:
        asked = _send(visitor, {"id": "1"}, controls_for(visitor, answer))
    assert {name: sent.value.post_data_json[name] for name in answer} == answer
    return asked
