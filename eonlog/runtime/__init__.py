"""The processes behind `eonlog serve`: the supervisor, and the private Redis."""
