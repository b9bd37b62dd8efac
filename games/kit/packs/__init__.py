"""Packs: a game's cards, board and prices, as data."""
