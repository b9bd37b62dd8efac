"""Quick finished matches, and what someone with Redis and the key can do to them and to the ledger."""

from eonlog.events.ledger import entries as stored
from eonlog.events.ledger.checkpoints import Checkpoint, open_checkpoint
from eonlog.events.ledger.entries import Ledger
from eonlog.events.redis import redis_keys
from eonlog.projections import match_index

GAMES = ["epoch", "age-of-eon", "eons", "eschaton"]


def resigned_match(world, game="age-of-eon", moves=False, **request):
    """A match that its last seat wins, since all the others resign. Gives its id and players.

    With `moves`, everyone first makes a move, so that it counts for the ratings."""
    seats = ["open"] * world.service.games[game].seats[0]
    match_id, players = world.start(game, seats, **request)
    if moves:
        let_everyone_move(world, match_id, players)
    world.clock.advance(1)
    for player in players[:-1]:
        player.ok("POST", f"/v1/matches/{match_id}/resign")
    return match_id, players


def let_everyone_move(world, match_id, players):
    waiting = [player for player in players if player]
    while waiting:
        asked = [(player, prompt) for player in filter(None, players) if (prompt := player.match(match_id)["prompt"])]
        for player, prompt in asked[:1]:
            assert player.act(match_id, prompt).status_code == 200
            waiting = [each for each in waiting if each is not player]
        if not asked:
            world.work()


def entered(world, count, game="age-of-eon", **options):
    match_ids = [resigned_match(world, game, **options)[0] for _ in range(count)]
    world.run_tasks("ledger")
    return match_ids


def served_checkpoint(world):
    keys = [key["public_key"] for key in world.spectator.ok("GET", "/v1/keys")["items"]]
    return open_checkpoint(world.spectator.get("/v1/ledger/checkpoint").text, keys)


def entries_of(world):
    ledger = Ledger(world.redis)
    return ledger.entries(range(ledger.tree().size))


def rewrite_ledger(world, entries):
    """Another tree under the same origin, signed with the real key."""
    ledger = Ledger(world.redis)
    origin = ledger.tree().origin
    world.redis.delete(stored.HEAD, stored.ENTRIES, stored.INDEXES, stored.NODES)
    world.redis.hset(stored.HEAD, "tree", f"{origin} 0")
    for entry in entries:
        world.redis.hdel(stored.INDEXES, entry.match)
        ledger.append([entry])
    forged = Checkpoint(origin, len(entries), ledger.root(len(entries)))
    ledger.publish(ledger.tree(), forged.signed(world.service.keyring.signing_key))


def delete_log(world, match_id):
    world.redis.delete(redis_keys.log(match_id))
    world.redis.hdel(redis_keys.heads(redis_keys.partition_of(match_id)), match_id)
    world.service.matches.forget(match_id)


def unlist(world, match_id):
    world.run_tasks("lobby")
    world.redis.hdel(match_index.ROWS, match_id)


def snapshot(redis):
    return {key: redis.dump(key) for key in redis.scan_iter()}


def roll_back(redis, saved):
    redis.flushall()
    for key, value in saved.items():
        redis.restore(key, 0, value)
