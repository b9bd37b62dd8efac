"""The keyring, signatures and rotation."""
