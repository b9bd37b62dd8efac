import os
import pty
import re
import select
import signal
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, suppress

import pytest
from click.testing import CliRunner
from werkzeug.serving import make_server

from eonlog.cli import main, remote
from eonlog.client import Client, new_signing_key
from tests.client.wiring import strike_out
from tests.docs.examples import example
from tests.support.processes import EONLOG, clean_environment, eonlog
from tests.support.receiver import Receiver

MATCH_ID = r"match (m_\w+)\."


class Terminal:
    """`eonlog play` on a pseudo-terminal."""

    def __init__(self, line, env):
        self._ours, theirs = pty.openpty()
        self.process = subprocess.Popen(line, stdin=theirs, stdout=theirs, stderr=theirs, env=env)
        os.close(theirs)
        self._unread = ""

    def expect(self, pattern):
        give_up_at = time.monotonic() + 90
        while not (found := re.search(pattern, self._unread)):
            assert time.monotonic() < give_up_at, self._unread
            with suppress(OSError):  # It has exited.
                if select.select([self._ours], [], [], 1)[0]:
                    self._unread += os.read(self._ours, 65536).decode(errors="replace")
                continue
            raise AssertionError(self._unread)
        self._unread = self._unread[found.end() :]
        return found

    def type(self, text):
        os.write(self._ours, text.encode() + b"\n")

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._ours)


@pytest.fixture
def env(server, tmp_path):
    return clean_environment(XDG_STATE_HOME=str(tmp_path), EONLOG_URL=server.url)


@pytest.fixture
def terminal(env):
    with ExitStack() as stack:

        def start(*arguments):
            opened = Terminal([*EONLOG, "play", *arguments], env)
            stack.callback(opened.close)
            return opened

        yield start


@pytest.mark.slow
def test_a_whole_match_with_a_typo_a_break_and_a_check(terminal, env, tmp_path):
    first = terminal("age-of-eon")
    first.expect("Your name")
    first.type("Ada")
    match_id = first.expect(MATCH_ID)[1]
    first.expect(r"Choose your empire[\s\S]*> ")
    first.type("atlantis")
    first.expect(r'"atlantis" is not one of the choices[\s\S]*> ')
    first.type("1")
    first.expect(r"Ada chooses[\s\S]*\]> ")
    first.type("quit")
    first.expect(f"Resume with: eonlog play age-of-eon --join {match_id}")
    assert first.process.wait(30) == 0
    assert [file.stat().st_mode & 0o777 for file in tmp_path.glob("eonlog/players/*/*")] == [0o600]
    assert [file.stat().st_mode & 0o777 for file in tmp_path.glob("eonlog/signing-keys/*/*")] == [0o600]

    second = terminal("age-of-eon")
    second.expect(f"Resuming[\\s\\S]*match {match_id}. You are Ada")
    while second.expect(r"\]> |[a-z]> |The match is over")[0].endswith("> "):
        second.type("")
    commands = second.expect(r"eonlog (export .*)\n +eonlog (verify .*)\n").groups()
    assert second.process.wait(30) == 0
    exported, verified = (eonlog(*line.split(), env=env, cwd=tmp_path) for line in commands)
    assert (exported.returncode, verified.returncode) == (0, 0)
    assert "--player-key" in commands[1]
    assert " signed, 0 unsigned" in verified.stdout


@pytest.mark.slow
def test_it_warns_of_moves_that_it_did_not_sign_and_of_keys_that_it_does_not_have(server, env, terminal):
    with Client(server.url) as script:
        script.sign_up("Ada")
        player = terminal("epoch", "--token", script.token)
        match_id = player.expect(MATCH_ID)[1]
        player.expect(r"\]> ")
        unsigned = f"WARNING: Event {script.act(script.match(match_id))['receipt']['seq']} is a move for your seat"
        player.expect(unsigned)

        def resume(token, *arguments):
            return CliRunner().invoke(main, ["play", "epoch", "--token", token, *arguments], env=env, input="")

        assert unsigned in resume(script.token).stdout
        other = f"{script.token}.{new_signing_key()}"
        elsewhere = resume(other).stdout
        assert "Your seat shows a key that is not here" in elsewhere and "WARNING" not in elsewhere
        script.add_token()
        with_two_devices = resume(script.token).stdout
        assert "is an unsigned move of yours" in with_two_devices and "WARNING" not in with_two_devices
        assert "WARNING" not in resume(other, "--new", "--signed-only").stdout
        assert "takes only moves that are signed" in resume(script.token).stderr


@pytest.mark.slow
def test_a_friend_joins_by_invite_and_their_move_is_told_at_once(terminal, server):
    host = terminal("epoch", "--players", "2", "--private", "--name", "Ada")
    match_id, invite = host.expect(r"Others join with: eonlog play epoch --join (\S+) .*--invite (\w+)\s").groups()
    host.expect("Waiting for 1 more player")
    friend = terminal("epoch", "--join", match_id, "--invite", invite, "--name", "Bo")
    for each in (host, friend):
        each.expect(r"Action \[Done trading\]> ")
    friend.type("")
    host.expect("Bo is done trading")
    host.type("resign")
    host.expect("for good")
    host.type("yes")
    for each in (host, friend):
        each.expect("resignation. Bo wins")
        assert each.process.wait(30) == 0


@pytest.mark.slow
def test_a_challenge_with_a_take_back_a_calling_off_and_a_rematch(terminal, server):
    with Client(server.url) as client:
        bo = client.sign_up("Bo")
        host = terminal("epoch", "--challenge", bo["id"], "--takebacks", "--title", "Friday", "--name", "Ada")
        match_id = host.expect(MATCH_ID)[1]
        host.expect("Waiting for 1 more player")
        friend = terminal("epoch", "--join", match_id, "--token", bo["token"])
        friend.expect("Its title: Friday")
        for each in (host, friend):
            each.expect(r"Action \[Done trading\]> ")
        host.type("undo")
        host.expect(r"You have made no move[\s\S]*> ")
        friend.type("")
        friend.expect(r"Waiting for Ada[\s\S]*> ")
        friend.type("undo")
        host.expect(r'Bo proposes to take a move back. It would undo 1 step.*No card was.*"agree"[\s\S]*> ')
        host.type("agree")
        for each in (host, friend):
            each.expect(r"Bo takes a move back[\s\S]*Action \[Done trading\]> ")
        friend.type("call-off")
        host.expect(r'"agree"[\s\S]*> ')
        host.type("agree")
        again = terminal(*host.expect(r"was cancelled[\s\S]*To play again: eonlog play (.*)\n")[1].split())
        assert again.expect(MATCH_ID)[1] == next(client.challenges())["id"]
        client.decline(client.rematch(match_id))
        again.expect("Bo declines")
        assert [each.process.wait(30) for each in (host, again)] == [0, 0]


@pytest.mark.slow
def test_a_question_that_times_out_is_withdrawn_and_the_seat_can_be_taken_back(terminal, real_world):
    rival = real_world.player("Bo")
    request = {"game": "age-of-eon", "seats": ["open", "open"], "clock": {"seconds": 10}}
    match_id = rival.ok("POST", "/v1/matches", request)["id"]
    http = make_server("127.0.0.1", 0, real_world.app, threaded=True)
    threading.Thread(target=http.serve_forever, daemon=True).start()
    try:
        player = terminal("age-of-eon", "--join", "any", "--name", "Ada", "--url", f"http://127.0.0.1:{http.port}")
        player.expect("Waiting for 1 more player")
        if prompt := rival.ok("POST", f"/v1/matches/{match_id}/join")["prompt"]:
            rival.act(match_id, prompt)
        player.expect(r"Action \[.*\]> ")
        strike_out(real_world, match_id, rival)
        player.expect(r"Press Enter to take your seat back[\s\S]*> ")
        player.type("")
        player.expect(r"\]> ")
        assert rival.match(match_id)["seats"][0]["bot"] is None
    finally:
        http.shutdown()
        http.server_close()


@pytest.mark.slow
def test_the_commands_in_the_docs_start_matches(terminal):
    for number, line in enumerate(example("reference/clients.md", "Playing in the terminal", "sh").splitlines()):
        started = terminal(*line.removeprefix("eonlog play").split())
        if number == 0:
            started.expect("Your name")
            started.type("")
        started.expect(r"You are \w+[\s\S]*> ")
        started.process.send_signal(signal.SIGINT)
        started.expect("Resume with")
        assert started.process.wait(30) == 0


@pytest.mark.slow
def test_piped_answers_are_played_and_their_end_leaves_the_match_to_resume(env):
    played = eonlog("play", "eschaton", input="card zzz\n" + "\n" * 12, env=env)
    assert (played.returncode, "Traceback" in played.stderr) == (0, False)
    assert 'No card has "zzz"' in played.stdout
    assert played.stdout.count("=" * 100) > 3
    assert "Resume with" in played.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("chess", "There is no game"),
        ("epoch --seats 60", "seats"),
        ("epoch --players 3 --seats 2", "do not fit"),
        ("epoch --bots genius", "random"),
        ("epoch --option short", "NAME=VALUE"),
        ("epoch --join m_none", "no such match"),
        ("epoch --join any --new", "do not go with it"),
        ("epoch --challenge p_nobody", "no player with the id"),
        ("epoch --rematch m_1 --decline m_1", "only one of"),
        ("epoch --token eon_wrong", "token is unknown"),
    ],
)
def test_mistakes_end_with_a_plain_message(env, arguments, message):
    result = CliRunner().invoke(main, ["play", *arguments.split()], env=env)
    assert (result.exit_code, message in result.stderr) == (2, True), result.output


def test_commands_say_plainly_when_the_url_is_wrong(monkeypatch):
    monkeypatch.setattr(remote, "_FIRST_REPLY_SECONDS", 2)
    with socket.socket() as closed, socket.create_server(("127.0.0.1", 0)) as silent, Receiver() as stranger:
        closed.bind(("127.0.0.1", 0))
        causes = {
            f"http://127.0.0.1:{closed.getsockname()[1]}": "cannot be reached",
            f"http://127.0.0.1:{silent.getsockname()[1]}": "did not answer in time",
            stranger.url("", "127.0.0.1"): "is not an Eonlog service",
            "no scheme": "is not a service's URL",
        }
        for url, cause in causes.items():
            result = CliRunner().invoke(main, ["export", "m_1", "--url", url, "--token", "eon_secret"])
            assert (result.exit_code, cause in result.stderr) == (2, True), result.output
        assert not any("authorization" in each.headers for each in stranger.received)


@pytest.mark.slow
def test_a_suspended_player_is_told_why_and_can_still_resign(server, env):
    with Client(server.url) as ada:
        token = ada.sign_up("Ada")["token"]
        match = ada.join(ada.create_match("age-of-eon", ["open", "bot:random"], clock=None))
        with server.http(server.token("operator")) as operator:
            operator.patch(
                f"/v1/players/{ada.me()['id']}", json={"suspended": True, "reason": "Adverts"}
            ).raise_for_status()
        time.sleep(1)  # The other API process may trust its cache for that long.
        played = eonlog("play", "age-of-eon", "--token", token, input="1\nresign\nyes\n", env=env)
        assert played.returncode == 0, played.stderr
        assert "You can watch, leave and resign. The reason given: Adverts" in played.stdout
        assert played.stdout.count("Adverts") == 2  # The move was refused too.
        assert ada.match(match)["seats"][0]["resigned"]
