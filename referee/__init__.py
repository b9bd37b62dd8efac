"""Runs a match of any game: seats, clocks, stand-ins and pauses. Pure: a match, a command and a time give events."""
