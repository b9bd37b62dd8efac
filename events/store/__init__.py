"""The store: logs as Redis streams, the feed of their appends, the schedule of due work, and the archive."""
