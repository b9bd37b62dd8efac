"""Every operator's act, with a fault before or after each of its writes."""

from collections import Counter
from itertools import count

import fakeredis
import pytest
from redis.exceptions import ConnectionError

from eonlog.events.redis import redis_keys
from eonlog.events.redis.replicas import _KEYLESS, _READS
from eonlog.events.signing.rotation import rotate_key
from eonlog.events.store.operators_log import Act
from eonlog.events.store.streams import Store
from eonlog.games.registry import Games
from eonlog.service.accounts.records import Role
from tests.support.backups import back_up, restored_copy
from tests.support.cups import Cup
from tests.support.ledgers import resigned_match
from tests.support.logs import GAMES, KEY, short_log
from tests.support.tally import TALLY
from tests.support.world import User, World

WHY = {"reason": "Asked for"}


class Failing(fakeredis.FakeRedis):
    """From one write on, which may still land, it is away until `mend` is called."""

    writes_left, lands, is_away = None, False, False

    def attempt(self, is_write):
        """True if the command is to run, and then to fail."""
        if is_write and self.writes_left is not None and not self.is_away:
            self.writes_left -= 1
            self.is_away = self.writes_left < 0
            if self.is_away and self.lands:
                return True
        if self.is_away:
            raise ConnectionError
        return False

    def execute_command(self, *words, **options):
        is_lost = self.attempt(str(words[0]) not in {*_READS, *_KEYLESS, "b'XRANGE'"})
        reply = super().execute_command(*words, **options)
        if is_lost:
            raise ConnectionError
        return reply

    def mend(self):
        was_away, self.is_away, self.writes_left = self.is_away, False, None
        return was_away


@pytest.fixture
def world(tmp_path, monkeypatch):
    append = Store.append

    async def failing_append(store, *arguments):
        is_lost = isinstance(store.redis, Failing) and store.redis.attempt(True)
        stored = await append(store, *arguments)
        if is_lost:
            raise ConnectionError
        return stored

    monkeypatch.setattr(Store, "append", failing_append)
    return World(Failing(), tmp_path / "data", games=Games([TALLY, GAMES["age-of-eon"]]))


def request(operator, method, path, body=WHY):
    def send():
        reply = operator.request(method, path, json=body)
        if reply.status_code == 503:
            raise ConnectionError
        return reply.json if reply.data else None

    return send


def works(world, token):
    return User(world, token=token).get("/v1/me").status_code == 200


# Each gives the entries that it must leave, how to send it, and a check that it is done, which gets the reply if any.


def suspending_and_renaming(world, operator):
    player = world.player()
    send = request(operator, "PATCH", f"/v1/players/{player.id}", WHY | {"name": "Bea", "suspended": True})

    def is_done(_):
        account = world.service.accounts.get(player.id)
        return (account.name, account.suspended, (account.suspension or {}).get("reason")) == ("Bea", True, "Asked for")

    return ["player_renamed", "player_suspended"], send, is_done


def reinstating(world, operator):
    path = f"/v1/players/{(player := world.player()).id}"
    operator.ok("PATCH", path, WHY | {"suspended": True})
    send = request(operator, "PATCH", path, WHY | {"suspended": False})
    return ["player_reinstated"], send, lambda _: not world.service.accounts.get(player.id).suspended


def allowing_a_pack(world, operator):
    player = world.player()
    world.service.packs.store.add(GAMES["age-of-eon"].standard_pack.document | {"name": "house"})
    send = request(operator, "PATCH", f"/v1/players/{player.id}", WHY | {"packs": ["age-of-eon/house"]})
    return ["packs_allowed"], send, lambda _: world.service.accounts.get(player.id).packs == ["age-of-eon/house"]


def giving_a_token(world, operator):
    player = world.player()

    def is_done(reply):
        return not works(world, player.token) and (reply is None or works(world, reply["token"]))

    return ["token_given"], request(operator, "POST", f"/v1/players/{player.id}/token"), is_done


def making_a_token(world, _):
    name = f"Grace {len([*world.service.accounts.staff()])}"

    def is_done(token):
        made = [each for each in world.service.accounts.staff() if each.name == name]
        return len(made) == 1 and (token is None or works(world, token))

    return ["token_created"], lambda: world.service.accounts.create(Role.AUDITOR, name)[1], is_done


def replacing_a_token(world, _):
    auditor = world.staff("auditor")

    def is_done(reply):
        return works(world, reply["token"]) if reply else bool(world.service.accounts.get(auditor.id).next_token_hash)

    return ["token_replaced"], request(auditor, "POST", "/v1/me/token", None), is_done


def revoking_a_token(world, _):
    other = world.staff("operator")
    return ["token_revoked"], lambda: world.service.accounts.revoke(other.id), lambda _: not works(world, other.token)


def inviting(world, operator):
    before = len(world.service.invitations.usable())

    def is_done(reply):
        invitations = world.service.invitations
        return len(invitations.usable()) == before + 1 and (reply is None or bool(invitations.spending(reply["code"])))

    return ["invitation_created"], request(operator, "POST", "/v1/invitations", {"reason": str(before)}), is_done


def revoking_an_invitation(world, operator):
    made = operator.ok("POST", "/v1/invitations")
    send = request(operator, "DELETE", f"/v1/invitations/{made['id']}", None)
    return ["invitation_revoked"], send, lambda _: not world.service.invitations.spending(made["code"])


def closing_a_report(world, operator):
    report = world.player().ok("POST", "/v1/reports", {"player": world.player("Bo").id, "text": "Rude"})

    def is_done(_):
        return [each.closed_by for each in world.service.reports.search() if each.id == report["id"]] == [operator.id]

    return ["report_closed"], request(operator, "POST", f"/v1/reports/{report['id']}/close"), is_done


def suspending_an_organiser(world, operator):
    player = world.player()
    cup = player.ok("POST", "/v1/tournaments", {"game": "tally", "system": "swiss", "title": "Cup"})["id"]
    send = request(operator, "PATCH", f"/v1/players/{player.id}", WHY | {"suspended": True})
    return ["player_suspended"], send, lambda _: world.service.tournament_logs.read(cup).cancelled


def erasing_a_player(world, operator):
    player = world.player()
    send = request(operator, "DELETE", f"/v1/players/{player.id}")
    return ["player_erased"], send, lambda _: "Asked for" in player.get("/v1/me").text


def _removing_a_title(world, operator, kind, body):
    path = f"/v1/{kind}/{operator.ok('POST', f'/v1/{kind}', body | {'game': 'tally', 'title': 'Spam'})['id']}"

    def is_done(_):
        return "title_removed" in world.another_process().spectator.ok("GET", path)

    return ["title_removed"], request(operator, "DELETE", f"{path}/title"), is_done


def removing_a_matchs_title(world, operator):
    return _removing_a_title(world, operator, "matches", {"seats": ["open", "open"]})


def removing_a_tournaments_title(world, operator):
    return _removing_a_title(world, operator, "tournaments", {"system": "swiss"})


def _intervening(world, operator, command, entry, status):
    match_id, _ = world.start("tally")
    if command == "resume":
        operator.ok("POST", f"/v1/matches/{match_id}/pause", WHY)
    send = request(operator, "POST", f"/v1/matches/{match_id}/{command}")
    return [entry], send, lambda _: operator.match(match_id)["status"] == status


def pausing(world, operator):
    return _intervening(world, operator, "pause", "match_paused", "paused")


def resuming(world, operator):
    return _intervening(world, operator, "resume", "match_resumed", "running")


def rewinding(world, operator):
    match_id, _ = world.start("tally")
    send = request(operator, "POST", f"/v1/matches/{match_id}/rewind", WHY | {"to": 4})
    return ["match_rewound"], send, lambda _: len(world.spectator.match(match_id).get("rewinds", ())) == 1


def cancelling(world, operator):
    return _intervening(world, operator, "cancel", "match_cancelled", "finished")


def cancelling_a_tournament(world, operator):
    cup = Cup(world, 2, start=False)
    send = request(operator, "POST", f"{cup.path}/cancel")
    return ["tournament_cancelled"], send, lambda _: world.service.tournament_logs.read(cup.id).cancelled


def closing_a_damaged_match(world, operator):
    match_id, _ = world.start("tally")
    world.run_tasks("lobby")  # Or each attempt would have more of the lists to write than the last.
    world.redis.xdel(redis_keys.log(match_id), "2-0")
    send = request(operator, "POST", f"/v1/logs/{match_id}/close")
    return ["match_closed"], send, lambda _: world.service.matches.damage.is_closed(match_id)


def importing(world, _):
    export = short_log("age-of-eon", seed=world.service.store.count())

    def send():
        return world.service.importer.import_match(export, [KEY.public_key])

    return ["match_imported"], send, lambda _: world.service.store.head(export.match) == export.records[-1].head


def rotating_the_key(world, _):
    service, before = world.service, len(world.service.keyring.entries)

    def send():
        return rotate_key(world.redis, service.keyring, service.operators_log)

    return ["key_rotated"], send, lambda _: len(service.keyring.entries) == before + 1


def _ruling(world, operator, route, body, entry):
    match_id, _ = resigned_match(world, "tally")
    send = request(operator, "POST", f"/v1/matches/{match_id}/{route}", WHY | body)
    return [entry], send, lambda _: [each["kind"] for each in operator.match(match_id)["rulings"]] == [route]


def voiding(world, operator):
    return _ruling(world, operator, "void", {}, "match_voided")


def correcting_a_result(world, operator):
    return _ruling(world, operator, "result", {"winners": [0]}, "result_corrected")


def _ruling_in_a_tournament(world, operator, path, body, entry):
    cup = Cup(world, 2)
    [table] = cup.finish()["rounds"][0]["tables"]
    send = request(operator, "POST", path.format(cup=cup.path, player=cup.creator.id, **table), WHY | body)
    return [entry], send, lambda _: len(world.service.tournament_logs.read(cup.id).rulings) == 1


def disqualifying(world, operator):
    path = "{cup}/players/{player}/remove"
    return _ruling_in_a_tournament(world, operator, path, {"disqualify": True}, "player_removed")


def ruling_on_a_table(world, operator):
    return _ruling_in_a_tournament(world, operator, "{cup}/tables/{match}/result", {"winners": []}, "table_ruled")


def voiding_a_tables_match(world, operator):
    return _ruling_in_a_tournament(world, operator, "/v1/matches/{match}/void", {}, "match_voided")


ACTS = [
    disqualifying,
    ruling_on_a_table,
    voiding_a_tables_match,
    voiding,
    correcting_a_result,
    suspending_and_renaming,
    reinstating,
    allowing_a_pack,
    giving_a_token,
    making_a_token,
    replacing_a_token,
    revoking_a_token,
    inviting,
    revoking_an_invitation,
    closing_a_report,
    suspending_an_organiser,
    erasing_a_player,
    removing_a_matchs_title,
    removing_a_tournaments_title,
    pausing,
    resuming,
    rewinding,
    cancelling,
    cancelling_a_tournament,
    closing_a_damaged_match,
    importing,
]


def with_each_fault(world, act):
    """Gives, after each attempt that met a fault: the entries that it must leave, those so far, and the rest."""
    operator = world.staff("operator")
    for number in count():
        for lands in (False, True):
            expected, send, is_done = act(world, operator)
            world.service.acts.catch_up()
            start, reply = world.service.operators_log.end().seq, None

            def entries(start=start):
                return [each.event["type"] for each in world.service.operators_log.read(start)]

            world.redis.writes_left, world.redis.lands = number, lands
            try:
                reply, has_replied = send(), True
            except ConnectionError:
                has_replied = False
            if not world.redis.mend():
                assert number > 0
                assert (entries(), is_done(reply)) == (expected, True)
                return
            if has_replied:
                assert (entries(), is_done(reply)) == (expected, True)
            else:
                yield expected, entries, send, is_done


@pytest.mark.parametrize("act", [*ACTS, rotating_the_key])
@pytest.mark.parametrize("worker_is_first", [False, True])
def test_a_retry_leaves_exactly_one_entry_and_the_act_done(world, act, worker_is_first):
    for expected, entries, send, is_done in with_each_fault(world, act):
        if worker_is_first:
            world.run_tasks("acts")
        reply = send()
        assert (entries(), is_done(reply)) == (expected, True)


@pytest.mark.parametrize("act", ACTS)
def test_with_no_retry_a_worker_leaves_both_the_entry_and_the_act_or_neither(world, act):
    outcomes = Counter()
    for expected, entries, _, is_done in with_each_fault(world, act):
        world.run_tasks("acts")
        assert (entries(), is_done(None)) in ((expected, True), ([], False))
        outcomes[bool(entries())] += 1
    assert outcomes[True] and outcomes[False]


def test_an_old_entry_that_is_applied_again_undoes_no_later_one(world):
    operator, player, auditor = world.staff("operator"), world.player(), world.staff("auditor")
    for body in ({"suspended": True}, {"name": "Bea"}, {"suspended": False}):
        operator.ok("PATCH", f"/v1/players/{player.id}", WHY | body)
    given = User(world, token=operator.ok("POST", f"/v1/players/{player.id}/token", WHY)["token"])
    own = User(world, token=given.ok("POST", "/v1/me/token")["token"])
    own.ok("PATCH", "/v1/me", {"name": "Cy"})
    invitation = operator.ok("POST", "/v1/invitations")
    operator.request("DELETE", f"/v1/invitations/{invitation['id']}")
    world.service.accounts.revoke(auditor.id)

    for record in reversed(world.service.operators_log.read()):
        world.service.acts._apply(record.event)

    assert [own.ok("GET", "/v1/me")[each] for each in ("name", "suspended")] == ["Cy", False]
    assert (works(world, given.token), works(world, auditor.token)) == (False, False)
    assert world.service.invitations.usable() == []


def test_the_same_request_twice_gives_two_secrets(world):
    operator = world.staff("operator")
    assert len({operator.ok("POST", "/v1/invitations")["code"] for _ in range(2)}) == 2
    inner = []

    def make_while_a_twin_does(secret):
        if not inner:
            inner.append(world.service.acts.with_secret(["same"], lambda secret: secret))
        return secret

    assert world.service.acts.with_secret(["same"], make_while_a_twin_does) != inner[0]


def test_a_forged_note_or_entry_is_no_act(world):
    operator, player = world.staff("operator"), world.player()
    with world.service.acts.in_another_log() as label:
        honest = label(Act("match_cancelled", {"account": operator.id, "match": "m_a", "seq": 2}))
    forged = honest[:30] + ("A" if honest[30] != "A" else "B") + honest[31:]
    world.redis.xadd(redis_keys.feed(0), {"note": f"m_a 1 2 abcdefgh match_cancelled,{forged},act:,act:W10="})
    effect = f'{{"type":"account_revoked","account":"{player.id}"}}'
    body = f'{{"at":1,"data":{{}},"effects":[{effect}],"seq":2,"type":"token_revoked"}}'
    world.redis.xadd(redis_keys.log("operators"), {"event": body, "seal": "a b c d"}, id="2-0")
    world.redis.xadd(redis_keys.feed(redis_keys.OTHER_LOGS), {"note": "operators 1 2 a token_revoked"})

    world.run_tasks("acts")

    assert works(world, player.token)
    assert world.redis.xlen(redis_keys.log("operators")) == 2


def test_a_restore_finishes_an_act_whose_cut_has_only_the_entry(world, tmp_path, monkeypatch):
    operator, player = world.staff("operator"), world.player()
    with monkeypatch.context() as patched:
        patched.setattr(world.service.acts, "_apply", lambda _: None)
        assert not operator.ok("PATCH", f"/v1/players/{player.id}", WHY | {"name": "Bea", "suspended": True})[
            "suspended"
        ]
    back_up(world, tmp_path / "backup")

    me = player.through(restored_copy(world, tmp_path / "backup")).ok("GET", "/v1/me")

    assert (me["name"], me["suspended"]) == ("Bea", True)
