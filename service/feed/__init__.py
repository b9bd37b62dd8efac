"""The public feed: the events of every match, or of every log, for programs that follow them from outside."""
