"""Telling players of what concerns them: challenges, pairings, offers, proposals, talk, endings and rounds."""
