"""What can happen, what each does to the table, and how it is told."""
