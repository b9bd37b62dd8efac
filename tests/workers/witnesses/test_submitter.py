import threading

import pytest

from eonlog.cli.checkup.witnesses import examine_witnesses
from eonlog.events.ledger.checkpoints import read_checkpoint
from eonlog.events.ledger.witnessing.proofs import InclusionProof
from eonlog.events.ledger.witnessing.quorum import read_witnesses
from eonlog.events.signing.rotation import rotate_key
from eonlog.workers.witnesses.posting import Unreachable, post
from tests.support.backups import back_up, empty_beside, restore_into
from tests.support.ledgers import entered
from tests.support.metrics import samples
from tests.support.processes import eventually
from tests.support.receiver import Receiver
from tests.support.witnesses import Panel, cosigners

WITNESSED = "/v1/ledger/checkpoint?witnessed=true"


@pytest.fixture
def world(real_world):
    return real_world


@pytest.fixture
def panel(world, tmp_path):
    return Panel(world, tmp_path / "panel")


def served(world, query=""):
    note = world.spectator.get(WITNESSED + query).text
    return read_checkpoint(note).size, cosigners(note)


def levels(world):
    return [each.level for each in examine_witnesses(world.service.cosignatures, world.clock())]


def test_cosignatures_are_served_with_the_checkpoint_and_in_proofs(world, panel):
    first, _ = entered(world, 2)
    assert world.spectator.get(WITNESSED).status_code == 404
    assert cosigners(world.spectator.get(f"/v1/ledger/proof/{first}").text) == []
    panel.ask()
    assert served(world) == (2, ["a", "b", "c"])
    [last] = entered(world, 1)
    assert served(world) == (2, ["a", "b", "c"])
    proofs = [InclusionProof.read(world.spectator.get(f"/v1/ledger/proof/{each}").data) for each in (first, last)]
    assert [(read_checkpoint(each.note).size, cosigners(each.note)) for each in proofs] == [(2, [*"abc"]), (3, [])]
    panel.ask()
    assert (served(world), levels(world), len(panel.asked)) == ((3, ["a", "b", "c"]), ["ok"] * 3, 6)
    assert cosigners(world.spectator.get("/v1/ledger/checkpoint").text) == []


def test_an_unchanged_checkpoint_is_renewed_each_minute(world, panel):
    for seconds in (0, 59, 1):
        world.clock.advance(seconds)
        panel.ask()
    assert (len(panel.asked), served(world)) == (6, (0, ["a", "b", "c"]))
    world.clock.advance(600)
    assert levels(world) == ["warning"] * 3, "no worker has asked"


def test_a_witness_that_is_down_is_reported_and_tried_again(world, panel):
    entered(world, 1)
    panel.take_down("b")
    panel.ask()
    assert (served(world), levels(world)) == ((1, ["a", "c"]), ["ok", "warning", "ok"])
    status = world.staff("auditor").ok("GET", "/v1/status")["witnesses"]
    assert [(each["name"], each["ok"], each["answer"], each["size"]) for each in status[:2]] == [
        ("a", True, "cosigned", 1),
        ("b", False, "unreachable", None),
    ]
    metrics = samples(world.spectator.get("/metrics").text)
    assert [value for name, value in metrics.items() if name.startswith("witness_up")] == [1, 0, 1]
    assert metrics["witnesses_failing"] == 1
    panel.take_down()
    world.clock.advance(1)
    panel.ask()
    assert served(world) == (1, ["a", "b", "c"])


def test_a_slow_witness_delays_no_other_and_still_joins_a_quorum(world, panel):
    release = threading.Event()
    panel.hooks["c"] = lambda: release.wait(60) and None
    for size in (1, 2, 3):
        entered(world, 1)

        def is_cosigned(size=size):
            panel.submitter.send_off()
            return world.spectator.get(WITNESSED).status_code == 200 and served(world) == (size, ["a", "b"])

        eventually(is_cosigned)
    release.set()
    panel.submitter.wait()
    assert (served(world), served(world, "&covering=1")) == ((3, ["a", "b"]), (1, ["a", "b", "c"]))
    panel.ask()
    assert served(world, "&covering=1") == (3, ["a", "b", "c"])


ANSWERS = {
    "an error": ((500, b""), "refused"),
    "a redirect": ((302, b""), "refused"),
    "no signature": ((200, b"\xff thanks"), "refused"),
    "a size that is no number": ((409, "²\n".encode()), "inconsistent"),
    "a larger size": ((409, b"7\n"), "inconsistent"),
}


@pytest.mark.parametrize(("reply", "answer"), ANSWERS.values(), ids=ANSWERS)
def test_no_other_reply_is_taken_for_a_cosignature(world, panel, reply, answer):
    panel.hooks["a"] = lambda: reply
    panel.ask()
    assert (panel.answers()["a"], served(world)) == (answer, (0, ["b", "c"]))


def test_a_cosignature_of_another_checkpoint_is_not_kept(world, panel):
    panel.ask()
    old_line = world.spectator.get(WITNESSED).text.splitlines()[5]
    panel.hooks["a"] = lambda: (200, f"{old_line}\n".encode())
    entered(world, 1)
    panel.ask()
    assert (panel.answers()["a"], served(world)) == ("refused", (1, ["b", "c"]))


def test_a_rotated_key_and_a_new_origin_are_reported_until_witnesses_are_told(world, panel):
    service = world.service
    changes = {
        "unknown_key": lambda: rotate_key(world.redis, service.keyring, service.operators_log),
        "unknown_origin": service.notary.start_new_origin,
    }
    panel.ask()
    for size, (answer, change) in enumerate(changes.items(), 1):
        change()
        entered(world, 1)
        panel.ask()
        assert (set(panel.answers().values()), levels(world)) == ({answer}, ["warning"] * 3)
        assert world.spectator.get(f"{WITNESSED}&covering={size}").status_code == 404
        panel.tell_key()
        world.clock.advance(1)
        panel.ask()
        assert served(world) == (size, ["a", "b", "c"])


def test_the_file_is_read_again_and_a_broken_one_changes_nothing(world, panel):
    panel.ask()
    lines = panel.file.read_text().splitlines()
    for text, names in ((lines[1], ["b"]), ("oops", ["b"]), ("", []), ("\n".join(lines), ["a", "b", "c"])):
        panel.file.write_text(text)
        panel.ask()
        assert panel.answers() == dict.fromkeys(names, "cosigned")


def test_a_second_worker_with_a_shorter_file_causes_no_flood(world, panel):
    panel.ask()
    world.service.cosignatures.enrol(read_witnesses(panel.file)[:1])
    for _ in range(3):
        panel.submitter.send_off()
        panel.submitter.wait()
    assert (sorted(panel.asked), panel.answers()) == ([*"abbcc"], dict.fromkeys("abc", "cosigned"))


@pytest.mark.parametrize("new_origin", [False, True])
def test_cosignatures_survive_a_restore_where_the_origin_does(world, panel, tmp_path, new_origin):
    entered(world, 1)
    panel.ask()
    back_up(world, tmp_path / "backup", final=not new_origin)
    restore_into(target := empty_beside(world, tmp_path / "target"), tmp_path / "backup", rebuild=lambda: None)
    reply = target.spectator.get(WITNESSED)
    assert reply.status_code == 404 if new_origin else reply.text == world.spectator.get(WITNESSED).text


def test_a_post_has_one_time_limit_and_names_its_failure():
    with Receiver() as receiver:
        assert post(receiver.url("/add-checkpoint", "127.0.0.1"), b"old 0\n") == (204, b"")
        assert receiver.received[0].body == b"old 0\n"
        with pytest.raises(Unreachable, match="did not answer"):
            post(receiver.url("/dripping", "127.0.0.1"), b"", 0.1)
        with pytest.raises(Unreachable, match="cannot be reached"):
            post(receiver.url("/babbling", "127.0.0.1"), b"")
