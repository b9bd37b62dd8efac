"""The log: records, hashes, keys and the Redis store. Knows no game."""
