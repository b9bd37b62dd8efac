"""Questions across matches: exports as tables, and a screen for collusion. It needs the extra `analysis`."""
