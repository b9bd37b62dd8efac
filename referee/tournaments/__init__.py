"""Tournaments: their logs, pairing, standings and verification. Like the rest of the referee, all of it is pure."""
