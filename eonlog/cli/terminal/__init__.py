"""The parts of `eonlog play`."""
