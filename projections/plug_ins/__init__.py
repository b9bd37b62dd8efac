"""Read models that other packages bring, by the entry point group `eonlog.projections`."""
