"""Accounts of players and staff: tokens, sign-up, invitations, recovery codes and revocations."""
