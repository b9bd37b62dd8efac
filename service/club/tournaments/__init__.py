"""Tournaments: what callers can do to them and read of them, and the workers' part."""
