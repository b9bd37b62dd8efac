"""Sends the webhooks that are due."""
