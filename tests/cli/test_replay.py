"""`eonlog matches`, `log`, `replay` and `diff`."""

import csv
import fcntl
import gzip
import io
import json
import os
import pty
import re
import select
import struct
import subprocess
import termios
from dataclasses import replace
from functools import partial

import pytest
from structlog.testing import capture_logs

from eonlog.cli.commands.diff import changes
from eonlog.cli.spreadsheets import csv_line
from eonlog.client import Client
from eonlog.events.redis import redis_keys
from eonlog.games.kit import Pack
from tests.client.wiring import Line
from tests.support.command_line import run, saved
from tests.support.forgery import edited, events_of, first, resigned
from tests.support.logs import GAME_IDS, GAMES, Play, short_log
from tests.support.planting import plant
from tests.support.processes import EONLOG, clean_environment


@pytest.fixture
def world(real_world, monkeypatch):
    monkeypatch.setattr("eonlog.cli.remote.Client", partial(Client, transport=Line(real_world)))
    with capture_logs():  # The service shares this process's output.
        yield real_world


@pytest.fixture
def file(tmp_path):
    return saved(short_log("epoch"), tmp_path)


def lines_of(*arguments):
    return [json.loads(line) for line in run(*arguments, "--json").stdout.splitlines()]


def as_in_a_file(text):
    """A planted match's players have no accounts, so the server takes them for erased. A file cannot know that."""
    return re.sub(r"Erased\s+player", "Seat", text)


def value_of(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


@pytest.mark.parametrize("game", GAME_IDS)
def test_a_file_and_a_match_id_give_the_same_as_get(world, tmp_path, game):
    pack = Pack(GAMES[game].pack, GAMES[game].standard_pack.document | {"name": "mine"})
    play = Play.new(game, pack=pack, key=world.service.keyring.signing_key, event_limit=20)
    export = play.fill_seats().play().export()
    plant(world, export)
    path = saved(export, tmp_path)
    for command, *options in (
        ["log"],
        ["log", "--as", "all", "--csv"],
        ["log", "--as", "1", "--json", "--follow", "--after", "3"],
        ["replay"],
        ["replay", "--at", "1"],
        ["replay", "--at", "12", "--as", "0"],
        ["diff", "4", "15", "--as", "all"],
    ):
        in_file, on_server = (run(command, source, *options).stdout for source in (path, export.match))
        assert in_file.split() == as_in_a_file(on_server).split() != []
    for eyes in ("0", "public", "all"):
        got = world.spectator.match(export.match, f"?at=9&as={eyes}")
        assert value_of("replay", path, "--at", 9, "--as", eyes) == got
    events = world.spectator.ok("GET", f"/v1/matches/{export.match}/events")["items"]
    assert lines_of("log", path) == json.loads(as_in_a_file(json.dumps(events)))


def test_only_a_server_says_that_a_player_is_erased(world, tmp_path):
    export = Play.new("epoch", key=world.service.keyring.signing_key).fill_seats().export()
    plant(world, export)
    for source, name in ((saved(export, tmp_path), "Seat 1"), (export.match, "Erased player 1")):
        scene = run("replay", source, "--at", 3).stdout
        assert f"{name} (p_" in scene
        assert f"{name} joins." in scene


def test_a_hand_is_drawn_and_told_only_for_those_who_may_see_it(file):
    log = short_log("epoch")
    start = first(events_of(log), "match_started")
    drawn = first(start["effects"], "cards_drawn", lambda effect: effect["seen_by"] == [0])
    cards = [GAMES["epoch"].standard_pack.card_names[card] for card in drawn["secret"]["cards"]]
    for eyes, sees in (("0", True), ("all", True), ("1", False), ("public", False)):
        table = run("replay", file, "--at", start["seq"], "--as", eyes).stdout.split("\n\n", 2)[2]
        story = run("log", file, "--type", "match_started", "--as", eyes).stdout
        assert {card in " ".join(text.split()) for card in cards for text in (table, story)} == {sees}


def test_log_filters(file):
    events = events_of(short_log("epoch"))
    timeouts = [event["seq"] for event in events if event["type"] == "timed_out" and event["seat"] == 0]
    assert [event["seq"] for event in lines_of("log", file, "--seat", 0, "--type", "timed_out")] == timeouts != []
    by_effect = lines_of("log", file, "--type", "referee.clocks_stopped", "--type", "match_ended")
    assert [event["type"] for event in by_effect] == ["match_paused", "match_ended"]
    assert "timed_out" in run("log", file, "--type", "timeout").stderr


def test_diff_names_the_smallest_parts(file):
    pause = first(events_of(short_log("epoch")), "match_paused")["seq"]
    found = value_of("diff", file, pause - 1, pause)["changes"]
    assert found[0] == {"path": "status", "before": "running", "after": "paused"}
    assert all(change["path"].endswith("].deadline") and change["after"] is None for change in found[1:])
    assert "status: paused -> running" in run("diff", file, pause, pause - 1).stdout
    assert "nothing differs" in run("diff", file, 5, 5).stdout
    assert list(changes("view", {"seats": [{"hand": ["a"], "n": 1}]}, {"seats": [{"hand": ["b"], "n": 1}]})) == [
        {"path": "view.seats[0].hand", "before": ["a"], "after": ["b"]}
    ]


def test_mistakes_get_a_plain_message(world, file, tmp_path):
    log = short_log("epoch")
    events = events_of(log)
    events[7]["effects"] = [{"type": "cards_drawn", "public": {}}]
    match_id, players = world.start()
    for cause, arguments in {
        "has the events 1 to": ["replay", file, "--at", 0],
        "has the events 1 to 4": ["diff", match_id, 1, 99],
        "a seat from 0 to 1": ["log", file, "--as", "2"],
        "needs a terminal": ["replay", file, "--step"],
        "No such file": ["log", "missing.jsonl"],
        "no such match": ["replay", "m_none"],
        "your own seat": ["replay", match_id, "--as", "1", "--token", players[0].token],
        "damaged at event 8": ["log", saved(edited(log, events[7]), tmp_path, "edited")],
        "`eonlog verify` names": ["log", saved(resigned(log, events), tmp_path, "forged")],
        "such as 90m": ["matches", "--since", "yesterday"],
    }.items():
        assert cause in run(*arguments, status=2).stderr


def test_players_text_stays_text(world):
    eve, operator = world.player(), world.staff("operator")
    # Such a name is refused now, but an earlier release may have stored it.
    world.service.accounts.change(eve.id, lambda account: replace(account, name='=HYPERLINK("x")\u202e'))
    match_id = eve.ok("POST", "/v1/matches", {"game": "age-of-eon", "seats": ["open", "bot:random"]})["id"]
    eve.ok("POST", f"/v1/matches/{match_id}/join", {"entropy": "\x9b2J"})
    operator.ok("POST", f"/v1/matches/{match_id}/pause", {"reason": "\x1b]0;owned\x07\x9b2J\r\n;=1+1"})
    for arguments in (["log", match_id], ["replay", match_id], ["diff", match_id, 1, 4], ["matches"]):
        for form in ((), ("--json",)):
            output = run(*arguments, *form, color=True).stdout
            assert "HYPERLINK" in output
            assert not re.search("[\x1b\x07\x9b\r\u202e]", output)
    table = run("log", match_id, "--csv").stdout
    cells = [cell for each in ",;" for row in csv.reader(io.StringIO(table), delimiter=each) for cell in row]
    assert any(cell.startswith("'=HYPERLINK") for cell in cells)
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)
    assert csv_line(["+1", "-1", "@a", " =a", "\t=a", "a-b", -1]) == b"'+1,'-1,'@a,' =a,\\t=a,a-b,-1\r\n"


def test_a_running_match_with_a_pack_of_its_own_is_drawn(world):
    world.service.packs.store.add(GAMES["epoch"].standard_pack.document | {"name": "mine"})
    match_id, players = world.start("epoch", pack="mine")
    output = run("replay", match_id, "--token", players[0].token).stdout
    hand = players[0].match(match_id)["view"]["seats"][0]["hand"]
    assert all(GAMES["epoch"].standard_pack.card_names[card].split()[-1] in output for card in hand)
    assert "age-of-" not in output.partition("Waiting for")[0]


def test_matches(world):
    old, players = world.start("epoch")
    players[0].ok("POST", f"/v1/matches/{old}/resign")
    players[1].ok("PATCH", "/v1/me", {"name": "Grace"})
    world.clock.advance(7200)
    new, _ = world.start("eons")
    world.clock.advance(1)
    hidden, _ = world.start("eons", visibility="private")
    staff = ("--token", world.staff("auditor").token)

    def ids(*options):
        return [match["id"] for match in value_of("matches", *options)["items"]]

    assert (ids(), ids(*staff), ids(*staff, "--limit", 1)) == ([new, old], [hidden, new, old], [hidden])
    assert ids("--game", "eons") == ids("--status", "running") == ids("--since", "2027-01-01T02:00+01:00") == [new]
    assert ids("--player", players[1].id) == ids("--player", "grace") == ids("--until", "2027-01-01 01:00") == [old]
    assert re.search(f"{old} +epoch +finished .* resignation: won by Grace", run("matches").stdout)

    assert ids("--stuck", *staff) == []
    entry = {"lane": "clock", "error": "KeyError", "failures": 2, "since": 0, "retry_at": 0}
    for match_id in (new, hidden):
        world.redis.hset(redis_keys.stuck(redis_keys.partition_of(match_id)), match_id, json.dumps(entry))
    world.redis.xdel(redis_keys.log(hidden), "2-0")
    world.service.matches.forget(hidden)
    assert ids("--stuck", *staff) == [new, hidden]
    assert re.search(f"{hidden} .* unreadable .*KeyError", run("matches", "--stuck", *staff).stdout)
    assert "token" in run("matches", "--stuck", status=2).stderr


def test_matches_that_ended_in_a_span(world):
    (first, players), (second, rivals), _ = world.start(), world.start(), world.start()
    for match_id, player in ((second, rivals[0]), (first, players[0])):
        world.clock.advance(3600)
        player.ok("POST", f"/v1/matches/{match_id}/resign")
    assert [each["id"] for each in value_of("matches", "--ended-since", "2027-01-01")["items"]] == [first, second]
    assert re.fullmatch(
        f"MATCH .* ENDED .*\n{second} .* 2027-01-01 01:00:00 .*\n",
        run("matches", "--ended-until", "2027-01-01 01:30").stdout,
    )


@pytest.mark.parametrize("role", [None, "auditor"])
def test_a_name_that_fits_several_accounts_is_said_to_and_they_are_told_apart(world, role):
    token = ["--token", world.staff(role).token] if role else []
    old, (elder, _) = world.start()
    world.clock.advance(1)
    shared, players = world.start()
    for player, name in zip((elder, *players), ("ada", "Ada", "ADA"), strict=True):
        player.ok("PATCH", "/v1/me", {"name": name})
    world.player("Adam")
    ids = sorted(each.id for each in (elder, *players))

    told = run("matches", "--player", "Ada", "--limit", 1, *token)
    assert f"3 accounts are called Ada: {', '.join(ids)}." in told.stderr
    assert f"Ada ({players[0].id}), ADA ({players[1].id})" in told.stdout
    found = value_of("matches", "--player", "Ada", *token)
    assert ([each["id"] for each in found["items"]], found["players"]) == ([shared, old], ids)
    alone = run("matches", "--player", "Player 1", *token)
    assert (alone.stderr, old in alone.stdout, "(p_" in alone.stdout) == ("", True, False)


def test_log_tells_each_match_of_a_folder_and_names_a_damaged_file(tmp_path):
    logs = [short_log("eons"), short_log("epoch")]
    (folder := tmp_path / "logs" / "deep").mkdir(parents=True)
    saved(logs[0], folder, "a.jsonl")
    (folder / "c.jsonl.gz").write_bytes(gzip.compress(logs[1].to_bytes()))
    options, ids = ["log", folder.parent, "--type", "match_ended"], [log.match for log in logs]
    assert [(each["match"], each["type"]) for each in lines_of(*options)] == [(each, "match_ended") for each in ids]
    assert [row["match"] for row in csv.DictReader(io.StringIO(run(*options, "--csv").stdout))] == ids

    (folder / "b.jsonl").write_text("torn")
    told = run(*options, status=2)
    assert told.stdout.count("match_ended") == 2 and told.stdout.startswith(f"{ids[0]}:\n")
    assert "b.jsonl" in told.stderr and "1 of the 3" in told.stderr


def test_a_timeout_is_told_with_its_deadline_the_bank_and_the_strike(tally_world, monkeypatch):
    world = tally_world
    monkeypatch.setattr("eonlog.cli.remote.Client", partial(Client, transport=Line(world)))
    match_id, (ada, bo) = world.start("tally", options={"chat": True}, clock={"seconds": 4, "bank": 3})
    for _ in range(3):
        bo.act(match_id, bo.match(match_id)["prompt"])
    for seconds in (4, 7, 4):
        world.clock.advance(seconds)
        world.work()
    told = [line.strip() for line in run("log", match_id, "--seat", 0).stdout.splitlines() if "deadline" in line]
    start = "Time runs out for Player 0. The deadline was 2027-01-01 00:00"
    assert told == [
        f"{start}:04.000 UTC, for a decision that may lapse. It spends no bank and is no strike.",
        f"{start}:11.000 UTC, after the last 3 s of the bank. It is strike 1 of 3.",
        f"{start}:15.000 UTC, with nothing in the bank. It is no further strike, since this turn has had one.",
    ]
    assert told[1] in run("log", match_id, "--csv").stdout
    cold = ada.through(world.another_process()).ok("GET", f"/v1/matches/{match_id}/events?as=public")["items"]
    timeouts = [event["timeout"] for event in cold if event["type"] == "timed_out"]
    assert [(each["bank"], each["strike"], each["strikes"]) for each in timeouts] == [
        (0, False, 0), (3, True, 1), (0, False, 1)
    ]  # fmt: skip
    assert timeouts[1]["deadline"] == "2027-01-01T00:00:11.000Z"


def read_until(descriptor, wanted):
    seen = b""
    while not re.search(wanted, seen.decode(errors="ignore"), re.DOTALL):
        assert select.select([descriptor], [], [], 90)[0], seen
        more = os.read(descriptor, 65536)
        assert more, seen
        seen += more
    return seen.decode(errors="ignore")


@pytest.mark.slow
def test_stepping_by_key_in_a_terminal(file):
    last = len(short_log("epoch").records)
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 12, 100, 0, 0))
    before, env = termios.tcgetattr(theirs), clean_environment(TERM="xterm", LINES="12", COLUMNS="100")
    process = subprocess.Popen([*EONLOG, "replay", file], stdin=theirs, stdout=theirs, stderr=theirs, env=env)
    try:
        read_until(ours, f"event {last} .*q quit")
        for keys, heading in (
            ("\x1b[D", f"event {last - 1} "),
            ("\x1b[H", "event 1 "),
            ("p\x1b[6~\x1bOC", "event 12 "),
            ("98\x7f\r", "event 9 .* the public view"),
            ("v", "event 9 .* seat 0's view"),
            ("\x1b[B", r"\x1b\[H\x1b\[2KSeats: "),
            ("kvv999\r", f"event {last} .* everything"),
        ):
            os.write(ours, keys.encode())
            read_until(ours, f"{heading}.*q quit")
        os.write(ours, b"q")
        read_until(ours, r"\x1b\[\?1049l.*Ended \(resignation\).*wins")
        assert process.wait(60) == 0
        assert termios.tcgetattr(theirs) == before
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


@pytest.mark.slow
def test_follow_prints_each_event_as_it_comes_and_stops_at_the_end(server):
    with server.player() as ada, server.player("Bob") as bob:
        match_id = ada.post("/v1/matches", json={"game": "epoch", "seats": ["open", "open"]}).json()["id"]
        line = [*EONLOG, "log", match_id, "--follow", "--url", server.url]
        process = subprocess.Popen(line, stdout=subprocess.PIPE, env=clean_environment())
        try:
            read_until(process.stdout.fileno(), "match_created")
            ada.post(f"/v1/matches/{match_id}/join")
            read_until(process.stdout.fileno(), "Ada joins")
            bob.post(f"/v1/matches/{match_id}/join")
            bob.post(f"/v1/matches/{match_id}/resign")
            assert "Ada wins" in process.communicate(timeout=60)[0].decode()
            assert process.returncode == 0
        finally:
            process.kill()
            process.wait()
