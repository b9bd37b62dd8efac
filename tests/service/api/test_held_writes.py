import asyncio

from eonlog.service.api.held_writes import HeldWrites


class Socket:
    def __init__(self):
        self.calls = []
        self.write = self.calls.append

    def close(self):
        self.calls.append("closed")

    def is_closing(self):
        return "closed" in self.calls


def sent_after(use):
    """What the socket had been given when `use` returned, and after the loop's next round."""

    async def run():
        socket = Socket()
        use(HeldWrites(socket, asyncio.get_running_loop()))
        at_once = socket.calls[:]
        await asyncio.sleep(0)
        return at_once, socket.calls

    return asyncio.run(run())


def test_writes_of_one_round_go_out_together():
    assert sent_after(lambda held: (held.write(b"head"), held.write(b"body"))) == ([], [b"headbody"])


def test_closing_sends_what_is_held_first():
    assert sent_after(lambda held: (held.write(b"bye"), held.close(), held.write(b"late")))[1] == [b"bye", "closed"]


def test_a_large_write_is_not_held_so_that_a_slow_reader_holds_back_the_writer():
    assert sent_after(lambda held: (held.write(b"a"), held.write(bytes(40_000))))[0] == [b"a" + bytes(40_000)]
