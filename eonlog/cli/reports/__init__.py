"""What `verify` and `audit` found, as one HTML page for a reader who is no programmer."""
