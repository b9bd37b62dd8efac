"""Eonlog: an event-sourced server for tabletop games."""
