"""Waiting for news: the listener, streams and long polls."""
