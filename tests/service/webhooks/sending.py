WEBHOOK = "/v1/me/webhook"
QUEUEING = ("webhook-turns", "webhook-endings")


def subscribe(world, url, **body):
    player = world.player()
    player.secret = player.ok("PUT", WEBHOOK, {"url": url, **body})["secret"]
    return player


def start(world, player, **request):
    """A match that waits for the player."""
    match = player.ok("POST", "/v1/matches", {"game": "age-of-eon", "seats": ["open", "bot:random"], **request})
    player.ok("POST", f"/v1/matches/{match['id']}/join")
    world.work()
    return player.match(match["id"])


def send(world):
    world.run_tasks(*QUEUEING, "webhook-sending")
    world.workplace.courier.wait()


def send_test(world, player):
    """The outcome of one attempt."""
    queued = player.ok("POST", f"{WEBHOOK}/test")
    send(world)
    attempt = player.ok("GET", WEBHOOK)["last_attempt"]
    assert attempt["id"] == queued["id"]
    return attempt
