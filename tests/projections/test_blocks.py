from random import Random

import pytest

from eonlog.projections import blocks
from eonlog.projections.blocks import Span

KEY = "eonlog:{lobby}:lines"


def change(redis, add=(), remove=()):
    for command in [*blocks.changes(redis, KEY, add, remove)]:
        redis.execute_command(*command)


def stored(redis):
    return [line for block in redis.zrange(KEY, 0, -1) for line in blocks.lines_in(block)]


@pytest.mark.parametrize("seed", range(3))
def test_blocks_give_what_a_sorted_list_would(any_redis, monkeypatch, seed):
    """Some lines are the start of others, and removals leave blocks that are nearly empty."""
    monkeypatch.setattr(blocks, "MOST_BYTES", 40)
    random, expected = Random(seed), set()

    def word():
        return "".join(random.choices("ab|é", k=random.randint(1, 5)))

    for turn in range(30):
        add = {word().encode() for _ in range(random.choice([1, 3, 40]))}
        remove = {line for line in sorted(expected) if random.random() < (0.05 if turn % 10 else 0.9)} - add
        change(any_redis, add, remove | {b"never added"})
        expected = expected - remove | add
        assert stored(any_redis) == sorted(expected)

        spans, most = [Span(word(), word()), Span("", "ÿ"), Span("a|", "a|~")], random.randint(1, 30)
        within = [[line for line in sorted(expected) if low <= line.decode() < high] for low, high in spans]
        found = blocks.last_lines(any_redis, KEY, spans, most, line_bytes=random.choice([1, 4]))
        assert found == [line for lines in within for line in lines[-most:]]


def test_lines_that_come_one_by_one_share_blocks_of_bounded_size(any_redis):
    for number in range(400):
        change(any_redis, {b"%063d" % number})
    sizes = [len(blocks.lines_in(block)) for block in any_redis.zrange(KEY, 0, -1)]
    assert sum(sizes) == 400
    assert all(32 <= size <= 64 for size in sizes)
