"""Packs: the data that a game is played with."""
