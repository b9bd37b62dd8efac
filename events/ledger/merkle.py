"""The Merkle tree of RFC 9162: which hashes a proof needs, and how one is checked."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

EMPTY_ROOT = sha256().digest()


class Node(NamedTuple):
    """The root of the `number`-th whole subtree of 2^level leaves. Once it exists it never changes."""

    level: int
    number: int


def leaf_hash(leaf: bytes) -> bytes:
    return sha256(b"\x00" + leaf).digest()


def _join(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


def nodes_over(span: range) -> list[Node]:
    """The whole subtrees that make up a subtree's leaves, largest first."""
    nodes, start = [], span.start
    while start < span.stop:
        level = (span.stop - start).bit_length() - 1
        nodes.append(Node(level, start >> level))
        start += 1 << level
    return nodes


def hash_of(span: range, known: Mapping[Node, bytes]) -> bytes:
    hashes = [known[node] for node in nodes_over(span)]
    root = hashes.pop() if hashes else EMPTY_ROOT
    while hashes:
        root = _join(hashes.pop(), root)
    return root


def grow(edge: dict[Node, bytes], size: int, leaf: bytes) -> Iterator[tuple[Node, bytes]]:
    """Add a leaf to a tree of `size`, and give the nodes that it completes. `edge` holds `nodes_over` the tree."""
    node, value = Node(0, size), leaf_hash(leaf)
    yield node, value
    while node.number % 2:
        value = _join(edge.pop(Node(node.level, node.number - 1)), value)
        node = Node(node.level + 1, node.number // 2)
        yield node, value
    edge[node] = value


def root_of(leaves: Iterable[bytes]) -> bytes:
    edge: dict[Node, bytes] = {}
    size = 0
    for leaf in leaves:
        list(grow(edge, size, leaf))
        size += 1
    return hash_of(range(size), edge)


def _halves(span: range) -> tuple[range, range]:
    left = 1 << ((len(span) - 1).bit_length() - 1)
    return span[:left], span[left:]


def inclusion_path(index: int, size: int) -> list[range]:
    """The subtrees whose hashes prove a leaf, nearest first."""
    path, span = [], range(size)
    while len(span) > 1:
        left, right = _halves(span)
        span, other = (left, right) if index in left else (right, left)
        path.append(other)
    return path[::-1]


def consistency_path(old: int, new: int) -> list[range]:
    """The subtrees whose hashes prove that a tree of `new` leaves extends its first `old`, for 0 < old <= new."""
    path, span = [], range(new)
    while span.stop != old:
        left, right = _halves(span)
        span, other = (left, right) if old <= left.stop else (right, left)
        path.append(other)
    if span.start:  # Otherwise this span is the old tree, whose root the verifier has.
        path.append(span)
    return path[::-1]


def proves_inclusion(leaf: bytes, index: int, size: int, proof: Sequence[bytes], root: bytes) -> bool:
    """`leaf` is the leaf's hash."""
    if not 0 <= index < size or len(leaf) != len(EMPTY_ROOT):
        return False
    path = inclusion_path(index, size)
    if len(path) != len(proof):
        return False
    for span, other in zip(path, proof, strict=True):
        leaf = _join(other, leaf) if span.start < index else _join(leaf, other)
    return leaf == root


def proves_consistency(old: int, old_root: bytes, new: int, new_root: bytes, proof: Sequence[bytes]) -> bool:
    """Every tree extends the empty one, and RFC 9162 has no proof of that: `old` must be 1 or more."""
    if not 0 < old <= new:
        return False
    path = consistency_path(old, new)
    if len(path) != len(proof):
        return False
    steps = list(zip(path, proof, strict=True))
    before = after = steps.pop(0)[1] if path and path[0].stop == old else old_root
    for span, other in steps:
        if span.start < old:
            before, after = _join(other, before), _join(other, after)
        else:
            after = _join(after, other)
    return (before, after) == (old_root, new_root)
