"""Webhooks: where they may go, what they say, and the queue in which they wait."""
