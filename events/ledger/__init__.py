"""The Merkle tree over finished matches, and its signed checkpoints."""
