"""Writing to matches, and reading them."""
