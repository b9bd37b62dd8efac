"""Logical copies of all that cannot be rebuilt, which any kind and version of Redis can give and take."""
