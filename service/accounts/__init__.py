"""Players, operators and auditors."""
