"""What is compressed, that any reader of gzip gets it back at once, and that sizes do not confirm a rival's guess."""

import gzip
import zlib
from dataclasses import dataclass, replace
from random import Random

import fakeredis
import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eonlog.games.registry import Games
from eonlog.loop import on_loop
from eonlog.service.api.compression import compress_stream
from eonlog.service.api.messages import Reply
from eonlog.service.matches.parts import parted, parts_of
from tests.support.frames import events_of
from tests.support.tally import TALLY, Options
from tests.support.world import World

GZIP = {"Accept-Encoding": "gzip, deflate, br"}
SCRIPT = "/static/main.js"


def compressed(writes):
    async def rest():
        for write in writes[1:]:
            yield write

    async def run():
        await compress_stream(reply := Reply(200, {}, writes[0], rest()))
        return [reply.body, *[chunk async for chunk in reply.rest]]

    return on_loop(run())


def inflated(chunks):
    return map(zlib.decompressobj(31).decompress, chunks)


_TEXT = st.builds(
    bytes.__mul__, st.sampled_from([b"", b"a", b"a hand", b"Ada "]), st.sampled_from([1, 9, 6000, 20_000])
)
_PARTS = st.lists(st.tuples(st.sampled_from([None, "open", "secret"]), _TEXT), min_size=1, max_size=6)


@given(st.lists(_PARTS, min_size=1, max_size=5))
def test_each_write_is_read_whole_as_it_arrives_and_the_stream_ends_as_a_gzip_file(writes):
    writes = [parted(*parts) for parts in writes]
    chunks = compressed(writes)
    assert list(inflated(chunks)) == [*writes, b""]
    assert gzip.decompress(b"".join(chunks)) == b"".join(writes)


@pytest.mark.usefixtures("both_servers")
class TestEitherServer:
    def test_a_seats_stream_is_the_plain_one_in_a_fifth_of_the_bytes(self, real_world):
        match_id, players = real_world.start("eschaton")
        path = f"/v1/matches/{match_id}/stream"
        with players[0].get(path) as plain, players[0].get(path, headers=GZIP) as packed:
            assert (packed.headers["Content-Encoding"], plain.headers.get("Content-Encoding")) == ("gzip", None)
            assert "Accept-Encoding" in packed.vary and "Accept-Encoding" in plain.vary
            plain, packed, frames, chunks = iter(plain.response), iter(packed.response), [], []
            for move in range(20):
                frames.append(next(plain))
                chunks.append(next(packed))
                real_world.play(match_id, players, moves=1, seed=move)
        assert list(events_of(inflated(chunks))) == list(events_of(frames))
        assert sum(map(len, chunks[1:])) < sum(map(len, frames[1:])) / 5

    def test_the_feed_and_a_players_stream_are_compressed(self, world):
        _, (ada, _) = world.start("epoch")
        world.run_tasks()
        for user, path in ((ada, "/v1/me/stream"), (world.staff("auditor"), "/v1/feed/stream?from=start")):
            with user.get(path, headers=GZIP) as stream:
                (frames,) = inflated([chunk := next(iter(stream.response))])
            assert len(chunk) < len(frames) / 2 and next(events_of([frames]))["data"]

    def test_larger_replies_are_compressed_where_their_secrets_are_known(self, world):
        match_id, (ada, _) = world.start("epoch", visibility="private")
        world.run_tasks()
        match = f"/v1/matches/{match_id}"
        asked = [(ada, path) for path in (match, f"{match}/events", f"{match}/pack", "/v1/me/prompts", "/v1/games")]
        for user, path in [*asked, (world.spectator, "/openapi.json"), (world.spectator, "/")]:
            plain, packed = user.get(path), user.get(path, headers=GZIP)
            assert gzip.decompress(packed.data) == plain.data, path
            assert int(packed.headers["Content-Length"]) == len(packed.data) < len(plain.data)
            assert "Accept-Encoding" in packed.vary and "Accept-Encoding" in plain.vary
        assert ada.match(match_id)["invite"].encode() in ada.get(match, headers=GZIP).data  # As it is.

    def test_any_other_reply_to_a_token_is_not(self, world):
        ada = world.player()
        for _ in range(3):
            ada.ok("POST", "/v1/matches", {"game": "epoch", "seats": ["open", "open"]})
        world.run_tasks()
        assert len(ada.get("/v1/matches", headers=GZIP).json["items"]) == 3
        assert world.spectator.get("/v1/matches", headers=GZIP).content_encoding == "gzip"

    @pytest.mark.parametrize(
        ("header", "coding"),
        {
            "GZIP": "gzip",
            "*": "gzip",
            "br": None,
            "gzip;q=0, *": None,
            "gzip;q=0.5, identity": None,
            ";=,": None,
        }.items(),
    )
    def test_the_callers_wish_is_followed(self, world, header, coding):
        assert world.spectator.get("/v1/games", headers={"Accept-Encoding": header}).content_encoding == coding

    def test_a_file_has_a_weak_etag_when_compressed_and_a_range_is_plain(self, world):
        get = world.spectator.get
        plain, packed = get(SCRIPT), get(SCRIPT, headers=GZIP)
        assert gzip.decompress(packed.data) == plain.data
        assert packed.headers["ETag"] == f"W/{plain.headers['ETag']}"
        again = get(SCRIPT, headers=GZIP | {"If-None-Match": packed.headers["ETag"]})
        assert (again.status_code, again.headers["ETag"], again.vary) == (304, packed.headers["ETag"], packed.vary)
        assert "Accept-Encoding" in packed.vary and "Accept-Encoding" in plain.vary
        part = get(SCRIPT, headers=GZIP | {"Range": "bytes=0-1999"})
        assert (part.status_code, part.data) == (206, plain.data[:2000])


def recorded(world, user, path, moves):
    """The writes of a stream, with their parts, while the moves are made."""
    with user.get(path) as stream:
        chunks, writes = iter(stream.response), []
        for move in moves:
            writes.append(next(chunks))
            move()
        return [*writes, next(chunks)]


def sizes(writes):
    return [len(chunk) for chunk in compressed(writes)]


@pytest.mark.parametrize("game", ["epoch", "age-of-eon", "eons", "eschaton"])
@pytest.mark.parametrize("stream", ["/v1/matches/{}/stream", "/v1/matches/{}/stream?as=all"])
def test_sizes_are_the_same_whether_or_not_a_rivals_text_is_a_right_guess(real_world, game, stream):
    """The rival's name is a word of the view. That word is then exchanged in the name, in the view, and in both."""
    match_id, players = real_world.start(game, title="The title")
    viewer = real_world.staff("operator") if "all" in stream else players[0]
    view = orjson.dumps(viewer.match(match_id, "?as=all" * ("all" in stream))["view"])
    guess = max(view.split(b'"'), key=lambda word: len(word) * word[:1].isalpha())[:30]
    players[1].ok("PATCH", "/v1/me", {"name": guess.decode()})
    moves = [lambda: real_world.play(match_id, players, moves=1)] * 12
    writes = recorded(real_world, viewer, stream.format(match_id), moves)
    other = bytes(Random(0).choices(b"BCDFGHJKLMNPQRSTVWXZ", k=len(guess)))

    def sizes_with(text, secret, context_of):
        def changed(context, data):
            return context_of(context), data.replace(guess, secret if b'"view":' in data else text)

        return sizes([parted(*(changed(*part) for part in parts_of(write))) for write in writes])

    def told(text, context_of=lambda context: context):
        """How each write's size differs between the two secrets. It must not matter which of them the text is."""
        pairs = zip(sizes_with(text, guess, context_of), sizes_with(text, other, context_of), strict=True)
        return [one - another for one, another in pairs]

    assert told(guess) == told(other)
    assert told(guess, lambda _: "all in one") != told(other, lambda _: "all in one")


def test_all_that_a_spectator_is_not_shown_is_apart_from_every_name(real_world):
    match_id, players = real_world.start("age-of-eon", title="Player 9")
    path, moves = f"/v1/matches/{match_id}/stream", [lambda: real_world.play(match_id, players, moves=1)] * 12
    parts = [part for write in recorded(real_world, players[0], path, moves) for part in parts_of(write)]
    with_names = {context for context, data in parts if b"Player " in data}
    with_secrets = {context for context, data in parts if any(word in data for word in (b'"secret":', b'"args":'))}
    assert with_names == {match_id, None} and with_names & with_secrets == {None}


def test_a_view_that_may_hold_its_creators_text_is_not_compressed(tmp_path):
    @dataclass(frozen=True)
    class WithMotto(Options):
        motto: str | None = None

    for options, is_compressed in ((Options, True), (WithMotto, False)):
        world = World(fakeredis.FakeRedis(), tmp_path, games=Games([replace(TALLY, options=options)]))
        match_id, (ada, _) = world.start("tally", title="A title that makes the reply long enough")
        reply = ada.get(f"/v1/matches/{match_id}", headers=GZIP)
        assert reply.content_encoding == "gzip"
        assert (b'"view":{"turn":1,"totals":[0,0]}' not in reply.data) == is_compressed
