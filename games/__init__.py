"""The rules of each game. Nothing here knows of Redis, Flask, the time or global randomness."""
