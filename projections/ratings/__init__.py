"""Ratings and statistics, worked out from the results in the ledger."""
