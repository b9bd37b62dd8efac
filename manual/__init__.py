"""The manual's generated tables. Pages in docs/reference call these through Cog, which `make docs` runs."""
