"""The public feed: every match's events, for programs that follow them from outside."""
