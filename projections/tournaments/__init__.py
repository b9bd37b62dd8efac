"""Tournaments as they are stored: their logs, and the read model of their standings."""
