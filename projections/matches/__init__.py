"""A match's state at any position of its log, and what each viewer sees of it."""
