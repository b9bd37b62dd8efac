"""Witnesses' signatures on checkpoints, as the C2SP specifications define them."""
