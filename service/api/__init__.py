"""The HTTP API: its routes, the checks that every request passes, its schemas and its servers."""
