"""The Merkle tree over finished matches and tournaments, and its signed checkpoints."""
