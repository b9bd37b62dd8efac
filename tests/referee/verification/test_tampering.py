"""The table in docs/reference/proof.md. Each test names every check that fails, and the event at which it does."""

from copy import deepcopy
from dataclasses import replace
from hashlib import sha256
from random import Random

import orjson
import pytest

from eonlog.events.canonical import digest
from eonlog.events.exports.reading import read_export
from eonlog.events.signing.signatures import SigningKey
from eonlog.games.kit.chance import Chance
from eonlog.games.kit.effects import store
from eonlog.referee import commands, duties, looks
from eonlog.referee.drafting import chance_of
from eonlog.referee.effects import OutageCredited, SecretsRead, StandInSeated
from eonlog.referee.rewinds import rewind
from eonlog.referee.verification import verify
from tests.support.forgery import another, change, edited, events_of, failures, first, places, rechained, resigned
from tests.support.logs import GAME_IDS, GAMES, KEY, Play, eventful, short_log

OTHER_KEY = SigningKey(b"x" * 32)


@pytest.fixture(params=GAME_IDS)
def game(request):
    return request.param


@pytest.fixture
def log(game):
    return short_log(game)


@pytest.fixture
def events(log):
    return events_of(log)


def caught(export, **options):
    """Through a file, as an auditor would get it."""
    verdict = verify(read_export(export.to_bytes()), GAMES, keys=[KEY.public_key], **options)
    assert verdict.ok == (not failures(verdict.checks))
    return failures(verdict.checks)


def by_player(event):
    return event["data"]["by"] == "player"


class TestWithoutTheKey:
    def test_any_one_field_of_an_event_changed(self, log, events):
        one_of_each_type = {event["type"]: event["seq"] for event in reversed(events)}
        for seq in one_of_each_type.values():
            paths = list(places(events[seq - 1]))
            deep = [path for path in paths if len(path) > 1]
            for path in [path for path in paths if len(path) == 1] + Random(seq).sample(deep, min(4, len(deep))):
                event = log.records[seq - 1].event
                change(event, path, another)
                forged = replace(log.records[seq - 1], body=orjson.dumps(event, option=orjson.OPT_SORT_KEYS))
                # No rules are installed, since a sound log up to the edit is not what this test is about.
                records = [*log.records[: seq - 1], forged, *log.records[seq : seq + 1]]
                assert failures(verify(replace(log, records=records), {}).checks)["chain"] == seq, path

    def test_one_edit_fails_one_check(self, log, events):
        action = first(events, "action_taken")
        assert caught(edited(log, action | {"at": action["at"] + 1})) == {"chain": action["seq"]}

    @pytest.mark.parametrize(("field", "check"), [("hash", "chain"), ("key", "signatures"), ("sig", "signatures")])
    def test_a_field_of_a_record_changed(self, log, field, check):
        records = list(log.records)
        records[6] = replace(records[6], **{field: another(getattr(records[6], field))})
        assert caught(replace(log, records=records)) == {check: 7}

    def test_an_event_dropped(self, log):
        assert caught(replace(log, records=[*log.records[:6], *log.records[7:]])) == {"chain": 7}

    def test_an_event_doubled(self, log):
        assert caught(replace(log, records=[*log.records[:7], *log.records[6:]])) == {"chain": 8}

    def test_two_events_swapped(self, log):
        records = list(log.records)
        records[6], records[7] = records[7], records[6]
        assert caught(replace(log, records=records)) == {"chain": 7}

    def test_an_event_taken_from_another_match(self, game, log):
        stranger = Play.new(game, seed=9).fill_seats().play(6).export().records[6]
        assert caught(replace(log, records=[*log.records[:6], stranger, *log.records[7:]])) == {"chain": 7}

    def test_a_log_passed_off_as_another_match(self, log):
        assert caught(replace(log, match="m_other")) == {"chain": 1}

    @pytest.mark.parametrize("cut", [1, 5])
    def test_a_finished_matchs_tail_cut(self, log, cut):
        assert caught(replace(log, records=log.records[:-cut])) == {"ending": len(log.records) - cut}

    def test_the_chain_recomputed_after_an_edit(self, log, events):
        action = first(events, "action_taken")
        action["at"] += 1
        assert caught(rechained(log, events)) == {"signatures": action["seq"]}

    def test_all_signed_again_with_a_key_put_in_the_header(self, log, events):
        forged = replace(resigned(log, events, OTHER_KEY), keys={OTHER_KEY.id: OTHER_KEY.public_key})
        assert caught(forged) == {"signatures": 1}
        assert verify(forged, GAMES).ok, "which is why the header's keys are only the file's own word"

    def test_a_header_that_gives_the_real_keys_id_to_another_key(self, log, events):
        records = [replace(record, key=KEY.id) for record in resigned(log, events, OTHER_KEY).records]
        forged = replace(log, records=records, keys={KEY.id: OTHER_KEY.public_key})
        assert failures(verify(forged, GAMES).checks) == {"signatures": 1}

    def test_the_pack_changed(self, log):
        pack = deepcopy(log.pack)
        change(pack, list(places(pack["contents"], ("contents",)))[-1], another)
        assert caught(replace(log, pack=pack)) == {"pack": 1}


class TestWithTheKey:
    def test_the_forger_leaves_no_trace_of_its_own(self, log, events):
        events[0]["data"]["creator"] = "p_someone"
        forged = resigned(log, events)
        assert all(a.hash != b.hash for a, b in zip(forged.records, log.records, strict=True))
        assert caught(forged) == {}

    def test_a_stacked_deck(self, game):
        stacked_at = []

        class Stacked(Chance):
            def shuffle(self, cards):
                stacked_at.append(play.match.seq)
                return super().shuffle(cards)[::-1]

        play = Play.new(game)
        honest = Play.new(game).fill_seats().play(12).export()
        play.sources = replace(play.sources, chance=lambda match: Stacked(chance_of(match)._key, match.chance_uses))
        play.fill_seats().play(12).run(commands.cancel, "")
        forged = play.export()
        dealt = next(a.seq for a, b in zip(forged.records, honest.records, strict=False) if a.hash != b.hash)
        assert dealt > stacked_at[0]
        assert caught(forged) == {"rules": dealt}

    def test_another_seed(self, log, events):
        events[0]["effects"][0]["secret"]["seed"] = events[-1]["data"]["seed"] = "ab" * 32
        assert caught(resigned(log, events)) == {"seed": 1}

    def test_another_seed_shown_at_the_end(self, log, events):
        events[-1]["data"]["seed"] = "ab" * 32
        assert caught(resigned(log, events)) == {"seed": len(events)}

    def test_another_seed_with_its_own_commitment(self, log, events):
        # Age of EON starts with a coin toss, which half of all seeds would give alike.
        found = set()
        for seed in (bytes([byte]) * 32 for byte in range(6)):
            events = events_of(log)
            events[0]["effects"][0]["secret"]["seed"] = events[-1]["data"]["seed"] = seed.hex()
            events[0]["data"]["commitment"] = sha256(seed).hexdigest()
            ((check, seq),) = caught(resigned(log, events)).items()
            assert check == "rules"
            assert events[seq - 1]["draws"]
            found.add(seq)
        assert min(found) == first(events, "match_started")["seq"]

    def test_a_players_entropy_changed(self, log, events):
        join = first(events, "player_joined", lambda event: "entropy" in event["data"])
        join["data"]["entropy"] = join["effects"][0]["public"]["entropy"] = "the operator's choice"
        ((check, seq),) = caught(resigned(log, events)).items()
        assert check == "rules"
        assert seq in [event["seq"] for event in events if "draws" in event][:2]

    @pytest.mark.parametrize(
        "edit",
        [{"action": "win"}, {"args": {"extra": 1}}, {"by": "bot"}, {"by": "operator"}, {"prompt": "1-0-0"}],
        ids=str,
    )
    def test_an_illegal_action(self, log, events, edit):
        action = first(events, "action_taken", by_player)
        action["data"] |= edit
        assert caught(resigned(log, events)) == {"actions": action["seq"]}

    def test_a_stand_ins_action_passed_off_as_the_players(self, game):
        play = Play.new(game).fill_seats()
        play.idle(0, until=lambda: play.match.seats[0].bot)
        play.play(until=lambda: play.events[-1].event["data"].get("by") == "bot")
        events = events_of(play.export())
        events[-1]["data"]["by"] = "player"
        assert caught(resigned(play.export(), events), allow_unfinished=True) == {"actions": len(events)}

    def test_an_action_during_a_pause(self, log, events):
        resume = first(events, "match_resumed")
        action = first(events, "action_taken", lambda event: event["seq"] > resume["seq"])
        events[resume["seq"] - 1] = action | {"at": resume["at"], "salt": "0" * 32}
        assert caught(resigned(log, events[: resume["seq"]]), allow_unfinished=True) == {"actions": resume["seq"]}

    def test_an_effect_left_out(self, log, events):
        action = first(events, "action_taken", lambda event: event["effects"])
        action["effects"].pop()
        assert caught(resigned(log, events)) == {"rules": action["seq"]}

    def test_a_secret_shown_to_another_seat(self, log, events):
        event = next(event for event in events[1:] if any("secret" in effect for effect in event["effects"]))
        next(effect for effect in event["effects"] if "secret" in effect)["seen_by"] = [0, 1]
        assert caught(resigned(log, events)) == {"rules": event["seq"]}

    @pytest.mark.parametrize("path", [("scores", 0), ("winners", 0), ("reason",)], ids=str)
    def test_a_changed_outcome(self, log, events, path):
        change(events[-1]["data"]["outcome"], path, another)
        assert caught(resigned(log, events)) == {"rules": len(events)}

    def test_a_match_ended_in_mid_play(self, log, events):
        end = events[-1] | {"at": events[9]["at"]}
        assert caught(resigned(log, [*events[:10], end])) == {"rules": 11}

    def test_a_timeout_one_millisecond_early(self, log, events):
        timeout = first(events, "timed_out")
        timeout["at"] = timeout["data"]["deadline"] = timeout["data"]["deadline"] - 1
        assert caught(resigned(log, events)) == {"clocks": timeout["seq"]}

    def test_a_timeout_that_ignores_a_pause(self, game):
        play = Play.new(game).fill_seats()
        play.run(commands.pause, "")
        play.now += 5000
        play.run(commands.resume, "")
        play.now = duties.clock_due(play.match)
        (timeout,) = play.run(duties.keep_time)
        events = events_of(play.export())
        events[-1]["at"] = events[-1]["data"]["deadline"] = play.now - 5000
        assert caught(resigned(play.export(), events), allow_unfinished=True) == {"clocks": timeout.event["seq"]}

    def test_a_wrong_deadline(self, log, events):
        timeout = first(events, "timed_out")
        timeout["data"]["deadline"] -= 1
        assert caught(resigned(log, events)) == {"clocks": timeout["seq"]}

    def test_a_timeout_that_plays_something_other_than_the_default(self, log, events):
        timeout = first(events, "timed_out")
        timeout["data"]["action"] = "other"
        assert caught(resigned(log, events)) == {"actions": timeout["seq"]}

    def test_time_going_backwards(self, log, events):
        action = first(events, "action_taken")
        action["at"] = events[action["seq"] - 2]["at"] - 1
        assert caught(resigned(log, events)) == {"clocks": action["seq"]}

    def test_an_extension_with_no_outage(self, log, events):
        extension = first(events, "deadline_extended")
        extension["at"] = extension["data"]["missed"] + 10_000
        assert caught(resigned(log, events)) == {"clocks": extension["seq"]}

    @pytest.mark.parametrize(
        "forged",
        [
            lambda start, until: [(until - 10_000, until)],
            lambda start, until: [(start, until + 1)],
            lambda start, until: [(start, until), (start, until)],
            lambda start, until: [(start + 1, until)],
            lambda start, until: [(0, until)],
            lambda start, until: [(str(start), until)],
            lambda start, until: [],
        ],
        ids=["short", "unended", "doubled", "less-than-credited", "before-the-match", "no-time", "none"],
    )
    def test_a_credit_for_an_outage_that_cannot_have_been(self, log, events, forged):
        credit = first(events, "outage_credited")
        (true,) = credit["data"]["outages"]
        credit["data"]["outages"] = [{"from": a, "until": b} for a, b in forged(true["from"], true["until"])]
        assert caught(resigned(log, events)) == {"clocks": credit["seq"]}

    @pytest.mark.parametrize(("by", "later"), [(10_000, 0), (-3_600_000, 0), (2**50, 0), (3_600_000, 1)])
    def test_a_clock_set_back_as_none_can_be(self, log, events, by, later):
        correction = first(events, "clock_set_back")
        correction["data"]["by"] = correction["effects"][0]["public"]["milliseconds"] = by
        correction["at"] += later
        assert caught(resigned(log, events)) == {"clocks": correction["seq"]}

    def test_a_credit_under_referee_1(self, game):
        play = Play.new(game, referee=1).fill_seats()
        play.now += 70_000
        data = {"outages": [{"from": play.match.at, "until": play.now}]}
        play.run(lambda draft: draft.write("outage_credited", None, data, [OutageCredited(70_000)]))
        assert caught(play.export(), allow_unfinished=True) == {"clocks": play.match.seq}

    def test_a_second_extension(self, game):
        play = Play.new(game).fill_seats()
        seat = play.asked_players()[0]
        for _ in range(2):
            play.now = play.match.deadline(seat) + 60_000
            play.run(commands.extend_deadline, seat)
        assert caught(play.export(), allow_unfinished=True) == {"clocks": play.match.seq}

    def test_a_match_abandoned_before_its_thirty_days(self, game):
        play = Play.new(game, clock=None).fill_seats()
        play.now += 30 * 24 * 3600 * 1000 - 1
        play.run(commands.abandon)
        assert caught(play.export()) == {"clocks": play.match.seq}

    def test_a_resolution_while_a_seat_was_awaited(self, game):
        play = Play.new(game).fill_seats()
        play.run(lambda draft: draft.write("phase_resolved", None, {"phase": GAMES[game].phase(draft.match.state)}))
        assert caught(play.export(), allow_unfinished=True) == {"rules": play.match.seq}

    def test_a_bots_seat_resigned(self, game):
        play = Play.new(game, ("open", "bot:random")).fill_seats()
        resignation, _ = play.run(commands.resign, 1)
        assert caught(play.export()) == {"actions": resignation.event["seq"]}

    def test_events_after_the_end(self, log, events):
        again = events[-1] | {"salt": "0" * 32}
        assert caught(resigned(log, [*events, again])) == {"ending": len(events) + 1}

    def test_an_event_of_an_unknown_type(self, log, events):
        events[7]["type"] = "cards_adjusted"
        assert caught(resigned(log, events)) == {"rules": 8}

    def test_a_pack_that_the_game_refuses(self, log, events):
        pack = deepcopy(log.pack)
        pack["contents"] = {name: [] if isinstance(v, list) else v for name, v in pack["contents"].items()}
        events[0]["data"]["pack_hash"] = digest(pack)
        assert caught(replace(resigned(log, events), pack=pack)) == {"pack": 1}


class TestReceipts:
    def test_a_legal_but_different_history(self, game):
        real, forged = Play.new(game).fill_seats().play(5), Play.new(game).fill_seats().play(5)
        agreed = real.match.seq
        real.play(5)
        forged.run(commands.resign, 0)
        receipts = [record.receipt(real.match.id) for record in real.export().records]
        assert caught(forged.export()) == caught(forged.export(), receipts=receipts[:agreed]) == {}
        assert caught(forged.export(), receipts=receipts) == {"receipts": agreed + 1}

    def test_an_unfinished_matchs_tail_cut(self, game):
        whole = eventful(game).export()
        cut, receipt = replace(whole, records=whole.records[:-3]), whole.records[-2].receipt(whole.match)
        assert caught(cut, allow_unfinished=True) == caught(whole, allow_unfinished=True, receipts=[receipt]) == {}
        assert caught(cut, allow_unfinished=True, receipts=[receipt]) == {"receipts": receipt["seq"]}

    @pytest.mark.parametrize(
        ("field", "cause"),
        [("hash", "false signature"), ("sig", "false signature"), ("key", "trusted"), ("match", "another match")],
    )
    def test_a_false_receipt_is_not_held_against_the_history(self, field, cause):
        log = short_log("age-of-eon")
        receipt = log.records[5].receipt(log.match)
        fault = verify(log, GAMES, receipts=[receipt | {field: another(receipt[field])}]).fault
        assert (fault["name"], fault["seq"]) == ("receipts", 6)
        assert cause in fault["detail"]


class TestLooks:
    @pytest.fixture
    def log(self, game):
        """Its event 5 is a look."""
        play = Play.new(game).fill_seats()
        play.run(looks.mark, "o_0")
        play.run(commands.resign, 0)
        return play.export()

    def test_one_removed_or_inserted_without_the_key(self, log):
        *before, look, resignation, end = log.records
        assert caught(replace(log, records=[*before, resignation, end])) == {"chain": 5}
        assert caught(replace(log, records=[*before, look, resignation, look, end])) == {"chain": 7}

    @pytest.mark.parametrize("accounts", [[], ["o_1"], ["o_0", "o_1"]], ids=["removed", "renamed", "inserted"])
    def test_one_removed_renamed_or_inserted_with_the_key(self, log, events, accounts):
        events[4:5] = [events[4] | {"data": {"account": account}} for account in accounts]
        receipt = log.records[5].receipt(log.match)
        assert caught(resigned(log, events), receipts=[receipt]) == {"receipts": 6}

    def test_one_that_changes_the_table(self, log, events):
        events[4]["effects"].append(store(StandInSeated(1, "random")))
        assert caught(resigned(log, events)) == {"rules": 5}

    def test_one_with_no_operator(self, log, events):
        events[4]["data"] = {}
        assert caught(resigned(log, events)) == {"actions": 5}

    def test_a_second_within_ten_minutes(self, log, events):
        events.insert(5, dict(events[4]))
        assert caught(resigned(log, events)) == {"actions": 6}

    def test_one_under_referee_2(self, game):
        play = Play.new(game, referee=2).fill_seats()
        play.run(lambda draft: draft.write("secrets_read", None, {"account": "o_0"}, [SecretsRead()]))
        assert caught(play.export(), allow_unfinished=True) == {"actions": 5}


class TestForks:
    @pytest.fixture
    def fork(self, log):
        return Play.fork(log, 12, event_limit=10).fill_seats().play().export()

    def test_the_ancestors_left_out(self, fork):
        assert caught(replace(fork, parents=[])) == {"parents": 1}

    def test_an_ancestor_cut_at_another_event(self, fork):
        parent = replace(fork.parents[0], records=fork.parents[0].records[:-1])
        assert caught(replace(fork, parents=[parent])) == {"parents": 1}

    def test_ancestors_given_to_a_match_that_is_no_fork(self, log, fork):
        assert caught(replace(log, parents=fork.parents)) == {"parents": 1}

    def test_a_fork_of_a_log_that_broke_the_rules(self, log, events):
        action = first(events, "action_taken")
        action["data"]["action"] = "win"
        fork = Play.fork(resigned(log, events), 12, event_limit=10).fill_seats().play().export()
        assert caught(fork) == {"parents": 1}
        assert f"`actions` at its event {action['seq']}" in verify(fork, GAMES).explain()


class TestRewinds:
    @pytest.fixture
    def rewound(self, game):
        play = Play.new(game).fill_seats().play(8)
        play.run(rewind, "A bug", 6)
        play.play(4).run(commands.resign, 1)
        return play.export()

    def test_an_honest_one_passes(self, rewound):
        assert caught(rewound) == {}

    @pytest.mark.parametrize(
        ("data", "check"), [({"to": 3}, "actions"), ({"to": 99}, "actions"), ({"reason": ""}, "actions")]
    )
    def test_to_no_table_or_for_no_reason(self, rewound, data, check):
        events = events_of(rewound)
        forged = first(events, "match_rewound")
        forged["data"] |= data
        forged["effects"][0]["public"] |= data
        assert caught(resigned(rewound, events)) == {check: forged["seq"]}

    def test_further_than_it_says(self, rewound):
        events = events_of(rewound)
        forged = first(events, "match_rewound")
        forged["effects"][0]["public"]["to"] = 4
        assert caught(resigned(rewound, events)) == {"rules": forged["seq"]}

    def test_with_a_deal_of_its_own(self, rewound):
        events = events_of(rewound)
        forged = first(events, "match_rewound")
        forged["effects"].append(first(events, "match_started")["effects"][-1])
        assert min(caught(resigned(rewound, events)).values()) == forged["seq"]

    def test_left_out(self, rewound):
        events = events_of(rewound)
        seq = first(events, "match_rewound")["seq"]
        del events[seq - 1]
        assert min(caught(resigned(rewound, events)).values()) == seq


@pytest.mark.slow
def test_no_signed_nonsense_makes_the_verifier_raise(game, log):
    random, short = Random(game), replace(log, records=log.records[:16])
    for _ in range(60):
        events = events_of(short)
        event = random.choice([events[0], random.choice(events)])
        paths = [path for path in places(event) if path[0] not in ("seq", "prev", "match") and len(path) < 4]
        change(event, random.choice(paths), lambda _: random.choice([None, [], {}, [[]], -1, 2**53 - 1, "\x1b", True]))
        verdict = verify(resigned(short, events), GAMES, allow_unfinished=True)
        orjson.dumps(verdict.describe())
        assert all(seq >= event["seq"] for seq in failures(verdict.checks).values())
