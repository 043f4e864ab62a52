"""More genes like some seeds."""
