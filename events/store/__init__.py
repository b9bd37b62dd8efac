"""Streams of any kind, their feed, the schedule and the archive."""
