"""Backups: copies of all that cannot be rebuilt, in a form that works with any kind and version of Redis.

A backup is a chain of cuts. A cut is one consistent state of the store, held as the rows that changed since the cut
before, or as all rows if it is whole. Pruning merges old cuts into one whole cut, the base.
"""
