"""Playing together: what a club needs beyond single matches."""
