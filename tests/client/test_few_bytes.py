from random import Random

from tests.client.wiring import answer_with, wired
from tests.support.answers import random_answer


def bot(view, prompt):
    return random_answer(prompt, Random(0))


def test_play_follows_one_compressed_stream_and_asks_for_short_replies(tally_world):
    client, line = wired(tally_world)
    match = client.play(client.create_match("tally", ["open", "bot:random"]), bot)
    reads = [each for each in line.requests if each.method == "GET" and "/matches/" in each.url.path]
    actions = [each for each in line.requests if each.url.path.endswith("/actions")]
    assert match["outcome"]["reason"] == "rules"
    assert [(each.url.path[-7:], each.headers["Accept-Encoding"]) for each in reads] == [("/stream", "gzip")]
    assert {each.headers["Prefer"] for each in actions} == {"return=minimal"}
    assert len(client.receipts) == 1 + len(actions)


def test_play_asks_again_when_its_stream_has_only_comments_as_after_a_restore(tally_world):
    client, line = wired(tally_world, retry_for=0)
    silent = [answer_with(200, headers={"Content-Type": "text/event-stream"}, content=b": waiting\n\n" * 3)]

    def first_stream_is_silent(request, deliver):
        if request.url.path.endswith("/stream"):
            return silent.pop()(request, deliver)
        line.faults.append(first_stream_is_silent)
        return deliver(request)

    line.faults.append(first_stream_is_silent)
    assert client.play(client.create_match("tally", ["open", "bot:random"]), bot)["status"] == "finished"
    assert not silent
