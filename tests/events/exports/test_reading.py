import gzip
import json
import re
import resource
import sys
from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest

from eonlog.events.exports import reading, saved_json
from eonlog.events.exports.reading import UnreadableExport, read_export, read_receipts
from eonlog.events.exports.writing import Ancestor
from eonlog.referee.verification import verify
from tests.support.forgery import failures
from tests.support.logs import GAMES, Play, short_log
from tests.support.processes import eonlog


@pytest.fixture(scope="module")
def export():
    return Play.fork(short_log("age-of-eon"), 12, event_limit=10).fill_seats().play().export()


@pytest.fixture
def text(export):
    return export.to_bytes().decode()


def values(text):
    return [json.loads(line) for line in text.splitlines()]


def backwards(text):
    lines = (json.loads(line, object_pairs_hook=lambda pairs: dict(pairs[::-1])) for line in text.splitlines())
    return "\n".join(map(json.dumps, lines))


SAVED_FORMS = {
    "as exported": lambda text: text.encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "UTF-16 without a BOM": lambda text: text.encode("utf-16-le"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \t\n")).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "other key order, spacing and escapes": lambda text: backwards(text).replace("/", "\\/").encode(),
    "pretty": lambda text: "\n".join(json.dumps(value, indent=2) for value in values(text)).encode(),
    "one array": lambda text: json.dumps(values(text), indent=1).encode(),
    "exponents": lambda text: re.sub(r'"at":(\d+)000', r'"at":\1e3', text).replace('"v":1}', '"v":1.0}').encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip in parts": lambda text: b"".join(gzip.compress(line.encode()) for line in text.splitlines(True)),
    "all at once": lambda text: gzip.compress(json.dumps(values(text), indent=2).encode("utf-16")),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_every_saved_form_gives_the_same_log(export, text, form):
    read = read_export(SAVED_FORMS[form](text))
    assert read == export
    assert verify(read, GAMES).ok


UNREADABLE = {
    "is empty": [lambda _: b"", lambda _: b"\xef\xbb\xbf \r\n", lambda _: gzip.compress(b"")],
    "is cut short": [
        lambda data: data[:-40],
        lambda data: data[:-2],
        lambda data: data[:100],
        lambda data: data.split(b"\n")[0],
        lambda data: gzip.compress(data)[:-20],
        lambda data: data.decode().encode("utf-16")[:-41],
        lambda data: b"[" + data.strip().replace(b"\n", b",\n"),
    ],
    "is not an Eonlog export": [lambda _: b'{"name": "package"}', lambda _: b"[]", lambda d: d.split(b"\n", 1)[1]],
    "is not JSON at line 1": [lambda _: b"<html>\n</html>", lambda _: b"seq,type"],
    "is not JSON at line 3": [lambda data: b"\n".join([*data.split(b"\n")[:2], b"oops", *data.split(b"\n")[2:]])],
    "is not text": [lambda _: b"\x89PNG\r\n\x1a\n"],
    "is a damaged gzip": [lambda data: gzip.compress(data)[:-8] + bytes(8)],
    "duplicate key in one object: 'seq'": [lambda data: data.replace(b'"seq":3,', b'"seq":9,"s\\u0065q":3,')],
    "duplicate key in one object: 'v'": [lambda data: data.replace(b'"v":1}', b'"v":2,"v":1}')],
    "it holds NaN": [lambda data: data.replace(b'"seq":3,', b'"seq":NaN,')],
    "100 digits": [lambda data: data.replace(b'"seq":3,', b'"seq":' + b"9" * 5000 + b",")],
    "nested too deeply": [lambda _: b"[" * 100_000],
    "'eonlog/2'": [lambda data: data.replace(b"eonlog/1", b"eonlog/2")],
    "second header at line 12": [lambda data: data + data],
    "other than a record at line 12": [lambda data: data + b"7"],
    "no usable `keys`": [lambda data: data.replace(b'"keys":{', b'"keys":{"a":1,', 1)],
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_an_unreadable_file_is_refused_with_its_cause(export, cause):
    for spoil in UNREADABLE[cause]:
        with pytest.raises(UnreadableExport, match=re.escape(cause)):
            read_export(spoil(export.to_bytes()))


@pytest.mark.parametrize(
    "value",
    ["1.5", "2.0", "1e3", "-0", str(2**53), str(2**64), '{"\u00e9":1}', '"\u00e9"', '"\\ud800"', "[" * 300 + "]" * 300],
)
def test_a_line_means_the_same_whether_or_not_it_is_spaced_as_eonlog_writes_it(text, value):
    tight = text.replace('"v":1}', f'"v":{value}}}')
    assert read_export(tight.encode()) == read_export(tight.replace('{"event":', '{ "event":').encode())


def test_a_line_as_eonlog_writes_it_is_spared_the_careful_parser(monkeypatch):
    log, parsed = short_log("age-of-eon"), []
    monkeypatch.setattr(reading, "_record", lambda *given: parsed.append(given))
    monkeypatch.setattr(saved_json, "_PIECE", 2**20)
    assert (read_export(log.to_bytes()), parsed) == (log, [])


@pytest.mark.parametrize("piece", [4, 61, 1000])
def test_it_does_not_matter_where_the_window_ends(export, text, monkeypatch, piece):
    def causes():
        for spoil in (spoil for spoils in UNREADABLE.values() for spoil in spoils):
            with pytest.raises(UnreadableExport) as refusal:
                read_export(spoil(export.to_bytes()))
            yield refusal.value.cause

    expected = list(causes())
    monkeypatch.setattr(saved_json, "_PIECE", piece)
    assert list(causes()) == expected
    assert [read_export(SAVED_FORMS[form](text)) for form in ("exponents", "all at once")] == [export] * 2


@pytest.mark.parametrize(
    ("limit", "most", "more", "cause"),
    [
        ("MOST_DELIMITERS", 5000, b"[" + b"{}," * 2500 + b"{}]", "5,000 commas and opening brackets"),
        ("MOST_VALUES", 50, b'{"event": {}}' * 50, "50 records"),
        ("MOST_VALUE_LENGTH", 50_000, b'{"event": {"a": "' + b"a" * 50_000 + b'"}}', "line 12 that is longer"),
        ("MOST_VALUE_BRACKETS", 1000, b'{"event": {"a": [' + b"[]," * 998 + b"0]}}", "1,000 opening brackets"),
    ],
    ids=["delimiters", "records", "length", "brackets"],
)
def test_a_file_past_a_limit_is_refused_with_it(export, monkeypatch, limit, most, more, cause):
    monkeypatch.setattr(saved_json, limit, most)
    assert read_export(export.to_bytes()) == export
    with pytest.raises(UnreadableExport, match=cause):
        read_export(export.to_bytes() + more)


def test_a_forks_ancestors_may_be_longer_than_any_one_value(export, monkeypatch):
    fork = replace(export, parents=[Ancestor(export.match, export.records * 20)])
    monkeypatch.setattr(saved_json, "MOST_VALUE_LENGTH", 50_000)
    assert fork.to_bytes().index(b"\n") > 100_000
    assert read_export(fork.to_bytes()) == fork


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux keeps to a cap on memory")
@pytest.mark.parametrize(
    ("start", "filling", "mebibytes"),
    [('{"a": [', "{},", 120), ('{"a": [', "[[[[[[[[]]]]]]]],", 25), ('{"a": "\U0001f3b2', "a", 120), ("", " ", 200)],
)
def test_verify_refuses_a_swollen_file_under_a_cap_on_memory(tmp_path, start, filling, mebibytes):
    mebibyte = gzip.compress((filling * (2**20 // len(filling))).encode())
    (path := tmp_path / "swollen.gz").write_bytes(gzip.compress(start.encode()) + mebibyte * mebibytes)
    refusal = eonlog("verify", path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29)))
    assert (refusal.returncode, "the limit of" in refusal.stderr) == (2, True), refusal.stderr


def test_a_gzip_is_not_unpacked_past_the_limit(monkeypatch):
    monkeypatch.setattr(saved_json, "MOST_BYTES", 2**20)
    # Whole, it would be 800 MiB, and end in a fault that is never reached.
    with pytest.raises(UnreadableExport, match="unpacks to more than the limit of 1 MiB"):
        read_export(gzip.compress(bytes(2**23)) * 100 + b"not gzip")
    with pytest.raises(UnreadableExport, match="larger than the limit of 1 MiB"):
        read_export(b" " * (2**20 + 1))


@pytest.mark.parametrize("value", ["1.5", "1e999", "1.00000000000000000001", '"\\ud800"', '{"\u00e9":1}', "9" * 30])
def test_a_value_outside_the_subset_fails_at_its_event(text, value):
    lines = text.splitlines()
    lines[4] = lines[4].replace('"v":1}', f'"v":{value}}}')
    assert failures(verify(read_export("\n".join(lines).encode()), GAMES).checks) == {"chain": 4}


@pytest.mark.parametrize("depth", [200, 300, *range(880, 1000, 12)])
def test_deep_nesting_is_refused_or_fails_a_check(text, depth):
    nest = "[" * depth + "]" * depth
    for old, new in (('"seq":3,', f'"seq":{nest},'), ('"name":"standard"', f'"name":{nest}')):
        with suppress(UnreadableExport):
            assert not verify(read_export(text.replace(old, new).encode()), GAMES).ok


@pytest.mark.slow
def test_no_changed_byte_goes_unnoticed_or_raises(export):
    data, random = export.to_bytes(), Random(0)
    for _ in range(300):
        at = random.randrange(len(data))
        try:
            read = read_export(data[:at] + random.choice('0a"{}[],:\\-e\x00').encode() + data[at + 1 :])
        except UnreadableExport:
            continue
        same_log = (read.records, read.parents, read.pack) == (export.records, export.parents, export.pack)
        assert verify(read, GAMES, keys=export.keys).ok == (same_log and read.match == export.match)


def test_receipts_come_alone_in_lines_in_an_array_or_in_a_reply(export):
    one, two = (record.receipt(export.match) for record in export.records[:2])
    assert read_receipts(json.dumps(one, indent=2).encode("utf-16")) == [one]
    assert read_receipts(f"{json.dumps(one)}\r\n\r\n{json.dumps(two)}".encode()) == [one, two]
    assert read_receipts(json.dumps([one, {"id": export.match, "receipt": two}]).encode()) == [one, two]
    with pytest.raises(UnreadableExport, match="no event's number"):
        read_receipts(json.dumps(one | {"seq": 10**30}).encode())
    with pytest.raises(UnreadableExport, match="no receipt at line 2"):
        read_receipts(f"{json.dumps(one)}\n{json.dumps(two | {'seq': '2'})}".encode())
