"""Asks witnesses to cosign the ledger."""
