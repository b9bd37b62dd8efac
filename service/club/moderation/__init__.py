"""What players report, and what operators do about accounts."""
