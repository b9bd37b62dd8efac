"""Tries the installed rules on real histories, before players meet them."""
