"""Many matches between bots, in process, and what they say about a game and its pack."""
