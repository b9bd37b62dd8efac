"""Logs as files: writing, reading and importing them."""
