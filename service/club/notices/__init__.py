"""Telling players of what concerns them: challenges, pairings, offers, proposals, talk, endings, rounds and rulings."""
