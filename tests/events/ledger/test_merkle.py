import json
from base64 import b64decode
from hashlib import sha256
from pathlib import Path

import pytest

from eonlog.events.ledger import merkle

VECTORS = Path(__file__).parents[4] / "shared" / "vectors"


def cases(name):
    if not (VECTORS / name).exists():
        pytest.skip("the vectors of transparency-dev/merkle are not beside the project")
    found = [json.loads(line) for line in (VECTORS / name).read_text().splitlines()]
    assert {case["wantErr"] for case in found} == {True, False}
    return found


def raw(text):
    return b64decode(text or "")


def test_inclusion_vectors():
    for case in cases("merkle-inclusion.jsonl"):
        proof = [raw(each) for each in case["proof"] or ()]
        proved = merkle.proves_inclusion(
            raw(case["leafHash"]), case["leafIdx"], case["treeSize"], proof, raw(case["root"])
        )
        assert proved != case["wantErr"], case


def test_consistency_vectors():
    for case in cases("merkle-consistency.jsonl"):
        proof = [raw(each) for each in case["proof"] or ()]
        proved = merkle.proves_consistency(case["size1"], raw(case["root1"]), case["size2"], raw(case["root2"]), proof)
        assert proved != case["wantErr"], case


def by_definition(leaves):
    """The tree hash as section 2.1.1 of the RFC defines it."""
    if len(leaves) < 2:
        return sha256(b"\0" + leaves[0] if leaves else b"").digest()
    split = max(2**power for power in range(10) if 2**power < len(leaves))
    return sha256(b"\1" + by_definition(leaves[:split]) + by_definition(leaves[split:])).digest()


def test_every_root_and_proof_of_small_trees():
    leaves, edge, nodes = [b"%d" % number for number in range(35)], {}, {}
    for size, leaf in enumerate(leaves):
        nodes.update(merkle.grow(edge, size, leaf))
    roots = [by_definition(leaves[:size]) for size in range(36)]
    for size, root in enumerate(roots):
        assert merkle.root_of(leaves[:size]) == merkle.hash_of(range(size), nodes) == root
        for index in range(size):
            proof = [merkle.hash_of(span, nodes) for span in merkle.inclusion_path(index, size)]
            assert merkle.proves_inclusion(merkle.leaf_hash(leaves[index]), index, size, proof, root)
            assert not merkle.proves_inclusion(merkle.leaf_hash(b"other"), index, size, proof, root)
            proof = [merkle.hash_of(span, nodes) for span in merkle.consistency_path(index + 1, size)]
            assert merkle.proves_consistency(index + 1, roots[index + 1], size, root, proof)
            assert not merkle.proves_consistency(index + 1, roots[index], size, root, proof)


@pytest.mark.parametrize("at", [1, 12345, 2**29, 2**30 - 2])
def test_a_proof_takes_two_nodes_a_level_at_most(at):
    size = 2**30 - 1
    for path in (merkle.inclusion_path(at, size), merkle.consistency_path(at, size)):
        assert sum(len(merkle.nodes_over(span)) for span in path) <= 60
