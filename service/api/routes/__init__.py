"""Each module here has `routes`, which the app registers."""
