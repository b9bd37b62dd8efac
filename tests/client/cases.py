"""What every client must send and conclude, when a service answers by a script.

The expected signatures are made as docs/reference/proof.md says, with none of either client's code.
"""

import json
import zlib
from base64 import b64encode
from dataclasses import dataclass, field
from hashlib import sha256
from unittest.mock import ANY

import rfc8785
from nacl.signing import SigningKey


def base64(raw):
    return b64encode(bytes(raw)).decode()


PLAYER, SERVICE, STRANGER = (SigningKey(bytes([seed]) * 32) for seed in (1, 2, 3))
PUBLIC_KEY = base64(PLAYER.verify_key)
PATH = "/v1/matches/m_1"
STANDING_REPLIES = {
    "/v1/me": {"id": "p_1", "name": "Ada"},
    "/v1/keys": {"items": [{"public_key": base64(SERVICE.verify_key)}], "next": None},
}


@dataclass
class Exchange:
    """A request that must come next, and its reply. With `cut`, the connection breaks after the chunks."""

    request: str
    body: object = None
    chunks: list[bytes] = field(default_factory=list)
    status: int | None = 200
    headers: dict = field(default_factory=dict)
    cut: bool = False


@dataclass
class Case:
    """Each call is a method and its arguments. `gives` is the `seq` of each match or frame, then any error's code."""

    calls: list
    script: list[Exchange]
    gives: list


def hash_of(seq, history=""):
    return sha256(f"{history}{seq}".encode()).hexdigest()


def match(seq, *, key=PUBLIC_KEY, history="", **more):
    fields = [
        {"name": "set", "kind": "many"},
        {"name": "row", "kind": "many", "ordered": True},
        {"name": "cubes", "kind": "counts"},
    ]
    prompt = {"id": "q", "actions": [{"id": "go", "fields": fields}], "default": {"action": "pass", "args": {}}}
    seats = [{"player": {"id": "p_1"}, "public_key": key, "bot": None}]
    shown = {"id": "m_1", "seq": seq, "hash": hash_of(seq, history), "commitment": "c", "referee": 3, "you": 0}
    return shown | {"status": "running", "view": {}, "seats": seats, "prompt": prompt, "proposal": {"id": "7"}} | more


def receipt(seq, signer=SERVICE, history=""):
    sig = signer.sign(f"eonlog/1\nm_1\n{seq}\n{hash_of(seq, history)}\n".encode()).signature
    key = sha256(bytes(SERVICE.verify_key)).hexdigest()[:16]
    return {"match": "m_1", "seq": seq, "hash": hash_of(seq, history), "key": key, "sig": base64(sig)}


def signed(seq, command, **fields):
    seen = {"seq": seq, "hash": hash_of(seq)}
    text = b"eonlog-move/1\n" + rfc8785.dumps({"match": "m_1", "player": "p_1", "command": command} | seen | fields)
    return {"signed": seen | {"sig": base64(PLAYER.sign(text).signature)}}


def answers(request, body, reply, status=200):
    return Exchange(request, body, [json.dumps(reply).encode()], status)


def stores(route, body, seq, **more):
    return answers(f"POST {PATH}/{route}", body, match(seq, **({"receipt": receipt(seq)} | more)))


def shows(shown, query=""):
    return answers(f"GET {PATH}{query}", None, shown)


def move(seq, action="pass", **args):
    fields = {"prompt": "q", "action": action, "args": args}
    return fields | signed(seq, "act", **fields)


def is_behind(route, body):
    problem = {"code": "stale_prompt", "detail": "Sign again.", "errors": {"signed": ["Sign again."]}}
    return answers(f"POST {PATH}/{route}", body, problem, 409)


def frame(seq, history="", **more):
    data = {"event": {"seq": seq, "hash": hash_of(seq, history), "text": "é\u2028🎲"}} | more
    return f"id: {seq}\nevent: event\ndata: {json.dumps(data, ensure_ascii=False)}\n\n".encode()


def streams(after, *chunks, cut=False, gzip=False):
    headers = {"Content-Type": "text/event-stream"}
    if gzip:
        deflater, headers = zlib.compressobj(wbits=31), headers | {"Content-Encoding": "gzip"}
        chunks = [deflater.compress(chunk) + deflater.flush(zlib.Z_SYNC_FLUSH) for chunk in chunks]
    return Exchange(f"GET {PATH}/stream?after={after}", None, list(chunks), headers=headers, cut=cut)


def is_asked_for(seq, *histories):
    events = [{"seq": seq, "hash": hash_of(seq, history)} for history in histories]
    return answers(f"GET {PATH}/events?after={seq - 1}&limit=1", None, {"items": events, "next": None})


def refuses_stream(after, status, code):
    return answers(f"GET {PATH}/stream?after={after}", None, {"code": code, "detail": "No."}, status)


END = b"event: end\ndata: {}\n\n"
ACT, STREAM = ["act", match(5), None], ["stream", "m_1"]
ACTED = stores("actions", move(5), 6)
JOINING = {"entropy": "é", "public_key": PUBLIC_KEY, "signed_only": False}
UNTIDY = {"set": ["🎲", "\uff21", "ab", "a"], "row": ["b", "a"], "cubes": {"z": 2, "y": 0, "10": 1, "9": 1}}
TIDY = {"set": ["a", "ab", "\uff21", "🎲"], "row": ["b", "a"], "cubes": {"z": 2, "10": 1, "9": 1}}
ESCAPED = 'a"\\\n\x1f\x7f\u2028é'

SIGNING = {
    "a join brings the key": Case(
        [["join", match(1, seats=[]), {"entropy": "é", "seat": 0}]],
        [stores("join", JOINING | {"seat": 0} | signed(1, "join", **JOINING), 2)],
        [2],
    ),
    "no answer is the default": Case([ACT], [ACTED], [6]),
    "arguments are signed as they are stored": Case(
        [["act", match(5), {"action": "go", "args": UNTIDY}]], [stores("actions", move(5, "go", **TIDY), 6)], [6]
    ),
    "text is escaped as RFC 8785 says": Case(
        [["act", match(5), ESCAPED]], [stores("actions", move(5, ESCAPED), 6)], [6]
    ),
    "a seat with another key plays unsigned": Case(
        [["act", match(5, key=base64(STRANGER.verify_key)), "pass"]],
        [stores("actions", {"prompt": "q", "action": "pass", "args": {}}, 6)],
        [6],
    ),
    "every command of a seat is signed": Case(
        [["resign", match(5)], ["resume", match(6)], ["reply", match(7), True], ["propose", "m_1", "pause"]],
        [
            stores("resign", signed(5, "resign"), 6),
            stores("resume", signed(6, "resume"), 7),
            stores("proposals/7", {"accept": True} | signed(7, "reply", proposal="7", accept=True), 8),
            shows(match(8)),
            stores("proposals", {"kind": "pause", "after": 8} | signed(8, "propose", kind="pause"), 9),
        ],
        [6, 7, 8, 9],
    ),
    "a lost reply brings the same move again": Case(
        [ACT],
        [
            Exchange(ACTED.request, move(5), status=None, cut=True),
            Exchange(ACTED.request, move(5), [b'{"id":'], cut=True),
            Exchange(ACTED.request, move(5), [b"Bad gateway"], 502),
            ACTED,
        ],
        [6],
    ),
    "a client that is behind signs again": Case(
        [ACT], [is_behind("actions", move(5)), shows(match(7)), stores("actions", move(7), 8)], [8]
    ),
    "but not for ever": Case(
        [ACT], [*[is_behind("actions", move(5)), shows(match(5))] * 3, is_behind("actions", move(5))], ["stale_prompt"]
    ),
    "nor for another seed": Case(
        [ACT], [is_behind("actions", move(5)), shows(match(7, commitment="other"))], ["bad_receipt"]
    ),
    "nor over a rewritten history": Case(
        [ACT, ["act", match(6), None]],
        [ACTED, is_behind("actions", move(6)), shows(match(7)), shows(match(6, history="other"), "?at=6")],
        [6, "bad_receipt"],
    ),
    "a receipt must come": Case([ACT], [stores("actions", move(5), 6, receipt=None)], ["bad_receipt"]),
    "a receipt must be the service's": Case(
        [ACT], [stores("actions", move(5), 6, receipt=receipt(6, STRANGER))], ["bad_receipt"]
    ),
    "two receipts must agree": Case(
        [ACT, ACT], [ACTED, stores("actions", move(5), 6, receipt=receipt(6, history="other"))], [6, "bad_receipt"]
    ),
}


def link(number):
    text = sha256(b"eonlog-chain/1\nt_1\np_1\n" + bytes(PLAYER)).hexdigest()
    for _ in range(1024 - number):
        text = sha256(text.encode()).hexdigest()
    return text


def strict(seq, asks, **more):
    due = [
        {"public_key": base64(STRANGER.verify_key), "chain": "", "link": 1},
        {"public_key": PUBLIC_KEY, "chain": link(0), "link": asks},
    ]
    return match(seq, seats=[], tournament="t_1", strict=due, **more)


def cup(*tables):
    rounds = [{"tables": [{"players": ["p_2", "p_1"], "winners": None} | table]} for table in tables]
    return answers(
        "GET /v1/tournaments/t_1", None, {"id": "t_1", "seq": 9, "strict": True, "rounds": rounds, "standings": []}
    )


def sits(asks):
    return ["join", strict(2, asks), {"entropy": "unused"}]


def reveals(number):
    fields = {"entropy": link(number), "public_key": PUBLIC_KEY, "signed_only": True}
    return fields | signed(1, "join", **fields)


ENTRY = {"public_key": PUBLIC_KEY, "chain": link(0)}
ENTERED = PLAYER.sign(b"eonlog-entry/1\n" + rfc8785.dumps(ENTRY | {"tournament": "t_1", "player": "p_1"})).signature
MINE, PLAYED = {"match": "m_1"}, {"match": "m_0", "winners": []}
FIRST_DEAL = [shows(strict(1, 1), "?at=1"), cup(MINE), stores("join", reveals(1), 3)]
THIRD_DEAL = [
    shows(strict(1, 3), "?at=1"),
    cup(PLAYED, MINE | {"replaced": [{"players": ["p_3", "p_2", "p_1"]}]}),
    stores("join", reveals(3), 3),
]

SIGNING |= {
    "a strict entry is signed, and commits to a chain": Case(
        [["join_tournament", "t_1"]],
        [cup(), Exchange("POST /v1/tournaments/t_1/join", {"entry": ENTRY | {"sig": base64(ENTERED)}}, cup().chunks)],
        [9],
    ),
    "a link may go to the same match again": Case([sits(1), sits(1)], FIRST_DEAL * 2, [3, 3]),
    "every deal takes a link, also one that was replaced": Case([sits(3)], THIRD_DEAL, [3]),
    "no link is revealed early": Case([sits(2)], [shows(strict(1, 2), "?at=1"), cup(MINE)], ["bad_receipt"]),
    "nor at a table that the tournament does not name": Case(
        [sits(1)], [FIRST_DEAL[0], cup({"match": "m_2"})], ["bad_receipt"]
    ),
    "nor for a seat with another key": Case(
        [sits(1)], [FIRST_DEAL[0], cup(MINE | {"players": ["p_1", "p_2"]})], ["bad_setting"]
    ),
    "nor for a match that was made again": Case(
        [sits(1), sits(1)], [*FIRST_DEAL, shows(strict(1, 1, history="other"), "?at=1"), cup(MINE)], [3, "bad_receipt"]
    ),
    "nor after a later link": Case([sits(3), sits(1)], THIRD_DEAL + FIRST_DEAL[:2], [3, "bad_receipt"]),
    "a strict join is not signed again": Case(
        [sits(1)], [*FIRST_DEAL[:2], is_behind("join", reveals(1))], ["stale_prompt"]
    ),
}

STILL_THERE = is_asked_for(1, "")

RESUMING = {
    "a stream goes on after its last whole frame": Case(
        [STREAM],
        [streams(0, frame(1), frame(2)[:-1], cut=True), streams(1, frame(2), frame(3), END), STILL_THERE],
        [1, 2, 3],
    ),
    "a stream that closes without its end was cut": Case(
        [STREAM],
        [streams(0, frame(1)), streams(1, b": alive\n\n"), STILL_THERE, streams(1, frame(2) + END), STILL_THERE],
        [1, 2],
    ),
    "a compressed stream is resumed too": Case(
        [STREAM],
        [streams(0, frame(1), frame(2)[:30], cut=True, gzip=True), streams(1, frame(2), END, gzip=True), STILL_THERE],
        [1, 2],
    ),
    "chunks may end anywhere": Case([STREAM], [streams(0, *(bytes([each]) for each in frame(1) + END))], [1]),
    "comments, new kinds of frame and CRLF are no trouble": Case(
        [STREAM], [streams(0, b": hi\n\nevent: new\ndata: 1\n\n", (frame(1) + END).replace(b"\n", b"\r\n"))], [1]
    ),
    "an outage is waited out": Case(
        [STREAM],
        [
            streams(0, frame(1), cut=True),
            refuses_stream(1, 503, "unavailable"),
            refuses_stream(1, 429, "rate_limited"),
            streams(1, frame(2), END),
            STILL_THERE,
        ],
        [1, 2],
    ),
    "a lasting refusal is not": Case(
        [STREAM], [streams(0, frame(1), cut=True), refuses_stream(1, 401, "unauthenticated")], [1, "unauthenticated"]
    ),
    "a log that has become shorter is not followed": Case(
        [STREAM], [streams(0, frame(1), frame(2)), streams(2, END), is_asked_for(2)], [1, 2, "bad_receipt"]
    ),
    "nor one that has other events by now": Case(
        [STREAM],
        [streams(0, frame(1), frame(2)), streams(2, frame(3, "other"), END), is_asked_for(2, "other")],
        [1, 2, "bad_receipt"],
    ),
    "a page is no stream": Case([STREAM], [Exchange(f"GET {PATH}/stream?after=0", None, [b"<p>"])], ["not_eonlog"]),
    "an event must agree with its receipt": Case(
        [ACT, STREAM], [ACTED, streams(0, frame(5), frame(6, "other"), END)], [6, 5, "bad_receipt"]
    ),
}

CASES = SIGNING | RESUMING

PLAY = ["play", match(1, seats=[])]
JOINED = [answers(f"POST {PATH}/join", ANY, match(4, prompt=None, receipt=receipt(2))), streams(4)]
RESTORES = {
    "it plays on from a shorter log": Case(
        [PLAY],
        [
            *JOINED,
            shows(match(3, prompt=None)),
            shows(match(2), "?at=2"),
            streams(3, frame(4, match=match(4, status="finished")), END),
        ],
        [4],
    ),
    "unless that has lost a move with a receipt": Case(
        [PLAY], [*JOINED, shows(match(1)), shows(match(1), "?at=1")], ["bad_receipt"]
    ),
}
